"""What every step of a condition offers. The steps themselves are in `steps/`, one to a file."""

from dataclasses import MISSING, dataclass, field, fields, replace
from enum import IntEnum, auto
from typing import TYPE_CHECKING, Any, ClassVar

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


def option(help: str, *, metavar: str | None = None, default: Any = MISSING) -> Any:
    """Declare a step's field that users set. Its name is a flag, a keyword of the API and a field of a card."""
    return field(default=default, metadata={"help": help, "metavar": metavar})


@dataclass(frozen=True)
class Step:
    """One thing that is done to every item."""

    stage: ClassVar[Stage]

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
