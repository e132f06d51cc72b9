"""The many ways in which JSON holds a table, brought to one: rows that each have an `id`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any

from spokenqa.common.errors import InputError, first_few
from spokenqa.inputs.logs import log_replies
from spokenqa.inputs.values import as_id, column_name

CLIP_COLUMN = "audio_filepath"
"""NeMo names a clip, and so its question, by its path."""

ID_COLUMNS = ("id", "question_id", "qid", CLIP_COLUMN)
_INDEX_COLUMNS = ("index", "__index_level_0__")

Row = dict[str, Any]


@dataclass
class Contents:
    """It has one of `rows`, `keyed` and `lines`."""

    name: str
    rows: list[Row] = field(default_factory=list)
    """Column names are in lower case, with underscores."""
    keyed: Mapping[Any, Any] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    """Text with no header row, or a JSON list of ids."""
    header: dict[str, Any] = field(default_factory=dict)
    """The other fields of an object that wraps the table."""


def arrange(data: Any, name: str, columns: Collection[str], wrappers: Sequence[str]) -> Contents:
    if isinstance(data, Contents):
        return Contents(name, lines=data.lines)
    if (replies := log_replies(data)) is not None:
        return Contents(name, rows=[{"id": as_id(key), "reply": reply} for key, reply in replies])
    header: dict[str, Any] = {}
    may_wrap = isinstance(data, Mapping) and not _is_split(data) and not _is_column(_by_name(data, ID_COLUMNS))
    if wrapper := next((key for key in wrappers if may_wrap and _is_column(data.get(key))), None):
        header, data = {key: value for key, value in data.items() if key != wrapper}, data[wrapper]
    if isinstance(data, Mapping) and (rows := _object_rows(data, columns)) is None:
        return Contents(name, keyed=data, header=header)
    records = rows if isinstance(data, Mapping) else data
    if isinstance(records, list) and records and all(isinstance(record, str | int) for record in records):
        return Contents(name, lines=list(map(as_id, records)))
    if not isinstance(records, list | tuple) or not all(isinstance(record, Mapping) for record in records):
        raise InputError("there are no ids. Wanted: {id: value}, or records that each have an id.")
    if records and "paragraphs" in records[0]:
        records, header = _squad_rows(records), {"task": "passage", **header}
    return Contents(name, rows=_with_ids(records), header=header)


def _by_name(data: Mapping[Any, Any], names: Collection[str]) -> Any:
    """Only a small object can be one of columns, and a large one of ids is not searched."""
    return next((value for key, value in data.items() if column_name(key) in names), None) if len(data) < 200 else None


def _is_column(value: Any) -> bool:
    return isinstance(value, Mapping | list)


def _is_split(data: Mapping[Any, Any]) -> bool:
    return isinstance(data.get("data"), list) and (
        isinstance(data.get("columns"), list) or _is_column(data.get("index"))
    )


def _object_rows(data: Mapping[Any, Any], columns: Collection[str]) -> list[Any] | None:
    """The rows of an object in one of pandas' orients, or None for one of `{id: value}`."""
    ids, first = _by_name(data, ID_COLUMNS), next(iter(data.values()), None)
    try:
        if _is_split(data):
            index, names = data.get("index") or range(len(data["data"])), data.get("columns")
            rows = (dict(zip(names, row, strict=True)) if names else {next(iter(columns)): row} for row in data["data"])
            return [{"index": key, **row} for key, row in zip(index, rows, strict=True)]
        if isinstance(ids, list):
            lists = {name: values for name, values in data.items() if isinstance(values, list)}
            return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
        if ids is not None and not _is_column(ids):
            return [data]
        if isinstance(by_index := ids or _by_name(data, columns), Mapping):
            return [{"index": key, **{name: values[key] for name, values in data.items()}} for key in by_index]
        if isinstance(first, Mapping) and _by_name(first, [*ID_COLUMNS, *columns]) is not None and "start" not in first:
            return [{"index": key, **row} for key, row in data.items()]
    except (TypeError, ValueError, LookupError):
        raise InputError("its columns are not of one length, or its rows not of one kind.") from None
    return None


def _squad_rows(articles: Sequence[Mapping[str, Any]]) -> list[Row]:
    try:
        return [
            {"title": article.get("title"), "context": paragraph["context"], **qa}
            for article in articles
            for paragraph in article["paragraphs"]
            for qa in paragraph["qas"]
        ]
    except (TypeError, KeyError):
        raise InputError(
            "in SQuAD's format each article has paragraphs, and each of those a context and qas."
        ) from None


def _with_ids(records: Sequence[Mapping[Any, Any]]) -> list[Row]:
    rows, layouts = [], dict[tuple[Any, ...], tuple[list[str], str]]()
    for number, record in enumerate(records, 1):
        if (keys := tuple(record)) not in layouts:
            names = list(map(column_name, keys))
            # Beside question_id, a plain id is only a row number.
            source = next((name for name in ("question_id", *ID_COLUMNS, *_INDEX_COLUMNS) if name in names), None)
            if source is None:
                raise InputError(f"record {number} has none of {', '.join(ID_COLUMNS[:3])}. It has: {first_few(keys)}.")
            layouts[keys] = names, source
        names, source = layouts[keys]
        rows.append(row := dict(zip(names, record.values(), strict=True)))
        row["id"] = PureWindowsPath(as_id(row[source])).stem if source == CLIP_COLUMN else as_id(row[source])
    by_index = all(source in _INDEX_COLUMNS for _, source in layouts.values())
    if rows and by_index and all(row["id"] == str(number) for number, row in enumerate(rows)):
        raise InputError("its rows are numbered, but have no id column. Rows are never matched by their order.")
    return rows
