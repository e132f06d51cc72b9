"""English prices, dates, times, measures and codes, and how they are said."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

Rule = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]
"""A pattern and its replacement. Rules apply in order, each to what the earlier ones left."""

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip


class _Noun(NamedTuple):
    one: str
    many: str

    def counted(self, amount: str, *, describing: bool = False) -> str:
        """The amount with this noun. It stays singular where it describes another, as in "a 5 dollar fee"."""
        if amount == "1" or describing:
            return f"{_as_quantity(amount)} {self.one}"
        return f"{_as_quantity(amount)} {self.many}"


def _regular(name: str) -> _Noun:
    return _Noun(name, f"{name}s")


_CENT, _PENNY = _regular("cent"), _Noun("penny", "pence")
_CURRENCIES = {
    "$": (_regular("dollar"), _CENT),
    "£": (_regular("pound"), _PENNY),
    "€": (_regular("euro"), _CENT),
    "₹": (_regular("rupee"), _Noun("paisa", "paise")),
    "¥": (_Noun("yen", "yen"), _Noun("sen", "sen")),
}
_CODES = {"USD": "$", "US$": "$", "GBP": "£", "EUR": "€", "INR": "₹", "JPY": "¥"}
_SCALES = {"k": "thousand", "m": "million", "mn": "million", "b": "billion", "bn": "billion", "tn": "trillion"}

_REGULAR_UNITS = {
    "kg": "kilogram", "g": "gram", "mg": "milligram", "lb": "pound", "lbs": "pound", "oz": "ounce",
    "km": "kilometer", "m": "meter", "cm": "centimeter", "mm": "millimeter", "mi": "mile", "yd": "yard",
    "L": "liter", "ml": "milliliter", "mL": "milliliter", "gal": "gallon", "tsp": "teaspoon", "tbsp": "tablespoon",
    "h": "hour", "hr": "hour", "hrs": "hour", "min": "minute", "mins": "minute", "sec": "second", "secs": "second",
    "ms": "millisecond", "wk": "week", "wks": "week", "mo": "month", "yr": "year", "yrs": "year",
    "KB": "kilobyte", "kB": "kilobyte", "MB": "megabyte", "GB": "gigabyte", "TB": "terabyte",
    "W": "watt", "kW": "kilowatt", "kWh": "kilowatt hour", "V": "volt", "mAh": "milliamp hour", "dB": "decibel",
    "km²": "square kilometer", "m²": "square meter", "sq mi": "square mile", "¢": "cent",
}  # fmt: skip
_UNITS = {short: _regular(name) for short, name in _REGULAR_UNITS.items()} | {
    "ft": _Noun("foot", "feet"),
    "sq ft": _Noun("square foot", "square feet"),
    "mph": _Noun("mile per hour", "miles per hour"),
    "km/h": _Noun("kilometer per hour", "kilometers per hour"),
    "Mbps": _Noun("megabit per second", "megabits per second"),
    "Gbps": _Noun("gigabit per second", "gigabits per second"),
    "°C": _Noun("degree Celsius", "degrees Celsius"),
    "°F": _Noun("degree Fahrenheit", "degrees Fahrenheit"),
    "Hz": _Noun("hertz", "hertz"),
    "kHz": _Noun("kilohertz", "kilohertz"),
    "MHz": _Noun("megahertz", "megahertz"),
    "GHz": _Noun("gigahertz", "gigahertz"),
}
_PER = {short: noun.one for short, noun in _UNITS.items() if len(short) > 1 or short == "h"} | {
    word: word for word in ("second", "minute", "hour", "day", "night", "week", "month", "year", "person", "user")
}
_PARTS = {
    "2": _Noun("half", "halves"),
    "3": _regular("third"),
    "4": _regular("quarter"),
    "8": _regular("eighth"),
}


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of these words, which tries the longest first."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def ordinal(number: int) -> str:
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _as_quantity(amount: str) -> str:
    """The amount with commas between its thousands, so that no later rule takes it for a year or a code."""
    whole, point, decimals = amount.partition(".")
    if whole.isdecimal() and len(whole) <= 15:
        whole = f"{int(whole):,}"
    return whole + point + decimals


def _follows_an_article(found: re.Match[str]) -> bool:
    return bool(re.search(r"\b[Aa]n? $", found.string[max(0, found.start() - 4) : found.start()]))


def _measure(found: re.Match[str]) -> str:
    return _UNITS[found[2]].counted(found[1], describing=_follows_an_article(found))


def _code_after_its_name(found: re.Match[str]) -> str:
    return found[1] + " ".join(found[2])


def _days_of_a_month(found: re.Match[str]) -> str:
    days = [ordinal(int(day)) for day in found.groups()[1:] if day]
    return f"{found[1]} {' to '.join(days)}"


def _digit_by_digit(text: str) -> str:
    """Each digit alone, with a pause between groups."""
    return ", ".join(" ".join(group) for group in re.findall(r"\d+", text))


def _phone_number(found: re.Match[str]) -> str:
    if found[0].startswith("+"):
        return f"plus {_digit_by_digit(found[0])}"
    return _digit_by_digit(found[0])


def _after_oh(pair: str) -> str:
    """The last two digits of a year or a time, as in "nineteen oh five"."""
    return re.sub("^0", "oh ", pair)


def _year(found: re.Match[str]) -> str:
    century, rest = found[0][:2], found[0][2:]
    if century == "20" and rest < "10":
        return found[0]
    if rest == "00":
        return f"{century} hundred"
    return f"{century} {_after_oh(rest)}"


def _decade(found: re.Match[str]) -> str:
    century, tens = found[1] or "", int(found[2])
    if (century, tens) == ("20", 0):
        return "2 thousands"
    names = "hundreds tens twenties thirties forties fifties sixties seventies eighties nineties"
    return f"{century} {names.split()[tens]}"


def _iso_date(found: re.Match[str]) -> str:
    return f"{MONTHS[int(found[2]) - 1]} {ordinal(int(found[3]))}, {found[1]}"


def _date_in_digits(found: re.Match[str]) -> str:
    """Where either number could be the month, both are read out, since to choose would change the question."""
    first, second, year = int(found["first"]), int(found["second"]), found["year"]
    if first <= 12 < second:
        return f"{MONTHS[first - 1]} {ordinal(second)}, {_after_oh(year)}"
    if second <= 12 < first:
        return f"the {ordinal(first)} of {MONTHS[second - 1]}, {_after_oh(year)}"
    return f"{first}, {second}, {_after_oh(year)}"


def _time(found: re.Match[str]) -> str:
    hour, minutes = int(found["hour"]), found["minutes"] or "00"
    words = [str(hour)]
    if minutes != "00":
        words.append(_after_oh(minutes))
    if half := found.groupdict().get("half"):
        words.append(f"{half.upper()}-M")
    elif minutes == "00" and 1 <= hour <= 12:
        words.append("o'clock")
    elif minutes == "00":
        words.append("hundred")
    return " ".join(words)


def _price(found: re.Match[str]) -> str:
    main, small = _CURRENCIES[_CODES.get(found["sign"], found["sign"])]
    amount, describing = found["amount"], _follows_an_article(found)
    if scale := (found["scale"] or "").strip().lower():
        scaled = f"{_as_quantity(amount)} {_SCALES.get(scale, scale)}"
        return f" {main.counted(scaled, describing=describing)} "
    whole, _, hundredths = amount.partition(".")
    if len(hundredths) != 2:
        return f" {main.counted(amount, describing=describing)} "
    parts = []
    if whole.strip("0") or hundredths == "00":
        parts.append(main.counted(whole or "0", describing=describing))
    if hundredths != "00":
        parts.append(small.counted(hundredths.lstrip("0"), describing=describing))
    return f" {' and '.join(parts)} "


def _fraction(found: re.Match[str]) -> str:
    if found["above"] >= found["below"]:
        return found[0]
    words = re.sub("^1 (?!eighth)", "a ", _PARTS[found["below"]].counted(found["above"]))
    if found["whole"]:
        words = f"{found['whole']} and {words}"
    elif _follows_an_article(found):
        words = words.removeprefix("a ")
    if unit := _UNITS.get(found["unit"]):
        return unit.counted(words, describing=not found["whole"])
    return words


_START = r"(?<![\w.,/:])"
_END = r"(?![\w/]|[.,:]\d)"
_AMOUNT = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+"
_SIGN = any_of([*_CURRENCIES, *_CODES])
_SCALE = rf"(?P<scale>(?i:{any_of(_SCALES)}| (?:thousand|million|billion|trillion))\b)?"
_MONTH = any_of(MONTHS)
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_UNIT = any_of(_UNITS)
_UNIT_END = r"(?![\w'’-])(?:\.(?= [a-z]))?"
_ENDING = "(?:st|nd|rd|th)"
_HALF_OF_DAY = r" ?(?P<half>[ap])(?:\.m\b\.?|m\b)"
_IS = r"(?: (?:number|code|ID|is))*:? "


def _rule(pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> Rule:
    return re.compile(pattern, re.ASCII), replacement


RULES: list[Rule] = [
    # Dates and phone numbers come first, since their dashes and slashes are not ranges and fractions.
    _rule(rf"{_START}(\d{{4}})-(0[1-9]|1[0-2])-({_DAY}){_END}", _iso_date),
    _rule(rf"{_START}(?P<first>{_DAY})/(?P<second>{_DAY})/(?P<year>\d\d|\d{{4}}){_END}", _date_in_digits),
    _rule(rf"{_START}(?P<first>{_DAY})[.-](?P<second>{_DAY})[.-](?P<year>\d{{4}}){_END}", _date_in_digits),
    _rule(rf"{_START}\+\d{{1,3}}(?:[ .-]?\(?\d{{2,4}}\)?){{3,5}}{_END}", _phone_number),
    _rule(rf"{_START}(?:1[ .-])?(?:\(\d{{3}}\) ?|\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}{_END}", _phone_number),
    _rule(rf"{_START}\(?0\d{{1,4}}\)?(?:[ -]\d{{3,6}}){{1,3}}{_END}", _phone_number),
    _rule(rf"{_START}\d{{4}}(?:[ -]\d{{4}}){{3}}{_END}", _phone_number),
    _rule(rf"{_START}(?!\d\d0-\d\d[05]0)\d{{3}}-\d{{4}}{_END}", _phone_number),  # But 500-1000 is a range.
    _rule(rf"{_START}\d+(?:-\d+){{2,}}{_END}", _phone_number),
    _rule(rf"(?i)\b((?:call|dial|ring|text)(?:ing)? )(9\d\d|[1-8]1[12]){_END}", _code_after_its_name),
    _rule(
        rf"(?i)\b((?:zip|pin|code|extension|cvv|ending(?: in)?){_IS})(?!20[1-9]\d\b)(\d{{3,}}){_END}",
        _code_after_its_name,
    ),
    _rule(
        rf"(?i)\b((?:order|account|ticket|invoice|reference|booking|number|ID){_IS})(\d{{5,}})(?<!000){_END}",
        _code_after_its_name,
    ),
    _rule(rf"{_START}1-(8\d\d)-(?=[A-Z])", r"1 \1 "),
    # These are ranges.
    _rule(rf"({_SIGN})({_AMOUNT}) ?[-–] ?(?:\1)?(?=\d)", r"\2 to \1"),
    _rule(rf"(\d(?:%|{_ENDING}|[kK]| ?(?i:[ap]\.?m\.?))?)(?:-| ?– ?)(?=[$£€]?\d)", r"\1 to "),
    _rule(r"(?i)(\d(?::\d\d| ?[ap]\.?m\.?)) - (?=\d)", r"\1 to "),
    # These are times and days.
    _rule(rf"(?i){_START}(?P<hour>1[0-2]|0?[1-9])(?:[:.](?P<minutes>[0-5]\d))?{_HALF_OF_DAY}", _time),
    _rule(rf"{_START}(?P<hour>[01]?\d|2[0-4]):(?P<minutes>[0-5]\d){_END}", _time),
    _rule(rf"\b({_MONTH}) ({_DAY})(?: to ({_DAY})(?! [AP]-M| o'clock| (?:{_MONTH})))?{_END}", _days_of_a_month),
    _rule(
        rf"{_START}(?:[Tt]he )?({_DAY}){_ENDING}? (?:of )?({_MONTH})\b", lambda m: f"the {ordinal(int(m[1]))} of {m[2]}"
    ),
    # These are prices and measures.
    _rule(rf"(?<=[\w%])/({any_of(_PER)})\b(?<!km/h)(?![./]\w)", lambda m: f" per {_PER[m[1]]}"),
    _rule(r"(?<!\S)[-−](?=[$£€]\d)", "minus "),
    _rule(rf"(?P<sign>{_SIGN}) ?(?P<amount>{_AMOUNT}){_SCALE}(?: (?:dollars|pounds|euros)\b)?", _price),
    _rule(rf"{_START}(?P<amount>{_AMOUNT}){_SCALE} ?(?P<sign>{_SIGN})(?!\w)", _price),
    _rule(rf"{_START}(\d\d?)p\b", lambda m: _PENNY.counted(m[1])),
    _rule(rf"{_START}24/7\b", "24 7"),
    _rule(
        rf"{_START}(?:(?P<whole>\d+) )?(?P<above>[1-7])/(?P<below>[2348]){_END}(?: (?P<unit>{_UNIT}){_UNIT_END})?",
        _fraction,
    ),
    _rule(rf"{_START}({_AMOUNT}) ?({_UNIT}){_UNIT_END}", _measure),
    _rule(rf"{_START}401\(?k\b\)?", "4 oh 1 K"),
    _rule(rf"{_START}({_AMOUNT})k\b", r"\1 thousand"),
    _rule(r"(?<=\d)(?:x| x )(?=\d)", " by "),
    _rule(r"(?<=\d) ?\* ?(?=\d)", " times "),
    # What is left of four digits is said as a year, and a long run of digits is a code unless it is round.
    _rule(rf"{_START}['’]?(1\d|20)?(\d)0['’]?s\b", _decade),
    _rule(rf"{_START}(?:1[1-9]|20)\d\d(?![\w%]|[.,:]\d)", _year),
    _rule(rf"{_START}(?:\d{{7,}}(?<!000)|0\d{{2,}}){_END}", _phone_number),
    _rule(r"\b([A-Z]{1,4})-?(\d{5,})\b", lambda m: f"{'.'.join(m[1])} {' '.join(m[2])}"),
]
