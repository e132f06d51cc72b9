"""All that a system gets for one question."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Samples = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Recordings:
    """A clip for each of some questions. No audio is read until it is needed."""

    checksum: str
    """What tells this set of clips from another."""
    identities: Mapping[str, str]
    """What tells each question's clip from any other, by the question's id."""
    read: Callable[[Sequence[str]], Iterator[tuple[str, Path | bytes]]]
    """Yields the audio files of these questions, in any order."""


class SoundChange(Protocol):
    """Something that is done to a clip before it is heard."""

    def options(self) -> dict[str, Any]: ...

    def change(self, samples: "Samples", seed: str) -> "Samples": ...


@dataclass(frozen=True)
class Clip:
    """A question's audio, described and not yet computed: a recording, and the changes to make to it in order."""

    recordings: Recordings
    changes: tuple[SoundChange, ...] = ()


@dataclass(slots=True)
class Item:
    """A question as a system gets it. It holds no gold answer, and nothing that the condition leaves out."""

    id: str
    question: str
    """Its text, which is empty where the question is a clip."""
    context: str
    clip: Clip | None = None
    choices: tuple[str, ...] = ()
    """The options that come as text beside the question, from A onwards. Those that it lists itself are not here."""

    @property
    def digest(self) -> str:
        """A checksum that is equal for two items exactly when a system could not tell them apart.

        It is stored, so it must not change.
        """
        parts = [self.id, self.question, self.context, *self.choices]
        if self.clip:
            parts.append(self.clip.recordings.identities[self.id])
            parts += [repr(sorted(change.options().items())) for change in self.clip.changes]
        with_lengths = "".join([f"{len(part)}:{part}" for part in parts])
        return hashlib.sha256(with_lengths.encode()).hexdigest()[:16]

    def texts(self) -> dict[str, Any]:
        """The item as a user's function or an exported file has it."""
        texts: dict[str, Any] = {"id": self.id, "question": self.question, "context": self.context}
        if self.choices:
            texts["choices"] = list(self.choices)
        return texts


class ItemForm(NamedTuple):
    """Which parts the items of a run have. A system is told this much before it gets any."""

    has_clip: bool = False
    has_context: bool = True
