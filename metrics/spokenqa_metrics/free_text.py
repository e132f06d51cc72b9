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


@lru_cache(maxsize=64)
def _words(text: str) -> list[str]:
    text = text.casefold()
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    words = (_NUMBERS.get(word, word) for word in _WORD.findall(_AROUND_DIGITS.sub("", text)))
    return [word.removesuffix("s") if len(word) > 3 and word not in _FUNCTION_WORDS else word for word in words]


def gives_answer(reply: str, gold: str, question: str) -> bool:
    """The reply's first 50 words hold half of the gold answer's content words, and its last number."""
    asked, said = set(_words(question)), set(_words(reply)[:REPLY_WORDS])
    stems = {word[:_STEM] for word in said - asked}

    def found(word: str) -> bool:
        return word in said or (word.isalpha() and word[:_STEM] in stems)

    for wording in {gold, _BRACKETS.sub(" ", gold)}:
        words = _words(wording)
        content = [word for word in words if word not in _FUNCTION_WORDS and word not in asked] or words
        numbers = [word for word in content if word[0].isdigit()]
        if content and 2 * sum(map(found, content)) >= len(content) and all(map(found, numbers[-1:])):
            return True
    return False
