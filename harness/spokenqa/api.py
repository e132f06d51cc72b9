"""The public Python API."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spokenqa import benchmarks
from spokenqa.benchmarks.types import MEETING, Question
from spokenqa.comparing import Comparison
from spokenqa.errors import require, unknown
from spokenqa.files import PathLike
from spokenqa.predictions.file import read_predictions
from spokenqa.predictions.records import Source
from spokenqa.scoring import Result, evaluate
from spokenqa_metrics.answers import Answer, Offsets, span_text

if TYPE_CHECKING:
    import datasets

__all__ = ["Result", "compare", "human", "load_dataset", "metric_path", "questions", "score"]


def score(
    benchmark: PathLike,
    predictions: Source,
    split: str = "dev",
    *,
    protocol: str | None = None,
    representation: str | None = None,
    allow_missing: bool = False,
    ids: Collection[str] | None = None,
    align: bool = False,
    transcripts: Source | None = None,
    similarity: bool = False,
) -> Result:
    """Score a prediction file, a dict of `{question id: answer}` or a list of records.

    `benchmark` is a name or the path of a gold file. Bad input raises `InputError`.
    """
    read = read_predictions(predictions, benchmark, split, representation, ids=ids, transcripts=transcripts)
    return evaluate(read.align() if align else read, protocol, allow_missing, similarity)


def human(
    benchmark: PathLike,
    split: str = "dev",
    *,
    protocol: str | None = None,
    representation: str | None = None,
    ids: Collection[str] | None = None,
) -> Result:
    """Score each judge against the other judges."""
    gold = benchmarks.load(benchmark, split, representation)
    return Result(gold if ids is None else gold.subset(ids), None, gold.task.protocol(protocol))


def compare(results: Mapping[str, Result]) -> Comparison:
    """Paired differences and rank ranges for named results on the same questions."""
    return Comparison(results)


def questions(benchmark: PathLike, split: str = "dev", *, representation: str | None = None) -> list[dict[str, str]]:
    """The `id`, `question` and `context` of each question, without answers."""
    gold = benchmarks.load(benchmark, split, representation)
    return [question.asked() for question in gold.questions]


def load_dataset(benchmark: PathLike, split: str = "dev", *, representation: str | None = None) -> "datasets.Dataset":
    """A benchmark with its answers, one row for each question. Rows serve as `references` for `metric_path`."""
    require("evaluate", "datasets")
    import datasets

    gold = benchmarks.load(benchmark, split, representation)

    def spans(question: Question, answer: Answer) -> dict[str, Any]:
        starts = [span.start if isinstance(span, Offsets) else -1 for span in answer]
        return {"text": [span_text(question.context, span) for span in answer], "answer_start": starts}

    columns: dict[str, list[Any]] = {
        name: [getattr(q, name) for q in gold.questions] for name in ("id", "question", "context", "group")
    }
    if gold.task is MEETING:
        columns["judges"] = [[spans(q, answer) for answer in q.judges] for q in gold.questions]
    else:
        columns["answers"] = [spans(q, sum(q.judges, ())) for q in gold.questions]
    return datasets.Dataset.from_dict(columns)


def metric_path(name: str) -> str:
    """The local module to pass to `evaluate.load`: "meeqa" or "squad"."""
    if name not in ("meeqa", "squad"):
        raise unknown("metric", name, ("meeqa", "squad"))
    return os.fspath(Path(__file__).with_name("evaluate_modules") / f"{name}.py")
