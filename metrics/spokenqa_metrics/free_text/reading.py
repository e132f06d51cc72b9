"""Step 1: read a text as words, set phrases and numbers."""

import re
from dataclasses import replace
from itertools import pairwise

from spokenqa_metrics.free_text.languages import Language
from spokenqa_metrics.free_text.numbers import NumberReader, joined_number, may_start_a_number
from spokenqa_metrics.free_text.tokens import Role, Token, Tokens, split, token_at, written
from spokenqa_metrics.free_text.values import roman_value

_DIGITS_AND_DASH = re.compile(r"[-–/]\d\d")
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_SHORTENED_YEARS = re.compile(r"\b(\d\d)(\d\d)[-–/](\d\d)\b(?![-/])")
_LONE_LETTERS = frozenset("aAiIVX")


def read(text: str, language: Language) -> list[Token]:
    if _DIGITS_AND_DASH.search(text):
        text = _with_whole_dates(text, language)
    words = _with_phrases(list(map(language.token, split(text))), language)
    tokens: list[Token] = []
    place = 0
    while place < len(words):
        token, end = words[place], place + 1
        if may_start_a_number(token):
            token, end = _number(words, place, language) or (token, end)
        elif token.roles or token.text in _LONE_LETTERS:
            if token.text == "." and _ends_an_abbreviation(words, place):
                place = end
                continue
            token, end = _single_unit(words, place, language) or (_letter(words, place), end)
        tokens.append(token)
        place = end
    return tokens


def _with_whole_dates(text: str, language: Language) -> str:
    """Writes 1914-18 as 1914-1918, and names the month of a date such as 1918-11-11."""
    if language.months:
        text = _ISO_DATE.sub(lambda date: f"{date[3]} {language.months[int(date[2]) - 1]} {date[1]}", text)
    return _SHORTENED_YEARS.sub(_whole_years, text)


def _whole_years(years: re.Match[str]) -> str:
    century, first, last = years.groups()
    if last <= first:
        return years[0]
    return f"{century}{first}-{century}{last}"


def _with_phrases(words: list[Token], language: Language) -> list[Token]:
    """Joins the words of each listed phrase, such as "rather than" or "twenty-first", into one token."""
    if language.phrases.openings.isdisjoint(pairwise([word.folded for word in words])):
        return words
    tokens, place = [], 0
    while place < len(words):
        token, end = words[place], place + 1
        if found := language.phrases.at(words, place):
            end, phrase = found
            token = language.phrase_token(written(words[place:end]), phrase)
        tokens.append(token)
        place = end
    return tokens


def _number(words: Tokens, place: int, language: Language) -> tuple[Token, int] | None:
    reader = NumberReader(words, place, language)
    # After another number, a minus is a subtraction or a range.
    number = reader.read(signed=not token_at(words, place - 1).values)
    if number is None:
        return None
    return number, reader.place


def _single_unit(words: Tokens, place: int, language: Language) -> tuple[Token, int] | None:
    """Reads "an hour" and "per month" as one of that unit."""
    if Role.EACH not in words[place].roles or len(token_at(words, place + 1).text) < 3:
        return None
    found = language.units.at(words, place + 1)
    if found is None:
        return None
    end, units = found
    return joined_number(words[place:end], (1,), units), end


def _letter(words: Tokens, place: int) -> Token:
    """Tells the A of a vitamin from the article, and the I of a monarch from the pronoun."""
    token = words[place]
    if token.text not in _LONE_LETTERS:
        return token
    before, after = token_at(words, place - 1), token_at(words, place + 1)
    is_last = Role.PAUSE in after.roles
    if token.folded == "a":
        if is_last or (token.capital and (before.content or not after.content)):
            return replace(token, key="A", content=True, roles=frozenset())
    elif before.content and (is_last or (before.capital and token.capital)):
        return replace(token, values=(roman_value(token.text.upper()),), content=True, roles=frozenset())
    return token


def _ends_an_abbreviation(words: Tokens, place: int) -> bool:
    """Whether this point follows a title or an initial, and so ends no sentence."""
    before, after = token_at(words, place - 1), token_at(words, place + 1)
    is_short = len(before.text) == 1 or (Role.TITLE in before.roles and len(before.text) <= 3)
    return is_short and before.capital and after.capital and after.content
