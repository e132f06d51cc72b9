"""The one reader of what people bring: JSON, JSON Lines, CSV, TSV and Parquet, packed or not, or Python objects."""

import codecs
import csv
import io
import json
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from spokenqa.common.errors import InputError, blaming, quoted
from spokenqa.common.files import MAX_FILE, PathLike
from spokenqa.inputs.layouts import ID_COLUMNS, Contents, arrange
from spokenqa.inputs.sources import STDIN, read_source
from spokenqa.inputs.values import CellText, Number, column_name

MAX_SPANS = 100
# A value costs far more in memory than on disk, so a file's size alone does not bound the work.
MAX_VALUES = 3_000_000
MAX_ROWS = 1_000_000

_TITLE_ROWS = 20
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*(?:[\[{\]"]|\d+\s*[,\]]))')
_SPACE = re.compile(r"\s*")

FileOrData = PathLike | Mapping[Any, Any] | Sequence[Any]


@dataclass(frozen=True)
class Wanted:
    """What a file is read for."""

    what: str
    columns: Collection[str]
    """A header row names an id column and one of these."""
    wrappers: Sequence[str] = ("predictions", "data")
    """The keys under which a JSON object may hold it."""
    lines: bool = False
    """Whether text with no header row will do."""
    limit: int = MAX_FILE


def read_table(source: FileOrData, wanted: Wanted, name: str | None = None) -> Contents:
    """`name` stands for a file's path in messages."""
    if not isinstance(source, str | os.PathLike):
        data: Any = source
        data = data.to_dict("split") if hasattr(data, "iloc") and hasattr(data, "columns") else data  # A DataFrame.
        with blaming(name := f"the {wanted.what}"):
            return arrange(data if isinstance(data, Mapping) else list(data), name, wanted.columns, wanted.wrappers)
    path, name = Path(source), name or ("standard input" if str(source) == STDIN else str(source))
    if path.is_dir() and wanted.lines:
        return Contents(name, keyed=_folder(path, wanted))
    content = read_source(path, wanted.limit, name)
    with blaming(name):
        return arrange(_parse(content, wanted), name, wanted.columns, wanted.wrappers)


def _folder(folder: Path, wanted: Wanted) -> dict[str, Any]:
    """A file for each id, as Whisper writes them. Its JSON goes before the text that it also writes."""
    values: dict[str, Any] = {}
    paths = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    suffix = next((s for s in (".json", ".txt") if any(path.suffix.lower() == s for path in paths)), None)
    for path in (path for path in paths if suffix in (None, path.suffix.lower())):
        content = read_source(path, wanted.limit, str(path)) if suffix else b""
        with blaming(str(path)):
            value = _json(_text(content)) if suffix == ".json" else " ".join(_text(content).split()) if suffix else None
            key = re.sub(r"(?i)\.(wav|flac|mp3|ogg|m4a)$", "", path.stem)
            if values.setdefault(key, value) != value:
                raise InputError(f"another file in {folder} has the same name. Keep one.")
    return values


def _text(content: bytes) -> str:
    try:
        if b"\0" not in content:
            return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"this is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    raise InputError("this is not UTF-8 text. Save it as UTF-8 JSON, JSON Lines, CSV or TSV, or as Parquet.")


def _parse(content: bytes, wanted: Wanted) -> Any:
    if content.startswith(b"PAR1"):
        return _parquet(content, wanted.limit)
    if wanted.limit > MAX_FILE:  # Gold files can be large. This takes half the time and memory, and checks less.
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            start = len(codecs.BOM_UTF8) * content.startswith(codecs.BOM_UTF8)
            return msgspec.json.Decoder(float_hook=Number).decode(memoryview(content)[start:])
    text = _text(content)
    if not text.strip():
        raise InputError("the file is empty.")
    if not _JSON_START.match(text):
        if (rows := _delimited(text, wanted.columns)) is not None:
            return rows
        if wanted.lines:
            return Contents("", lines=[line for line in map(str.strip, text.splitlines()) if line])
        if text.lstrip()[0] not in "[{":
            raise InputError(
                f"found no header row with an id column ({', '.join(ID_COLUMNS)}) and one of "
                f"{', '.join(wanted.columns)}. The file starts {quoted(text.lstrip().partition(chr(10))[0])}."
            )
    if wanted.limit <= MAX_FILE and text.count(",") > MAX_VALUES:
        raise InputError(
            f"over the limit of {MAX_VALUES:,} values, counted by commas. An answer has a limit of {MAX_SPANS} spans."
        )
    return _json(text)


def _parquet(content: bytes, limit: int) -> Any:
    """Columns of audio are left unread."""
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        names = [field.name for field in file.schema_arrow if "binary" not in str(field.type)]
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
        size = sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema.partition(".")[0] in names)
        if file.metadata.num_rows > MAX_ROWS or size > limit:
            raise InputError(f"over the limit of {MAX_ROWS:,} rows or {limit:,} bytes, unpacked.")
        return file.read(names).to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"not a whole Parquet file: {error}") from None


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        for key, value in pairs:
            if merged[key] != value:
                raise InputError(f"the key {quoted(key)} appears twice with different values. Keep one.")
    return merged


def _json(text: str) -> Any:
    """One JSON value, or the list of the records of a JSON Lines file."""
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


def _delimited(text: str, columns: Collection[str]) -> list[dict[str, CellText]] | None:
    """The header is the first line that names both columns, and its separator is the table's."""
    csv.field_size_limit(max(MAX_FILE, csv.field_size_limit()))
    lines = io.StringIO(text, newline="")
    for number, line in enumerate(islice(lines, _TITLE_ROWS), 1):
        for separator in ",\t;|":
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            names = list(map(column_name, cells))
            # pandas leaves the name of its index empty.
            if len(names) > 1 and (not names[0] or set(names) & set(ID_COLUMNS)) and set(names) & set(columns):
                if twice := [name for name in (*ID_COLUMNS, *columns) if names.count(name) > 1]:
                    raise InputError(f"the column {twice[0]} appears twice. Keep one.")
                # Spaces after separators are layout if the header has them, and otherwise part of the text.
                return _rows(lines, separator, names, above=number, spaced=f"{separator} " in line)
    return None


def _rows(
    lines: Iterable[str], separator: str, names: list[str], above: int, spaced: bool
) -> list[dict[str, CellText]]:
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    needed = max(i for i, name in enumerate(names) if name) + 1
    keys = [names[0] or "index", *names[1:needed]]
    rows: list[dict[str, CellText]] = []
    try:
        for cells in reader:
            if not "".join(cells).strip() or (
                column_name(cells[0]) == names[0] and list(map(column_name, cells)) == names
            ):
                continue
            if len(cells) < needed or "".join(cells[needed:]).strip():
                raise InputError(
                    f"line {above + reader.line_num} has {len(cells)} cells and the header has {needed}. "
                    f"Give every row all its cells, and put quotes around text that holds {separator!r}."
                )
            if len(rows) == MAX_ROWS:
                raise InputError(f"over the limit of {MAX_ROWS:,} rows.")
            rows.append(dict(zip(keys, map(CellText, cells), strict=False)))
    except csv.Error as error:
        raise InputError(
            f"line {above + reader.line_num} has a stray quote ({error}). In a table, text that starts with a quote "
            "must itself be quoted, with its own quotes doubled."
        ) from None
    return rows
