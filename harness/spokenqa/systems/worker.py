"""What every system and recogniser offers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from spokenqa.systems.record import RunRecord
from spokenqa.tasks.question import Question

Item = TypeVar("Item", contravariant=True)


class Worker(Protocol[Item]):
    record: RunRecord
    """Describes the worker. Results are reused only while `record.identity()` stays the same."""

    def work(self, items: Sequence[Item]) -> Iterator[Mapping[str, Any]]:
        """Yield `{id: JSON value or Failure}` a batch at a time. Each batch is saved as it arrives."""


System = Worker[Question]
"""Yields, for each question id, an answer as a prediction file would hold it."""
