"""Whether a free-text reply gives a gold answer. A fixed rule, with no model."""

import re
import unicodedata
from functools import lru_cache

REPLY_WORDS = 50
_STEM = 5

_FUNCTION_WORDS = frozenset(
    [
        "a",
        "an",
        "and",
        "are",
        "as",
        "at",
        "be",
        "been",
        "but",
        "by",
        "did",
        "do",
        "does",
        "for",
        "from",
        "had",
        "has",
        "have",
        "he",
        "her",
        "his",
        "how",
        "in",
        "into",
        "is",
        "it",
        "its",
        "of",
        "on",
        "or",
        "s",
        "she",
        "than",
        "that",
        "the",
        "their",
        "them",
        "then",
        "there",
        "these",
        "they",
        "this",
        "those",
        "to",
        "was",
        "were",
        "what",
        "when",
        "where",
        "which",
        "who",
        "with",
    ]
)
_NUMBERS = {
    word: str(number)
    for words in (
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
        "seventeen eighteen nineteen twenty",
        "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
        "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    )
    for number, word in enumerate(words.split())
}
_AROUND_DIGITS = re.compile(r"(?<=\d)(?:,(?=\d{3})|(?:st|nd|rd|th)\b)")
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_BRACKETS = re.compile(r"\([^()]*\)")


@lru_cache(maxsize=4096)
def _words(text: str) -> list[str]:
    text = text.casefold()
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    words = (_NUMBERS.get(word, word) for word in _WORD.findall(_AROUND_DIGITS.sub("", text)))
    return [word.removesuffix("s") if len(word) > 3 and word not in _FUNCTION_WORDS else word for word in words]


@lru_cache(maxsize=8192)
def _wanted(gold: str, question: str) -> list[tuple[list[str], list[str]]]:
    """The content words and the last number of the gold answer, with and without what it has in brackets."""
    asked, wordings = set(_words(question)), []
    for words in map(_words, {gold, _BRACKETS.sub(" ", gold)}):
        if content := [word for word in words if word not in _FUNCTION_WORDS and word not in asked] or words:
            wordings.append((content, [word for word in content if word[0].isdigit()][-1:]))
    return wordings


@lru_cache(maxsize=4096)
def gives_answer(reply: str, gold: str, question: str) -> bool:
    """The reply's first 50 words hold half of the gold answer's content words, and its last number."""
    said = set(_words(reply)[:REPLY_WORDS])
    stems = {word[:_STEM] for word in said.difference(_words(question))}

    def found(word: str) -> bool:
        return word in said or (word.isalpha() and word[:_STEM] in stems)

    wanted = _wanted(gold, question)
    return any(2 * sum(map(found, content)) >= len(content) and all(map(found, last)) for content, last in wanted)
