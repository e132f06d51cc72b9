"""Questions with their answers, from any table: SQuAD's articles, the Hub's rows, MeeQA's rows or a plain sheet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from spokenqa.common.errors import InputError, blaming, first_few, quoted, unknown
from spokenqa.common.files import MB
from spokenqa.inputs.layouts import Row
from spokenqa.inputs.tables import FileOrData, Wanted, read_table
from spokenqa.inputs.values import CellText, clean_text, column_name, unprinted
from spokenqa.tasks.meeting import MEETING
from spokenqa.tasks.passage import PASSAGE
from spokenqa.tasks.question import GoldAnswer, Question, gold_span
from spokenqa.tasks.task import Task
from spokenqa_metrics.words import MARKER

MAX_GOLD = 500 * MB
TASKS = {task.name: task for task in (PASSAGE, MEETING)}

_WANTED = Wanted("gold", ("question",), wrappers=("data",), limit=MAX_GOLD)
_ANSWER_COLUMN = re.compile(r"(?:gold_)?answers?(?:_text)?(?:_?\d+)?|gold")

Texts = list[tuple[str, int]]
"""Each with where it starts in the context, or -1."""


@dataclass(frozen=True)
class Columns:
    """What a card says of its files' columns."""

    group: str | None = None
    slices: Sequence[str] = ()


def read_gold(
    source: FileOrData, task: Task | None = None, columns: Columns = Columns()
) -> tuple[list[Question], Task]:
    """Without `task`, the file's own evidence decides."""
    table = read_table(source, _WANTED)
    with blaming(table.name):
        if not (rows := table.rows):
            raise InputError("it holds no questions. Wanted: rows of id, question, context and answer.")
        for row in rows:
            _tidy(row)
        if "answer" in rows[0] and not any(text.strip() for row in rows for text, _ in row["texts"][0]):
            raise InputError("its answer column is empty.")
        if named := not task and table.header.get("task"):
            task = TASKS.get(str(named))
        task = task or _task_of(rows)
        by_judge = task.questions.per_judge_ids and "judges" not in rows[0] and _named_by_judge(rows)
        by_question: dict[str, list[Row]] = {}
        for row in rows:
            by_question.setdefault(row["id"].rpartition("_")[0] if by_judge else row["id"], []).append(row)
        return [_question(key, same, task, columns) for key, same in by_question.items()], task


def _tidy(row: Row) -> None:
    """Afterwards a row has `question` and `context` as text, and `texts`: one list for each judge that it holds."""
    with blaming(f"row {quoted(row['id'])}"):
        if not isinstance(row.get("question"), str):
            raise InputError(f"it has no question. It has: {first_few(row, 8)}.")
        context = row.get("context", row.get("passage", row.get("paragraph")))
        row["question"], row["context"] = clean_text(row["question"]), "" if context is None else _text(context)
        if "judges" in row:
            judges = unprinted(row["judges"])
            row["texts"] = [
                _texts(judge, row["context"]) for judge in (judges if isinstance(judges, list) else [judges])
            ]
            return
        names = ["answers"] if "answers" in row else [name for name in row if _ANSWER_COLUMN.fullmatch(name)]
        if not names:
            raise InputError(f"it has no answers, answer or judges. It has: {first_few(row, 8)}.")
        texts = [text for name in names for text in _texts(row[name], row["context"], row.get("answer_start"))]
        row["texts"] = [[] if _is_true(row.get("is_impossible")) else texts]
        row["blank"] = texts == [("", -1)]


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"{quoted(value)} is not text.")
    return clean_text(str(value))


def _is_true(value: Any) -> bool:
    return str(value).strip().lower() in ("true", "1", "yes")


def _texts(value: Any, context: str, start: Any = None) -> Texts:
    value, start = unprinted(value, context), unprinted(start)
    if isinstance(value, CellText) and "answer_start" in value:
        raise InputError(f"cannot read the answers {quoted(value)}. Save the file as JSON or Parquet.")
    if isinstance(value, Mapping):
        if "text" not in value:
            raise InputError(f"{quoted(value)} has no text.")
        return _texts(value["text"], context, value.get("answer_start"))
    if isinstance(value, list):
        starts = start if isinstance(start, list) and len(start) == len(value) else [None] * len(value)
        return [text for part, at in zip(value, starts, strict=True) for text in _texts(part, context, at)]
    at = str(start).removesuffix(".0")
    return [] if value is None else [(_text(value), int(at) if at.isdecimal() and len(at) < 12 else -1)]


def _named_by_judge(rows: list[Row]) -> bool:
    """Whether the ids can be <question>_<judge>."""
    asked = {(row["id"].rpartition("_")[0], row["question"], row["context"]) for row in rows}
    prefixes = {prefix for prefix, _, _ in asked}
    return "" not in prefixes and len(prefixes) == len(asked)


def _task_of(rows: list[Row]) -> Task:
    """MeeQA's rows list the parts of one answer. The Hub's SQuAD rows have the same fields, and list alternatives."""
    if any(
        "judges" in row or "isquestionyesno" in row or MARKER.search(row["context"] + row["question"]) for row in rows
    ):
        return MEETING
    if not isinstance(unprinted(rows[0].get("answers")), Mapping) or not _named_by_judge(rows):
        return PASSAGE
    by_judge = len({row["id"].rpartition("_")[0] for row in rows}) < len(rows) or any(row["blank"] for row in rows)
    if by_judge == any(_overlap(row["texts"][0]) for row in rows):
        raise InputError(
            "it could be in either of two formats. If a row's texts are alternative answers, as in SQuAD, add "
            '"task": "passage" beside "data". If they are the parts of one answer, as in MeeQA, add "task": "meeting". '
            "A benchmark card can say the same of any file."
        )
    return MEETING if by_judge else PASSAGE


def _overlap(texts: Texts) -> bool:
    spans = sorted((start, start + len(text)) for text, start in texts if start >= 0)
    return any(end > later for (_, end), (later, _) in pairwise(spans))


def _question(key: str, rows: list[Row], task: Task, columns: Columns) -> Question:
    """Several rows of one question each add their answers."""
    first, context = rows[0], rows[0]["context"]
    for row in rows[1:]:
        if (row["question"], row["context"]) != (first["question"], context) or (row["id"], row["texts"]) == (
            first["id"],
            first["texts"],
        ):
            raise InputError(f"it holds the question id {quoted(key)} twice.")
    answers = [
        [gold_span(context, *text) for text in texts if text[0].strip()] for row in rows for texts in row["texts"]
    ]
    judges: tuple[GoldAnswer, ...] = tuple(
        map(tuple, answers) if task.answers.multi_span else ((span,) for spans in answers for span in spans)
    )
    labels = task.questions.labels(key, rows, judges)
    group = task.questions.group(key, first)
    if columns.group:
        group = _value(first, columns.group)
    labels |= {name: _value(first, name) or "not given" for name in columns.slices}
    return Question(key, first["question"], context, group=group, judges=judges, labels=labels)


def _value(row: Row, column: str) -> str:
    if column_name(column) not in row:
        raise unknown("column", column, [name for name in row if name not in ("texts", "blank")])
    value = row[column_name(column)]
    return "" if value is None else " ".join(str(value).split())


def check_ids(questions: Sequence[Question], source: object) -> None:
    if len({question.id for question in questions}) < len(questions):
        raise InputError(f"{source} holds a question id twice.")
