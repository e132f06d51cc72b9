"""What a system was given. The items, the signature, the label in a table and the track all come from this value."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from spokenqa.common.errors import InputError
from spokenqa.common.files import fingerprint
from spokenqa.conditions.item import Clip, Item, ItemForm
from spokenqa.conditions.source import Source
from spokenqa.conditions.step import Stage, Step
from spokenqa.conditions.steps.closed_book import ClosedBook
from spokenqa.conditions.steps.voice import Voice
from spokenqa.conditions.transcribed import Transcribed


@dataclass(frozen=True)
class Condition:
    """A source of questions, and the steps that they go through in order."""

    source: Source
    steps: tuple[Step, ...] = ()

    def with_steps(self, *steps: Step) -> "Condition":
        """This condition with more steps. Each takes its place in the order, and replaces any of its own kind."""
        by_kind = {type(step): step for step in self.steps}
        for step in steps:
            with suppress(InputError):  # Scoring must work without the files that a card names.
                step = step.identified()
            by_kind[type(step)] = step
        source = self.source
        if Voice in by_kind:
            source = source.as_made_speech()
        return Condition(source, tuple(sorted(by_kind.values(), key=lambda step: step.stage)))

    def without(self, kind: type[Step]) -> "Condition":
        return replace(self, steps=tuple(step for step in self.steps if not isinstance(step, kind)))

    @property
    def until_heard(self) -> "Condition":
        """The part of this condition that makes the sound. It is all that a recogniser is given."""
        return replace(self, steps=tuple(step for step in self.steps if step.stage < Stage.RECOGNISER))

    @property
    def transcripts(self) -> Mapping[str, str] | None:
        """What the system's own recogniser made of the audio, by question id."""
        return next((step.transcripts for step in self.steps if isinstance(step, Transcribed)), None)

    @property
    def voice(self) -> Voice | None:
        return next((step for step in self.steps if isinstance(step, Voice)), None)

    @property
    def closed_book(self) -> bool:
        return ClosedBook() in self.steps

    @property
    def form(self) -> ItemForm:
        return ItemForm(has_clip=self.source.is_audio and self.transcripts is None, has_context=not self.closed_book)

    def item(self, written: Item) -> Item:
        """What a system gets of a question, from the question as its benchmark has it."""
        item = written
        if self.source.recordings:
            item = replace(item, question="", clip=Clip(self.source.recordings))
        for step in self.steps:
            item = step.apply(item)
        return item

    def options(self) -> dict[str, Any]:
        """The options that make the steps, as files store them."""
        return {name: value for step in self.steps for name, value in step.options().items()}

    def signature(self) -> dict[str, str]:
        """The signature's fields for this condition. Transcripts of unknown audio stand for it by their checksum."""
        fields = self.source.signature()
        if self.transcripts and not self.source.clips:
            fields["heard"] = fingerprint(dict(self.transcripts))[:8]
        for step in self.steps:
            fields |= step.signature()
        return fields

    def _details(self) -> list[str]:
        details = [step.label() for step in self.steps if step.label()]
        if self.source.other_clips:
            details.insert(0, f"clips {self.source.signature()['clips']}")
        return details

    def __str__(self) -> str:
        if self.voice:
            return ", ".join(self._details())
        return ", ".join([self.source.label(), *self._details()])

    @property
    def title(self) -> str:
        """The heading of this condition's column on the site. A closed book has a table of its own."""
        if self.voice:
            return f"Spoken by {self.until_heard}"
        return ", ".join([self.source.title(), *self.until_heard._details()])

    @property
    def track(self) -> "Condition":
        """What results must share to be ranked together: all but their own recognisers' transcripts."""
        return self.without(Transcribed)

    @property
    def variant(self) -> str:
        """What sets this track's sound apart from its source's, fit for a link or a file's name. It may be empty."""
        return re.sub(r"[^a-z0-9.+-]+", "-", " ".join(self.until_heard._details()).lower())
