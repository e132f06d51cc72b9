"""Three systems with no model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from spokenqa.benchmarks.types import MEETING, Gold, Question
from spokenqa.errors import InputError
from spokenqa.predictions.file import Predictions
from spokenqa.predictions.values import plain_answer
from spokenqa.run_record import RunRecord
from spokenqa.systems.request import Request
from spokenqa_metrics.answers import Answer, Offsets
from spokenqa_metrics.words import MARKER


def first_utterance(context: str) -> Answer:
    marker = MARKER.search(context, 1)
    return (Offsets(0, len(context[: marker.start() if marker else None].rstrip())),)


def next_speaker(context: str) -> Answer:
    """No answer if the asker keeps talking."""
    return first_utterance(context) if MARKER.match(context) else ()


BASELINES: dict[str, Callable[[str], Answer]] = {
    "first-utterance": first_utterance,
    "next-speaker": next_speaker,
    "no-answer": lambda context: (),
}


def _rule(name: str, gold: Gold) -> Callable[[str], Answer]:
    if name != "no-answer" and gold.task is not MEETING:
        raise InputError(f"{name} needs speaker turns, and {gold} has none. Its only baseline is no-answer.")
    return BASELINES[name]


def baseline_predictions(name: str, gold: Gold) -> Predictions:
    rule = _rule(name, gold)
    return Predictions(gold, {q.id: rule(q.context) for q in gold.questions}, gold.benchmark.input, name)


class Baseline:
    def __init__(self, name: str, gold: Gold) -> None:
        self.rule = _rule(name, gold)
        self.record = RunRecord(1, name, "baseline")

    def work(self, items: Sequence[Question]) -> Iterator[Mapping[str, Any]]:
        yield {question.id: plain_answer(self.rule(question.context)) for question in items}


def open_baseline(request: Request, gold: Gold) -> Baseline | None:
    if request.system not in BASELINES:
        return None
    request.settings.only("a baseline")
    return Baseline(request.system, gold)
