"""Gold files: SQuAD's articles of paragraphs, the Hub's row for each question, and MeeQA's row for each judge."""

import codecs
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, repeat
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from spokenqa.common.errors import InputError, quoted
from spokenqa.common.files import MB, read_bytes
from spokenqa.tasks.meeting import MEETING
from spokenqa.tasks.passage import PASSAGE, passage_question
from spokenqa.tasks.question import Question, gold_answer
from spokenqa.tasks.task import Task
from spokenqa_metrics.words import MARKER

MAX_GOLD = 500 * MB

T = TypeVar("T")

# A MeeQA question id is its meeting's name and then a number.
_MEETING = re.compile(
    r"(?P<board>.*\.pdf)|(?P<FOMC>FOMC-Transcript-\d{8})|(?P<ICSI>B[a-z]{2}\d{3})"
    r"|(?P<AMI>(?:ES|IS|TS|IB|EN|IN)\d{4}[a-z]?)"
)


class _File(msgspec.Struct, Generic[T]):
    data: list[T]
    task: object = None


class _Parts(msgspec.Struct, gc=False):
    text: list[str]
    answer_start: list[int]


class _Row(msgspec.Struct, gc=False):
    id: str
    question: str
    context: str
    answers: _Parts
    title: str = ""
    is_impossible: bool = False
    yes_no: bool | None = msgspec.field(default=None, name="isQuestionYesNo")
    self_contained: bool | None = msgspec.field(default=None, name="isQuestionSelfContained")
    comprehensible: bool | None = msgspec.field(default=None, name="isQuestionComprehensible")
    relevant: bool | None = msgspec.field(default=None, name="isQuestionRelavent")


class _Answer(msgspec.Struct, gc=False):
    text: str
    answer_start: int = -1


class _Qa(msgspec.Struct, gc=False):
    id: str | int
    question: str
    answers: list[_Answer]
    is_impossible: bool = False


class _Paragraph(msgspec.Struct, gc=False):
    context: str
    qas: list[_Qa]


class _Article(msgspec.Struct, gc=False):
    paragraphs: list[_Paragraph]


class _Probe(msgspec.Struct, gc=False):
    paragraphs: list[msgspec.Raw] | None = None


def read_gold(path: Path) -> tuple[list[Question], Task]:
    """Read a JSON file, or a zip that holds one. Its shape decides the task."""
    data = memoryview(_unzip(path) if path.suffix.lower() == ".zip" else read_bytes(path, MAX_GOLD))
    if bytes(data[:3]) == codecs.BOM_UTF8:
        data = data[3:]
    probe = _decode(data, _Probe, path)
    if any(item.paragraphs is not None for item in probe.data):
        questions, task = list(_passage_questions(_decode(data, _Article, path).data)), PASSAGE
    else:
        rows = _decode(data, _Row, path).data
        if probe.task == MEETING.name or (probe.task != PASSAGE.name and _has_a_row_per_judge(rows, path)):
            questions, task = _merge_judges(rows, path), MEETING
        else:
            questions, task = list(map(_passage_row, rows)), PASSAGE
    check_ids(questions, path)
    return questions, task


def _passage_questions(articles: list[_Article]) -> Iterator[Question]:
    for paragraph in (paragraph for article in articles for paragraph in article.paragraphs):
        for qa in paragraph.qas:
            answers = [(answer.text, answer.answer_start) for answer in qa.answers if not qa.is_impossible]
            yield passage_question(str(qa.id), qa.question, paragraph.context, answers)


def _passage_row(row: _Row) -> Question:
    starts = chain(row.answers.answer_start, repeat(-1))
    answers = [] if row.is_impossible else zip(row.answers.text, starts, strict=False)
    return passage_question(row.id, row.question, row.context, answers)


