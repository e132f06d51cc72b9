"""Questions as training examples: their windows, and each judge's target in each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from spokenqa.systems.span.windows import Window, Windower
from spokenqa.tasks.question import Question
from spokenqa.tasks.task import Task
from spokenqa.training.loss import NO_SPAN, Targets
from spokenqa_metrics.answers import Offsets, locate

Row = tuple[int, int, int]
"""Start token, end token and whether there is an answer."""


class Examples:
    """Turns questions into batches. Windows are cut when a batch needs them, so memory holds only the text."""

    def __init__(self, windower: Windower, task: Task) -> None:
        self.windower, self.task = windower, task

    def encode(self, question: Question) -> "Encoded":
        windows = self.windower.cut(question.item())
        rows: list[list[Row]] = [[] for _ in windows]
        beyond = 0
        for answer in self.task.spans.targets(question):
            # An answer with several spans trains on its first.
            span = locate(question.context, answer)[0] if answer else None
            found = [window.tokens(span) if isinstance(span, Offsets) else None for window in windows]
            lost = span is not None and not any(found)
            if lost:
                beyond += 1
            for window, tokens, targets in zip(windows, found, rows, strict=True):
                if lost:
                    targets.append((NO_SPAN, NO_SPAN, 1))
                elif tokens:
                    targets.append((*tokens, 1))
                else:
                    targets.append((window.null, window.null, 0))
        return Encoded(windows, rows, beyond)

    def collate(self, questions: Sequence[Question]) -> dict[str, Any]:
        encoded = [self.encode(question) for question in questions]
        windows = [window for item in encoded for window in item.windows]
        rows_by_window = [targets for item in encoded for targets in item.rows]
        rows = [(i, *row) for i, targets in enumerate(rows_by_window) for row in targets]
        inputs = {name: torch.from_numpy(array) for name, array in self.windower.batch(windows).items()}
        return {**inputs, "targets": torch.tensor(rows).T.contiguous()}


class Encoded(NamedTuple):
    """A question's windows, and each judge's target in each."""

    windows: list[Window]
    rows: list[list[Row]]
    beyond: int
    """How many judges' answers no window holds."""


def unpack(batch: dict[str, Any]) -> tuple[dict[str, Any], Targets]:
    return {name: value for name, value in batch.items() if name != "targets"}, Targets(*batch["targets"])
