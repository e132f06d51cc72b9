"""What a system was given. This one value decides its signature, its track on the board and its slices."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from spokenqa.common.files import fingerprint

AUDIO = "audio"
RELEASED_CLIPS = "released"


@dataclass(frozen=True, kw_only=True)
class Input:
    name: str
    """As files, signatures and the site have it."""
    spoken: Literal["question", "context"] | None = None
    """The part that has a spoken form, whichever form the system got."""
    speaker: str | None = None
    """Who spoke it, where the benchmark has recordings, such as "human" or "machine"."""
    transcripts: Mapping[str, str] | None = None
    """What a system that heard the audio made of it, by question id."""
    clips: str | None = None
    """Which audio that was: RELEASED_CLIPS, or the checksum of a user's own. None if nobody said."""
    noise: float | None = None
    """The signal-to-noise ratio, in dB, of noise that was added to it."""
    closed_book: bool = False
    """Whether the context was withheld."""

    @property
    def own_audio(self) -> bool:
        """Whether the system made its own use of the audio."""
        return self.name == AUDIO

    @property
    def released_transcripts(self) -> bool:
        return self.name.endswith("-transcripts")

    @property
    def title(self) -> str:
        words = ["own use of", self.speaker, AUDIO] if self.own_audio else self.name.split("-")
        if self.released_transcripts and self.speaker:
            words = [self.speaker, "speech"]
        return " ".join(filter(None, words)).capitalize()

    @property
    def tracks(self) -> dict[str, "Input"]:
        """The inputs under which the board ranks a benchmark that has this one."""
        return {self.name: self, AUDIO: self.heard()} if self.speaker else {self.name: self}

    @property
    def signature(self) -> dict[str, str]:
        """Other audio gives other scores. Transcripts of unknown audio can only vouch for themselves."""
        fields = {"input": self.name} | ({"book": "closed"} if self.closed_book else {})
        if self.clips and self.clips != RELEASED_CLIPS:
            fields["clips"] = self.clips[:8]
        elif self.transcripts and not self.clips:
            fields["heard"] = fingerprint(dict(self.transcripts))[:8]
        return fields | ({} if self.noise is None else {"noise": f"{self.noise:g}dB"})

    def __str__(self) -> str:
        return (
            self.name
            + ("" if self.noise is None else f" at {self.noise:g} dB")
            + (", closed book" if self.closed_book else "")
        )

    def heard(self, transcripts: Mapping[str, str] | None = None, clips: str | None = None) -> "Input":
        return replace(self, name=AUDIO, transcripts=transcripts, clips=clips)


TYPED = Input(name="typed", spoken="question")
HUMAN_TRANSCRIPTS = Input(name="human-transcripts", spoken="question", speaker="human")
MACHINE_TRANSCRIPTS = Input(name="machine-transcripts", spoken="question", speaker="machine")
MEETING_TRANSCRIPT = Input(name="transcript")
