"""English abbreviations and Roman numerals, and how they are said."""

import re
from collections.abc import Callable, Mapping

from spokenqa.conditions.voices.numbers import MONTHS, Rule, any_of, ordinal

_TITLES = {
    "Mr": "Mister", "Mrs": "Missus", "Ms": "Miz", "Dr": "Doctor", "Prof": "Professor", "St": "Saint", "Mt": "Mount",
    "Ft": "Fort", "Rev": "Reverend", "Gen": "General", "Gov": "Governor", "Sen": "Senator", "Capt": "Captain",
    "Lt": "Lieutenant", "Sgt": "Sergeant", "Col": "Colonel",
}  # fmt: skip
_ROADS = {"St": "Street", "Dr": "Drive", "Ave": "Avenue", "Rd": "Road", "Blvd": "Boulevard", "Ln": "Lane"}
_ANYWHERE = {
    "Jr": "Junior", "Sr": "Senior", "Inc": "Inc", "Ltd": "Limited", "Corp": "Corporation", "Bros": "Brothers",
    "Hwy": "Highway", "vs": "versus", "approx": "approximately", "dept": "department", "etc": "et cetera",
    "appt": "appointment", "acct": "account", "qty": "quantity", "govt": "government", "incl": "including",
    "excl": "excluding", "e.g": "for example", "i.e": "that is", "w/o": "without", "w/": "with", "and/or": "and or",
    "FAQ": "F.A.Q", "FAQs": "F.A.Q's", "N/A": "N.A",
}  # fmt: skip
_BEFORE_A_NUMBER = {
    "no": "number", "apt": "apartment", "ste": "suite", "ext": "extension", "vol": "volume", "fig": "figure",
    "ch": "chapter", "p": "page", "pp": "pages", "ref": "reference", "tel": "telephone",
}  # fmt: skip
_DAYS = {
    "Mon": "Monday", "Tue": "Tuesday", "Tues": "Tuesday", "Wed": "Wednesday", "Thu": "Thursday", "Thur": "Thursday",
    "Thurs": "Thursday", "Fri": "Friday", "Sat": "Saturday", "Sun": "Sunday",
}  # fmt: skip
_SHORT_MONTHS = {month[:3]: month for month in MONTHS if month != "May"} | {"Sept": "September"}

_COUNTED = "War|Bowl|Part|Chapter|Act|Book|Volume|Phase|Stage|Type|Class|Level|Grade|Title|Article|Section|Vatican"
_RULERS = (
    "Alexander|Alfonso|Benedict|Catherine|Charles|Clement|Constantine|Edward|Elizabeth|Ferdinand|Francis|Frederick|"
    "George|Gregory|Henry|Innocent|Ivan|James|John|Leo|Louis|Mary|Napoleon|Nicholas|Otto|Paul|Peter|Philip|Pius|"
    "Ramesses|Richard|Urban|Wilhelm|William"
)
_ROMAN = r"(?!L\b)(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[LXVI])\b"
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50}
_NOT_THE_PRONOUN = r"(?!I(?:['’](?:m|d|ll|ve)| (?:am|have|need|want|can|should|will))\b)"
_QUESTION_WORD = r"(?:Is|Are|Was|Does|Did|Do|Can|Will|Has|What|When|Where|Who|Why|How|Which|In|At|To|For|The|I)\b"


def _from(table: Mapping[str, str]) -> Callable[[re.Match[str]], str]:
    """A replacement that looks up a match's first group, as it is written or else in small letters."""
    return lambda found: f"{table.get(found[1]) or table[found[1].lower()]} "


def _roman_value(numeral: str) -> int:
    digits = [_ROMAN_DIGITS[letter] for letter in numeral]
    total = 0
    for digit, following in zip(digits, [*digits[1:], 0], strict=True):
        if digit < following:
            total -= digit
        else:
            total += digit
    return total


def _road(found: re.Match[str]) -> str:
    """A road's abbreviation in full.

    After a name, St and Dr are roads, unless another name follows as in "Visit St. Louis".
    """
    name, short, rest = found[1], found[2], found.string[found.end() :]
    if short in _TITLES and re.match(rf" (?!{_QUESTION_WORD})[A-Z]", rest):
        return found[0]
    return f"{name} {_ROADS[short]}"


def _days(found: re.Match[str]) -> str:
    return f"{_DAYS[found[1]]} to {_DAYS[found[2]]}"


_DAY, _MONTH = any_of(_DAYS), any_of(_SHORT_MONTHS)
_CAPITALISED = {short.capitalize(): long for short, long in _ANYWHERE.items() if short.islower()}

RULES: list[Rule] = [
    (re.compile(rf"\b([A-Z][a-z]+|\d+(?:st|nd|rd|th)) ({any_of(_ROADS)})\b\.?"), _road),
    (re.compile(rf"\b({any_of(_TITLES)})(?:\. ?| )(?=[A-Z])"), _from(_TITLES)),
    (re.compile(rf"(?<![\w/.@])({any_of(_ANYWHERE | _CAPITALISED)})(?!\.?\w)\.?"), _from(_ANYWHERE)),
    (re.compile(rf"(?<![\w.])({any_of(_BEFORE_A_NUMBER)})\. ?(?=\d)", re.I | re.A), _from(_BEFORE_A_NUMBER)),
    (re.compile(r"(?:[Nn]umber )?# ?(?=\d)"), " number "),
    (re.compile(rf"\b({_DAY})\.?(?: ?[-–] ?| to )({_DAY})\b\.?"), _days),
    # Sat, Sun and Wed are words too, and Jan is a name, so those need a number or a preposition beside them.
    (re.compile(r"\b(Mon|Tues?|Thu(?:rs?)?|Fri)\b\.?"), _from(_DAYS)),
    (re.compile(rf"(?<=\bon )({_DAY})\b(?! [A-Z][a-z]{{3}})\.?"), _from(_DAYS)),
    (re.compile(rf"\b({_DAY})\.?(?=,? (?:\d|(?:{_MONTH})))"), _from(_DAYS)),
    (re.compile(rf"\b({_MONTH})\b\.?(?= \d)"), _from(_SHORT_MONTHS)),
    (re.compile(rf"(?:(?<=\d )|(?<=\d(?:st|nd|rd|th) )|(?<=\b(?:in|of) ))({_MONTH})\b\.?"), _from(_SHORT_MONTHS)),
    (re.compile(r"\bWW(II?)\b"), r"World War \1"),
    (re.compile(rf"\b({_COUNTED}) {_NOT_THE_PRONOUN}({_ROMAN})"), lambda m: f"{m[1]} {_roman_value(m[2])}"),
    (
        re.compile(rf"(?<![Tt]ell )(?<!told )\b({_RULERS}) {_NOT_THE_PRONOUN}({_ROMAN})(?!\. [A-Z])"),
        lambda m: f"{m[1]} the {ordinal(_roman_value(m[2]))}",
    ),
    # Of any other numeral, eSpeak says "roman two".
    (re.compile(rf"\b(?!IV\b|X+L?\b)(?=[XVI]{{2}})({_ROMAN})"), lambda m: str(_roman_value(m[1]))),
    (re.compile(r"\bAD(?= \d)|(?<=\d )AD\b"), "A-D"),
    # An initial's full stop would end the sentence.
    (re.compile(r"(?<![\w.])((?:[A-Z]\.){2,})(?= [A-Z])"), lambda m: m[1].removesuffix(".")),
    (re.compile(rf"(?<![\w.°])([B-Z])\.(?= (?!{_QUESTION_WORD})[A-Z])"), r"\1"),
]
