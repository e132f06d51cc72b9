"""LaTeX that compiles whatever letters a name has. pdfLaTeX stops at any that its default fonts lack."""

import re
import unicodedata

_KNOWN = "ßæÆøØœŒłŁı‘’“”—…·×°§"
_ACCENTED = re.compile(r"[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
_SMALL_GREEK = "αβγδεζηθικλμνξπρστυφχψω"
_CAPITAL_GREEK = "ΓΔΘΛΞΠΣΥΦΨΩ"


def _letter(found: re.Match[str]) -> str:
    char = found[0]
    if char in _KNOWN or (char < "\u0180" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", char))):
        return char
    if char in _SMALL_GREEK + _CAPITAL_GREEK:
        name = unicodedata.name(char).split()[-1].lower().replace("lamda", "lambda")
        if char.isupper():
            name = name.capitalize()
        return rf"\ensuremath{{\{name}}}"
    # Only XeLaTeX and LuaLaTeX, which read any character, define \Umathcode.
    return rf"{{\ifdefined\Umathcode {char}\else [U+{ord(char):04X}]\fi}}"


def portable(latex: str) -> str:
    """The same LaTeX with Greek letters as symbols. pdfLaTeX prints the code point of any other that it lacks."""
    return re.sub(r"[^\x00-\x7f]", _letter, unicodedata.normalize("NFC", latex))
