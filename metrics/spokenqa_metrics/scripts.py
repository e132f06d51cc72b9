"""What writing systems need: marks that belong to letters, and words where there are no spaces."""

import unicodedata

import regex

UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]--\p{Nd}]"
"""The characters of scripts that put no space between words, as a class for `regex.VERSION1`."""

_UNSPACED_CHARACTER = regex.compile(rf"{UNSPACED}\p{{M}}*", regex.VERSION1)
# Beside Unicode's punctuation, these are two more apostrophes, the soft hyphen and the zero-width space.
_UNSPOKEN = regex.compile(r"[\p{P}\u02bc\u00b4\u00ad\u200b]")


def is_unspaced(char: str) -> bool:
    return _UNSPACED_CHARACTER.match(char) is not None


def plain_words(text: str) -> str:
    """The text in NFC without punctuation, with spaces around each character of a script that has none.

    A vowel or tone mark stays with its letter.
    """
    composed = unicodedata.normalize("NFC", text)
    return _UNSPACED_CHARACTER.sub(r" \g<0> ", _UNSPOKEN.sub("", composed))
