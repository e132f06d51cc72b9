"""A question's options as a table holds them: in one cell, or in a column each."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from spokenqa.inputs.option_text import options_in
from spokenqa.inputs.values import CellText, clean_text, column_name, is_blank, unprinted
from spokenqa_metrics.choices import LETTERS

_IN_A_SERIES = re.compile(r"(?P<stem>.*?)_?\(?(?P<mark>[a-z]|\d{1,2})[).]?")
_SEPARATORS = ("\n", "|", ";")


class GivenOptions(NamedTuple):
    """An empty text stands for an option that this question lacks, so that the later ones keep their letters."""

    texts: tuple[str, ...]
    labels: tuple[str, ...] = ()
    """What the file calls each option, if it says."""


def column_series(names: Iterable[str]) -> dict[str, list[str]]:
    """The columns that count up, such as `option_a` and `option_b`, in order and by what their names share."""
    by_stem: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        if found := _IN_A_SERIES.fullmatch(name):
            by_stem[found["stem"]][found["mark"]] = name
    series = {}
    for stem, by_mark in by_stem.items():
        for marks in (list(LETTERS.lower()), list(map(str, range(27))), list(map(str, range(1, 27)))):
            count = next((place for place, mark in enumerate(marks) if mark not in by_mark), len(marks))
            if count > 1:
                series[stem] = [by_mark[mark] for mark in marks[:count]]
                break
    return series


def options_of(cells: Sequence[Any]) -> GivenOptions | None:
    """The options in a row's option columns, or None if those do not hold two or more."""
    if len(cells) == 1:
        return _in_one_cell(cells[0])
    return _from_values(cells)


def _in_one_cell(value: Any) -> GivenOptions | None:
    if isinstance(value, str):
        value = _parsed(value)
    if isinstance(value, Mapping):
        fields = {column_name(key): inner for key, inner in value.items()}
        if isinstance(texts := _as_list(fields.get("text")), list):
            return _from_values(texts, _as_list(fields.get("label")) or ())
        if all(len(name) == 1 or name.isdecimal() for name in fields):
            return _from_values(list(fields.values()), list(fields))
        in_order = next(iter(column_series(fields).values()), [])
        return _from_values([fields[name] for name in in_order])
    items = _as_list(value)
    if items is None:
        return None
    if all(isinstance(item, Mapping) and "text" in item for item in items):
        return _from_values([item["text"] for item in items], [item.get("label", item.get("id")) for item in items])
    return _from_values(items)


def _as_list(value: Any) -> list[Any] | None:
    if hasattr(value, "tolist"):  # pandas keeps lists as NumPy's arrays.
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(value)
    return None


def _parsed(text: str) -> Any:
    """What a cell's text stands for: a printed list or dict, lettered options, or options with a mark between them."""
    if not isinstance(printed := unprinted(CellText(text)), str):
        return printed
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_int=str, parse_float=str)
    if (listed := options_in(text)) and not listed.stem:
        return listed.texts
    for separator in _SEPARATORS:
        if separator in text.strip():
            return text.strip().split(separator)
    return None


def _from_values(values: Sequence[Any], labels: Sequence[Any] = ()) -> GivenOptions | None:
    if not all(value is None or isinstance(value, str | int | float) for value in values):
        return None
    texts = list(map(_text, values))
    names = [_text(label).upper() for label in labels]
    if len(names) != len(texts) or not all(names):
        names = []
    if names and all(len(name) == 1 and name in LETTERS for name in names):  # Letters say each option's place.
        by_letter = dict(zip(names, texts, strict=True))
        texts, names = [by_letter.get(letter, "") for letter in LETTERS], []
    while texts and not texts[-1]:
        texts.pop()
    if sum(map(bool, texts)) < 2:
        return None
    return GivenOptions(_without_letters(texts), tuple(names[: len(texts)]))


def _text(value: Any) -> str:
    if is_blank(value):
        return ""
    return " ".join(clean_text(str(value)).split())


def _without_letters(texts: Sequence[str]) -> tuple[str, ...]:
    """The texts without their letters, if each starts with its own, as in "A. Paris"."""
    listed = options_in("\n".join(texts))
    if listed and listed.on_lines and not listed.stem and len(listed.texts) == len(texts):
        return listed.texts
    return tuple(texts)
