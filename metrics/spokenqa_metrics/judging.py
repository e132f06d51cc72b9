"""How one answer is scored against several judges' answers, whatever the protocol."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from spokenqa_metrics.answers import Answer

Form = TypeVar("Form")
Marks = tuple[float, float]
"""Exact match and F1, each from 0 to 1."""


def is_answerable(judges: Sequence[Answer]) -> bool:
    """A question is NoAns when more than half of its judges found no answer."""
    return bool(judges) and 2 * judges.count(()) <= len(judges)


def leave_one_out(scores: Sequence[float]) -> float:
    """The mean, over each judge left out, of the best score against the others."""
    if len(scores) == 1:
        return scores[0]
    # The best score stands unless its own judge is the one left out.
    ranked = sorted(scores)
    return (ranked[-1] * (len(scores) - 1) + ranked[-2]) / len(scores)


def overlap_f1(shared: int, size_a: int, size_b: int) -> float:
    return 2 * shared / (size_a + size_b) if size_a or size_b else 1.0


class Scorer(ABC, Generic[Form]):
    """Scores answers to one question. A protocol says what form answers take and how two of them compare."""

    combine = staticmethod(leave_one_out)
    lone_judge_counts_in_parts: ClassVar[bool] = False
    """Whether a question with no human score counts as 0 in the human HasAns and NoAns figures."""

    def __init__(self, context: str, judges: Sequence[Answer]) -> None:
        self.context = context
        forms = {answer: self.form(answer) for answer in set(judges)}
        self.judges = [forms[answer] for answer in judges]

    @abstractmethod
    def form(self, answer: Answer) -> Form: ...

    @abstractmethod
    def compare(self, a: Form, b: Form) -> Marks: ...

    def unplaced(self, form: Form) -> bool:
        """Whether the answer quotes text that the protocol looked for and did not find."""
        return False

    def score(self, form: Form) -> Marks:
        exact, f1 = zip(*[self.compare(form, judge) for judge in self.judges], strict=True)
        return self.combine(exact), self.combine(f1)

    def human(self) -> Marks | None:
        """Each judge against the others. One judge alone has no score."""
        count = len(self.judges)
        if count < 2:
            return None
        exact, f1 = [0.0] * count, [0.0] * count
        for i in range(count):
            for j in range(i):
                same, overlap = self.compare(self.judges[i], self.judges[j])
                for k in (i, j):
                    exact[k], f1[k] = max(exact[k], same), max(f1[k], overlap)
        return sum(exact) / count, sum(f1) / count
