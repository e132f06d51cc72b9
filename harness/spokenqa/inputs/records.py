"""Pairs of id and value from JSON, JSON Lines, CSV or TSV. Predictions and transcripts are both read here."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import Any

from spokenqa.common.errors import InputError, blaming, first_few, quoted
from spokenqa.common.files import MAX_FILE, PathLike, read_text

ID_COLUMNS = ("id", "question_id", "qid")
CLIP_COLUMN = "audio_filepath"
"""NeMo names a clip, and so its question, by its path. There `text` is the reference."""
REFERENCE_COLUMNS = ("transcript", "transcription", "text")
"""Beside a recogniser's output, these hold what was really said."""
MAX_SPANS = 100
# A value costs far more in memory than on disk, so a file's size alone does not bound the work.
MAX_VALUES = 3_000_000
MAX_ROWS = 1_000_000

_TITLE_ROWS = 20
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]"\d])')
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")

Source = PathLike | Mapping[Any, Any] | Sequence[Mapping[str, Any]]


class Number(str):
    """A JSON number as it was written, so that the answer 1.50 stays "1.50"."""

    __slots__ = ()


class Cell(str):
    """The text of a table's cell, which may be how a program printed a list or a dict."""

    __slots__ = ()


@dataclass
class Records:
    name: str
    pairs: list[tuple[str, Any]]
    header: dict[str, Any] = field(default_factory=dict)
    """The other fields of a file that holds its pairs under "predictions"."""


def read_records(source: Source, columns: Sequence[str], what: str, name: str | None = None) -> Records:
    """`columns` are the names that the value may have in a record or a table. `name` stands for a file's path."""
    text = read_text(Path(source), name=name) if isinstance(source, str | os.PathLike) else None
    name = name or (f"the {what}" if text is None else str(source))
    with blaming(name):
        data: Any = source if text is None else _parse(text, columns)
        header = {}
        if isinstance(data, Mapping) and isinstance(data.get("predictions"), Mapping | list):
            header = {key: value for key, value in data.items() if key != "predictions"}
            data = data["predictions"]
        return Records(name, _pairs(data, columns), header)


def clean_text(text: str) -> str:
    if not text.isascii() and _SURROGATE.search(text):
        raise InputError(f"{quoted(text)} holds half of a UTF-16 character. Fix the text's encoding.")
    return str(text)


def _parse(text: str, columns: Sequence[str]) -> Any:
    if "\0" in text:
        raise InputError("this is not UTF-8 text. Save it as UTF-8 JSON, JSON Lines, CSV or TSV.")
    if not text.strip():
        raise InputError("the file is empty.")
    if _JSON_START.match(text):
        return _json(text)
    rows = _table(text, columns)
    if rows is not None:
        return rows
    if text.lstrip()[0] in "[{":
        return _json(text)
    raise InputError(
        f"found no header row with an id column ({', '.join(ID_COLUMNS)}) and one of {', '.join(columns)}. "
        f"The file starts {quoted(text.lstrip().partition(chr(10))[0])}. Give such a table, or JSON of {{id: text}}."
    )


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        for key, value in pairs:
            if merged[key] != value:
                raise InputError(f"the key {quoted(key)} appears twice with different values. Keep one.")
    return merged


def _json(text: str) -> Any:
    """One JSON value, or the list of the records of a JSON Lines file."""
    if text.count(",") > MAX_VALUES:
        raise InputError(
            f"over the limit of {MAX_VALUES:,} values, counted by commas. An answer has a limit of {MAX_SPANS} spans."
        )
    decoder = json.JSONDecoder(object_pairs_hook=_without_conflicts, parse_int=Number, parse_float=Number)
    values: list[Any] = []
    at = 0
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            if len(values) == MAX_ROWS:
                raise InputError(f"over the limit of {MAX_ROWS:,} rows.")
            value, at = decoder.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply.") from None
    return values[0] if len(values) == 1 else values


def _column(name: object) -> str:
    return str(name).strip().lower().replace(" ", "_").replace("-", "_")


