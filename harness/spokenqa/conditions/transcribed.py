"""The step in which a recogniser turns the clip into text. No option makes it: it comes with its transcripts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from spokenqa.conditions.item import Item
from spokenqa.conditions.step import Stage, Step


@dataclass(frozen=True)
class Transcribed(Step):
    """Puts each question's transcript in place of its clip.

    The recogniser is part of the system that is scored, so this step adds nothing to signatures and labels.
    """

    stage = Stage.RECOGNISER

    transcripts: Mapping[str, str]

    def apply(self, item: Item) -> Item:
        return replace(item, question=self.transcripts[item.id], clip=None)

    def signature(self) -> dict[str, str]:
        return {}

    def label(self) -> str:
        return ""
