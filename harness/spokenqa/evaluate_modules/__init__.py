"""Local modules for `evaluate.load`, and the scoring that they share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from spokenqa.benchmarks.own import own_benchmark
from spokenqa.inputs.gold_files import check_ids
from spokenqa.predictions.reading import read_predictions
from spokenqa.results.result import score_predictions
from spokenqa.tasks.meeting import MEETING
from spokenqa.tasks.passage import PASSAGE, passage_question
from spokenqa.tasks.question import Question, gold_answer

Rows = Sequence[Mapping[str, Any]]


def project(rows: Iterable[Mapping[str, Any]], keys: Sequence[str]) -> Rows:
    """`evaluate` takes exactly the declared fields. Data set rows have more, and SQuAD's usual references fewer."""
    return [{key: _field(row.get(key), key) for key in keys} for row in rows]


def _field(value: Any, key: str) -> Any:
    if key != "answers":
        return "" if value is None else value
    texts = value["text"] if isinstance(value, Mapping) else [answer["text"] for answer in value]
    return {"text": texts, "answer_start": [-1] * len(texts)}


def score_rows(predictions: Rows, references: Rows, protocol: str | None) -> dict[str, Any]:
    questions = [_question(row) for row in references]
    check_ids(questions, "the references")
    task = MEETING if "judges" in references[0] else PASSAGE
    benchmark = replace(own_benchmark("references", questions, task), official_arithmetic=True)
    result = score_predictions(read_predictions(predictions, benchmark), protocol)
    figures = {
        key: value for key, value in result.scores.squad_keys().items() if "correct" not in key
    }  # It needs questions.
    return {**figures, "unplaced": result.unplaced}


def _question(row: Mapping[str, Any]) -> Question:
    context = row["context"]
    if "judges" in row:
        judges = tuple(gold_answer(context, judge["text"], judge["answer_start"]) for judge in row["judges"])
        return Question(row["id"], "", context, group=row["group"], judges=judges)
    question = passage_question(row["id"], "", context, [(text, -1) for text in row["answers"]["text"]])
    if not context:
        question.group = ""
    return question
