"""What every step of a condition offers. The steps themselves are in `steps/`, one to a file."""

from dataclasses import MISSING, dataclass, field, fields, replace
from enum import IntEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from spokenqa.conditions.item import Item

if TYPE_CHECKING:
    from spokenqa.conditions.item import Samples


class Stage(IntEnum):
    """Where a step comes on a question's way to the system. Steps apply in this order, which is that of a call."""

    VOICE = auto()
    ROOM = auto()
    NOISE = auto()
    LINE = auto()
    RECOGNISER = auto()
    CONTEXT = auto()


UNREAD = "unknown"
"""Stands for the checksum of a step's files until they are read. A card's files may never be at hand."""

CHECKSUM = rf"(?:[0-9a-f]{{8}}|{UNREAD})"
"""The pattern of what a stored step has in place of a path."""


def option(help: str, *, metavar: str | None = None, default: Any = MISSING) -> Any:
    """Declare a step's field that users set. Its name is a flag, a keyword of the API and a field of a card."""
    return field(default=default, metadata={"help": help, "metavar": metavar})


@dataclass(frozen=True)
class Step:
    """One thing that is done to every item. Its options hold what files store, and it checks them when it is made."""

    stage: ClassVar[Stage]

    @classmethod
    def asked_for(cls, values: dict[str, Any], folder: Path) -> Self:
        """The step for a user's options, whose paths start from `folder`. No file is read yet."""
        return cls(**values)

    def identified(self) -> Self:
        """This step with the checksum of the files that the user named. It is an error if they are not there."""
        return self

    def apply(self, item: Item) -> Item:
        raise NotImplementedError

    def signature(self) -> dict[str, str]:
        """The fields that this step adds to a score's signature."""
        raise NotImplementedError

    def label(self) -> str:
        """How tables and reports name this step."""
        raise NotImplementedError

    def options(self) -> dict[str, Any]:
        """The options that make this step, as files store them."""
        values = {own.name: getattr(self, own.name) for own in fields(self) if own.metadata}
        return {name: value for name, value in values.items() if value is not None}


@dataclass(frozen=True)
class AudioStep(Step):
    """A step that changes the sound of a question. Asking for one means that the question is heard."""

    def change(self, samples: "Samples", seed: str) -> "Samples":
        """The changed samples, at `sound.RATE` as these are. Any randomness must come from `seed`."""
        raise NotImplementedError

    def apply(self, item: Item) -> Item:
        if item.clip is None:  # The clip was transcribed by an earlier command.
            return item
        return replace(item, clip=replace(item.clip, changes=(*item.clip.changes, self)))
