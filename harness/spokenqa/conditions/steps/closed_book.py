"""Withhold the passage."""

from dataclasses import dataclass, replace

from spokenqa.conditions.item import Item
from spokenqa.conditions.step import Stage, Step, option


@dataclass(frozen=True)
class ClosedBook(Step):
    stage = Stage.CONTEXT

    closed_book: bool = option("The system is not given the passage.", default=True)

    def apply(self, item: Item) -> Item:
        return replace(item, context="")

    def signature(self) -> dict[str, str]:
        return {"book": "closed"}

    def label(self) -> str:
        return "closed book"


STEP = ClosedBook