def _has_a_row_per_judge(rows: list[_Row], path: Path) -> bool:
    """MeeQA's rows list the parts of one answer. The Hub's SQuAD rows have the same fields, and list alternatives."""
    if any(row.yes_no is not None or MARKER.search(row.context) or MARKER.search(row.question) for row in rows):
        return True
    asked = {(row.id.rpartition("_")[0], row.question, row.context) for row in rows}
    prefixes = {prefix for prefix, _, _ in asked}
    if "" in prefixes or len(prefixes) < len(asked):  # The ids are not <question>_<judge>.
        return False
    by_judge = len(asked) < len(rows) or any(row.answers.text == [""] for row in rows)
    if by_judge == any(_overlap(row.answers) for row in rows) and rows:
        raise InputError(
            f"{path} could be in either of two formats. If a row's texts are alternative answers, as in SQuAD, add "
            '"task": "passage" beside "data". If they are the parts of one answer, as in MeeQA, add "task": "meeting".'
        )
    return by_judge


def _overlap(parts: _Parts) -> bool:
    spans = sorted(zip(parts.answer_start, parts.text, strict=False))
    return any(start >= 0 and start + len(text) > later for (start, text), (later, _) in pairwise(spans))


def check_ids(questions: Sequence[Question], source: object) -> None:
    if not questions:
        raise InputError(f"{source} holds no questions.")
    seen = set()
    for question in questions:
        if question.id in seen:
            raise InputError(f"{source} holds the question id {quoted(question.id)} twice.")
        seen.add(question.id)


def _unzip(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            files = [i for i in archive.infolist() if not i.is_dir() and not i.filename.startswith("__MACOSX")]
            if len(files) != 1:
                raise InputError(f"{path} holds {len(files)} files. It should hold one JSON file.")
            if files[0].file_size > MAX_GOLD:
                raise InputError(f"{path} unpacks to over the limit of {MAX_GOLD // MB} MB.")
            with archive.open(files[0]) as file:
                return file.read(files[0].file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot unzip {path}: {error}. Replace it or, if it is in the cache, delete it.") from None


def _decode(data: memoryview, item: type[T], path: Path) -> _File[T]:
    shape: Any = _File
    try:
        file: _File[T] = msgspec.json.decode(data, type=shape[item])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not a UTF-8 JSON gold file in SQuAD or MeeQA format: {error}.") from None
    return file


def _merge_judges(rows: list[_Row], path: Path) -> list[Question]:
    by_question: dict[str, list[_Row]] = {}
    for row in rows:
        by_question.setdefault(row.id.rpartition("_")[0] or row.id, []).append(row)
    return [_meeting_question(key, judged, path) for key, judged in by_question.items()]


def _meeting_question(key: str, rows: list[_Row], path: Path) -> Question:
    first = rows[0]
    judges = []
    for row in rows:
        if row.context != first.context or row.question != first.question:
            raise InputError(
                f"{path}: rows {quoted(first.id)} and {quoted(row.id)} differ in question or context. "
                "A row's id must be <question id>_<judge id>."
            )
        if len(row.answers.text) != len(row.answers.answer_start):
            raise InputError(f"{path}: row {quoted(row.id)} needs one answer_start for each text.")
        judges.append(() if row.is_impossible else gold_answer(row.context, row.answers.text, row.answers.answer_start))
    meeting = _MEETING.match(key)
    found = [answer for answer in judges if answer]
    labels = {
        "corpus": (meeting and meeting.lastgroup) or "other",
        "yes_no": _majority([row.yes_no for row in rows]),
        "self_contained": _majority([row.self_contained for row in rows]),
        "comprehensible": _majority([row.comprehensible for row in rows]),
        "relevant": _majority([row.relevant for row in rows]),
        "multi_span": _majority([len(answer) > 1 for answer in found] or [False]),
        "judges_agree": "yes" if len(found) in (0, len(rows)) else "no",
    }
    group = first.title or (meeting[0] if meeting else "")
    return Question(key, first.question, first.context, group=group, judges=tuple(judges), labels=labels)


def _majority(votes: Sequence[bool | None]) -> str:
    yes, no = votes.count(True), votes.count(False)
    return "yes" if yes > no else "no" if no > yes else "disputed" if yes else "unlabelled"
