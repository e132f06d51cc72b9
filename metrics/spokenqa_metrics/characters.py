"""Characters that can be written in several ways. This needs none of the libraries that reading a language does."""

import re
import unicodedata

_ONE_FORM = str.maketrans({"’": "'", "−": "-", "\u00ad": None, "\u200c": None, "\u200d": None, "\u2044": "/"})
_FRACTION_AFTER_DIGIT = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")


def in_one_form(text: str) -> str:
    """The text with one form for each character that has several, such as full-width digits and apostrophes."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _FRACTION_AFTER_DIGIT.sub(" ", text)).translate(_ONE_FORM)
