"""Step 1: read a text as words, set phrases and numbers."""

import re
from dataclasses import replace
from itertools import pairwise

from spokenqa_metrics.free_text.languages import LONE_LETTERS, Language
from spokenqa_metrics.free_text.numbers import SHORT_SCALES, NumberReader
from spokenqa_metrics.free_text.tokens import Role, Token, Tokens, split, token_at, written
from spokenqa_metrics.free_text.values import roman_value

_DIGIT = re.compile("[0-9]")
_DIGITS_AND_DASH = re.compile(r"[-–/]\d\d")
_LIST_NUMBER = re.compile(r"^\d\d?[.)] ", re.MULTILINE)
_FIVE_DIGITS = re.compile(r"\d{5}")
_YEAR_WITH_FOOTNOTE = re.compile(r"(([A-Z][a-z]{2,8}) (?:\d\d?[a-z]{0,2}, )?[12]\d{3})\d\d?(?=[.,] |\.$)")
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_SHORTENED_YEARS = re.compile(r"\b(\d\d)(\d\d)[-–/](\d\d)\b(?![-/])")
_PLAIN_ROLES = frozenset([Role.FUNCTION, Role.PAUSE, Role.STOP])


def read(text: str, language: Language) -> list[Token]:
    """The text's tokens. Most words are what they are wherever they stand, so only the others get a second look."""
    if _DIGIT.search(text):
        text = _with_plain_digits(text, language)
    words = _with_phrases(list(map(language.token, split(text))), language)
    tokens: list[Token] = []
    end = 0
    for place in [place for place, word in enumerate(words) if word.depends_on_neighbours]:
        if place >= end:
            tokens += words[end:place]
            read_here, end = _in_context(words, place, language)
            tokens += read_here
    return tokens + words[end:]


def _in_context(words: Tokens, place: int, language: Language) -> tuple[list[Token], int]:
    """What the word here is, given its neighbours, and where the next word is."""
    word = words[place]
    if word.text == ".":
        if _ends_an_abbreviation(words, place):
            return [], place + 1
        return [word], place + 1
    if word.folded in LONE_LETTERS and (letter := _letter(words, place)) is not word:
        return [letter], place + 1
    if _stands_alone(word, token_at(words, place + 1), language):
        return [word], place + 1
    reader = NumberReader(words, place, language)
    # After another number, a minus is a subtraction or a range.
    if number := reader.read(signed=not token_at(words, place - 1).values):
        return [number], reader.place
    return [word], place + 1


def _stands_alone(word: Token, following: Token, language: Language) -> bool:
    """Whether this is plainly no part of a longer number. Most digits and articles are not, and this is quick."""
    if following.values or following.folded in language.units.longest or following.folded in SHORT_SCALES:
        return False
    return following.roles <= _PLAIN_ROLES and (word.text.isdecimal() or Role.EACH in word.roles)


def _with_plain_digits(text: str, language: Language) -> str:
    """The text without the numbers of list items and footnotes, and with its dates in full."""
    if "\n2" in text and len(_LIST_NUMBER.findall(text)) > 1:
        text = _LIST_NUMBER.sub("", text)
    if _DIGITS_AND_DASH.search(text):
        text = _with_whole_dates(text, language)
    if _FIVE_DIGITS.search(text):
        text = _YEAR_WITH_FOOTNOTE.sub(lambda date: _without_footnote(date, language), text)
    return text


def _with_whole_dates(text: str, language: Language) -> str:
    """Writes 1914-18 as 1914-1918, and names the month of a date such as 1918-11-11."""
    if language.months:
        text = _ISO_DATE.sub(lambda date: f"{date[3]} {language.months[int(date[2]) - 1]} {date[1]}", text)
    return _SHORTENED_YEARS.sub(_whole_years, text)


def _without_footnote(date: re.Match[str], language: Language) -> str:
    """A date's year has four digits. Any more are a footnote's number, which models that cite sources append."""
    if date[2].lower() in language.months:
        return date[1]
    return date[0]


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


def _letter(words: Tokens, place: int) -> Token:
    """Tells the A of a vitamin from the article, and the I of a monarch from the pronoun."""
    token = words[place]
    before, after = token_at(words, place - 1), token_at(words, place + 1)
    is_last = Role.PAUSE in after.roles
    if token.folded == "a":
        if is_last or (token.capital and (before.content or not after.content)):
            return replace(token, key="A", content=True, roles=frozenset())
    elif before.content and not before.values and (is_last or (before.capital and token.capital)):
        return replace(token, values=(roman_value(token.text.upper()),), content=True, roles=frozenset())
    return token


def _ends_an_abbreviation(words: Tokens, place: int) -> bool:
    """Whether this point follows a title or an initial, and so ends no sentence."""
    before, after = token_at(words, place - 1), token_at(words, place + 1)
    is_short = len(before.text) == 1 or (Role.TITLE in before.roles and len(before.text) <= 3)
    return is_short and before.capital and after.capital and after.content
