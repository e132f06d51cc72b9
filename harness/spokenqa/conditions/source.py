"""Where a condition's questions come from: typed text, a released transcript, or some clips."""

from dataclasses import dataclass, field, replace
from typing import Literal

from spokenqa.common.errors import InputError
from spokenqa.conditions.item import Recordings

AUDIO = "audio"
RELEASED_CLIPS = "released"
"""Stands for the checksum of a benchmark's own clips where they are pinned, or not at hand."""
MADE_CLIPS = "made"
"""Stands for the checksum of clips that a voice speaks, since the voice's name tells them apart."""


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    """The `input` of files, signatures and the site."""
    spoken: Literal["question", "context"] | None = None
    """The part that has a spoken form, whichever form the system got."""
    speaker: str | None = None
    """Who or what spoke it, such as "human", or the name of a card's condition."""
    clips: str | None = None
    """For audio, the checksum of the clips. None if nobody said which they were."""
    other_clips: bool = False
    """Whether those are not the clips that the benchmark has."""
    made: bool = False
    """Whether a voice speaks the typed questions, in place of any recordings."""
    recordings: Recordings | None = field(default=None, compare=False)
    """The clips themselves, while a system is being run on them."""

    @property
    def is_audio(self) -> bool:
        return self.name == AUDIO

    @property
    def is_released_transcript(self) -> bool:
        return self.name.endswith("-transcripts")

    def as_made_speech(self) -> "Source":
        """These questions as a voice speaks them."""
        if self.spoken != "question":
            raise InputError(
                "--voice speaks questions, and in this benchmark it is not they that are spoken. Leave it out."
            )
        return replace(self, name=AUDIO, clips=MADE_CLIPS, other_clips=False, made=True)

    def signature(self) -> dict[str, str]:
        """The signature's fields for this source. Clips count by checksum, since other audio gives other scores."""
        fields = {"input": self.name}
        if self.clips and self.clips != RELEASED_CLIPS and not self.made:
            fields["clips"] = self.clips[:8]
        return fields

    def label(self) -> str:
        """How reports and comparisons name this source."""
        if self.is_audio and self.speaker:
            return f"{self.speaker} {AUDIO}"
        return self.name

    def title(self) -> str:
        """How the site heads this source's column."""
        if self.is_audio:
            return f"Own use of {self.speaker or 'the'} {AUDIO}"
        if self.is_released_transcript and self.speaker:
            return f"{self.speaker} speech".capitalize()
        return self.name.replace("-", " ").capitalize()


TYPED = Source(name="typed", spoken="question")
OWN_TEXT = Source(name="own")
"""The text of a user's gold file."""
HUMAN_TRANSCRIPTS = Source(name="human-transcripts", spoken="question", speaker="human")
MACHINE_TRANSCRIPTS = Source(name="machine-transcripts", spoken="question", speaker="machine")
MEETING_TRANSCRIPT = Source(name="transcript")
