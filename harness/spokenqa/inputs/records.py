"""Pairs of id and value from a table: a system's answers, or a recogniser's transcripts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from spokenqa.common.errors import InputError, blaming, first_few, quoted
from spokenqa.inputs.layouts import CLIP_COLUMN, Contents, Row
from spokenqa.inputs.tables import FileOrData, Wanted, read_table
from spokenqa.inputs.values import as_id
from spokenqa.tasks.response import Response

ANSWER_COLUMNS = ("prediction_text", "prediction", "predicted_answer", "predicted", "predictions", "reply")
HEARD_COLUMNS = ("pred_text", "hypothesis", "hyp", "prediction")
TEXT_COLUMNS = ("transcript", "transcription", "text")
"""Beside a recogniser's output, these hold what was really said."""

_NO_ANSWER_COLUMN = "no_answer_probability"
_OTHER_TEXT = {"id", "question", "context", "title", "answer", "answers", "audio", "path", "file", CLIP_COLUMN}


@dataclass
class Records:
    name: str
    pairs: list[tuple[str, Any]]
    header: dict[str, Any] = field(default_factory=dict)
    no_answer: list[tuple[str, Any]] = field(default_factory=list)
    """Each record's no-answer score, where they have one."""


def read_answers(source: FileOrData, name: str | None = None) -> Records:
    table = read_table(source, Wanted("predictions", (*ANSWER_COLUMNS, "score", "start")), name)
    with blaming(table.name):
        if table.lines:
            raise InputError("there are no ids. Wanted: {id: text}, or records with id and prediction_text.")
        pairs = _keyed(table) + [(row["id"], _answer(row)) for row in table.rows]
        return Records(table.name, pairs, table.header, no_answer=_no_answer_scores(table))


def _no_answer_scores(table: Contents) -> list[tuple[str, Any]]:
    return [(row["id"], row[_NO_ANSWER_COLUMN]) for row in table.rows if _NO_ANSWER_COLUMN in row]


def read_no_answer_scores(source: FileOrData) -> Records:
    table = read_table(source, Wanted("no-answer scores", [_NO_ANSWER_COLUMN]))
    return Records(table.name, _keyed(table) + _no_answer_scores(table))


def _keyed(table: Contents) -> list[tuple[str, Any]]:
    return [(as_id(key), value) for key, value in table.keyed.items()]


def _only(row: Row, columns: Sequence[str]) -> str | None:
    found = [name for name in columns if name in row]
    if len(found) > 1:
        raise InputError(f"record {quoted(row['id'])} has both {' and '.join(found)}. Keep one.")
    return found[0] if found else None


def _answer(row: Row) -> Any:
    """A column called answer is gold, unless the question-answering pipeline's score or offsets stand beside it."""
    if column := _only(row, ANSWER_COLUMNS):
        return Response(reply=row[column]) if column == "reply" and isinstance(row[column], str) else row[column]
    if "start" in row and "end" in row and ("score" in row or "context" not in row):
        return row.get("answer", "") if row["start"] in (None, "") else row
    if "score" in row and "answer" in row:
        return row["answer"]
    if "question" in row and {"answers", "answer", "judges"} & row.keys():
        raise InputError("this is a gold file, with no column of predictions. Wanted here: {id: text}.")
    raise InputError(
        f"record {quoted(row['id'])} has none of {', '.join(ANSWER_COLUMNS[:4])}. "
        f"It has: {first_few(row, 8)}. Rename one."
    )


def read_heard(source: FileOrData, spoken: str = "question", name: str | None = None) -> Records:
    """`spoken` is the column of a gold file that holds what was transcribed."""
    columns = (*TEXT_COLUMNS, *HEARD_COLUMNS, spoken, "segments")
    table = read_table(source, Wanted("transcripts", columns, ("transcripts", "data"), lines=True), name)
    with blaming(table.name):
        if isinstance(table.keyed.get("predictions"), Mapping):
            raise InputError("it holds answers and no transcripts.")
        if table.lines and not any(line.split()[1:] for line in table.lines):
            raise InputError("it holds ids and no transcripts. Wanted on each line: an id, a space and the words.")
        kaldi = [(key, " ".join(words)) for key, *words in map(str.split, filter(str.strip, table.lines))]
        keyed = [
            (key, _heard({**value, "id": key}, spoken) if isinstance(value, Mapping) else value)
            for key, value in _keyed(table)
        ]
        return Records(table.name, kaldi + keyed + [(row["id"], _heard(row, spoken)) for row in table.rows])


def _heard(row: Row, spoken: str) -> Any:
    column = _only(row, HEARD_COLUMNS) or _only(row, TEXT_COLUMNS) or _only(row, ["segments"]) or _only(row, [spoken])
    if column is None:
        raise InputError(
            f"record {quoted(row['id'])} has none of {', '.join(TEXT_COLUMNS)}. It has: {first_few(row, 8)}."
        )
    if column == "text" and CLIP_COLUMN in row:
        raise InputError(
            "in a NeMo manifest text is the reference, and this one has no pred_text. Transcribe it first."
        )
    others = [name for name, value in row.items() if isinstance(value, str) and value.count(" ") > 2]
    if column == "text" and (rivals := set(others) - _OTHER_TEXT - {column, "reference", "ref"}):
        raise InputError(f"either text or {quoted(min(rivals))} could be the transcript. Name that one hypothesis.")
    value = row[column]
    if isinstance(value, list) and all(
        isinstance(part, Mapping) and isinstance(part.get("text"), str) for part in value
    ):
        return " ".join(part["text"].strip() for part in value)
    return value