def _table(text: str, columns: Sequence[str]) -> list[dict[str, str]] | None:
    """The header is the first line that names both columns, and its separator is the table's."""
    csv.field_size_limit(max(MAX_FILE, csv.field_size_limit()))
    lines = io.StringIO(text, newline="")
    for number, line in enumerate(islice(lines, _TITLE_ROWS), 1):
        for separator in ",\t;|":
            names = [
                _column(cell)
                for cell in next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            ]
            if set(names) & set(ID_COLUMNS) and set(names) & set(columns):
                if twice := [name for name in (*ID_COLUMNS, *columns) if names.count(name) > 1]:
                    raise InputError(f"the column {twice[0]} appears twice. Keep one.")
                # Spaces after separators are layout if the header has them, and otherwise part of the text.
                return _rows(lines, separator, names, number, spaced=f"{separator} " in line)
    return None


def _rows(lines: Iterable[str], separator: str, names: list[str], above: int, spaced: bool) -> list[dict[str, str]]:
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    needed = max(i for i, name in enumerate(names) if name) + 1
    rows: list[dict[str, str]] = []
    try:
        for cells in reader:
            if not "".join(cells).strip() or [_column(cell) for cell in cells] == names:
                continue
            if len(cells) < needed or "".join(cells[needed:]).strip():
                raise InputError(
                    f"line {above + reader.line_num} has {len(cells)} cells and the header has {needed}. "
                    f"Give every row all its cells, and put quotes around text that holds {separator!r}."
                )
            if len(rows) == MAX_ROWS:
                raise InputError(f"over the limit of {MAX_ROWS:,} rows.")
            rows.append(dict(zip(names, map(Cell, cells), strict=False)))
    except csv.Error as error:
        raise InputError(
            f"line {above + reader.line_num} has a stray quote ({error}). In a table, text that starts with a quote "
            "must itself be quoted, with its own quotes doubled."
        ) from None
    return rows


def _pairs(data: Any, columns: Sequence[str]) -> list[tuple[str, Any]]:
    if isinstance(data, Mapping):
        if isinstance(data.get("data"), list):
            raise InputError('this is a gold file (it has a "data" list). Wanted here: {id: text}.')
        if not any(key in data for key in (*ID_COLUMNS, "Id", "ID", CLIP_COLUMN)):
            return [(_id(key), value) for key, value in data.items()]
        data = [data]
    if not isinstance(data, Sequence) or not all(isinstance(record, Mapping) for record in data):
        raise InputError(f"there are no ids. Wanted: {{id: text}}, or records with id and {columns[0]}.")
    pairs = []
    layouts: dict[tuple[Any, ...], tuple[Any, Any]] = {}
    for number, record in enumerate(data, 1):
        if (keys := tuple(record)) not in layouts:
            layouts[keys] = _id_key(keys, number), _value_key(keys, columns, number)
        id_key, value_key = layouts[keys]
        key = _id(record[id_key])
        pairs.append((PureWindowsPath(key).stem if id_key == CLIP_COLUMN else key, record[value_key]))
    return pairs


def _present(keys: tuple[Any, ...], wanted: Sequence[str], number: int) -> dict[str, Any]:
    found = {_column(key): key for key in keys if _column(key) in wanted}
    if not found:
        raise InputError(f"record {number} has none of {', '.join(wanted)}. It has: {first_few(keys)}. Rename one.")
    return found


def _id_key(keys: tuple[Any, ...], number: int) -> Any:
    if CLIP_COLUMN in keys and set(ID_COLUMNS).isdisjoint(map(_column, keys)):
        return CLIP_COLUMN
    found = _present(keys, ID_COLUMNS, number)
    return found.get("question_id", next(iter(found.values())))  # Beside question_id, a plain id is a row number.


def _value_key(keys: tuple[Any, ...], wanted: Sequence[str], number: int) -> Any:
    found = _present(keys, wanted, number)
    outputs = {name: key for name, key in found.items() if name not in REFERENCE_COLUMNS}
    if CLIP_COLUMN in keys and list(found) == ["text"]:
        raise InputError(
            "in a NeMo manifest text is the reference, and this one has no pred_text. Transcribe it first."
        )
    if len(found := outputs or found) > 1:
        raise InputError(f"record {number} has both {' and '.join(found)}. Keep one.")
    return next(iter(found.values()))


def _id(key: object) -> str:
    if isinstance(key, bool) or not isinstance(key, str | int):
        raise InputError(f"the id {quoted(key)} is not text.")
    return clean_text(str(key)).strip()
