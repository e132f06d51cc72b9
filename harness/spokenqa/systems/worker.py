"""What every system and recogniser offers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from spokenqa.systems.record import RunRecord
from spokenqa.tasks.question import Question

Item = TypeVar("Item", contravariant=True)


class Failure(NamedTuple):
    """An item with no result. It is tried again when the run is repeated."""

    reason: str
    detail: str = ""
    passing: bool = True
    """Whether the same try could succeed later."""

    def __str__(self) -> str:
        return f"{self.reason}. {self.detail}" if self.detail else self.reason


class Worker(Protocol[Item]):
    record: RunRecord
    """Describes the worker. Results are reused only while `record.identity()` stays the same."""

    def work(self, items: Sequence[Item]) -> Iterator[Mapping[str, Any]]:
        """Yield `{id: JSON value or Failure}` a batch at a time. Each batch is saved as it arrives."""


System = Worker[Question]
"""Yields, for each question id, an answer as a prediction file would hold it."""
