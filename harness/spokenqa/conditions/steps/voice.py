"""Have a Piper voice speak the typed question."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from spokenqa.common.errors import InputError, quoted, require
from spokenqa.conditions.item import Item, Recordings
from spokenqa.conditions.step import CHECKSUM, UNREAD, Stage, Step, option
from spokenqa.conditions.voices.files import HUB_NAME, VoiceFiles, hub_voice

EXAMPLE = "en_US-john-medium"

_STORED = rf"(?:{HUB_NAME}|[\w.-]{{1,60}}@{CHECKSUM})(?::\w[\w .-]{{0,39}})?"
_LOCAL = r"(?P<path>.+\.onnx)(?P<speaker>:.*)?"


@dataclass(frozen=True)
class Voice(Step):
    stage = Stage.VOICE

    voice: str = option(
        f"Speak the typed questions with a Piper voice, such as {EXAMPLE}, or an .onnx file.",
        metavar="NAME[:SPEAKER]",
    )
    """A voice from a file is stored as `name@checksum`, and never by its path."""
    model: Path | None = field(default=None, compare=False)
    """That file, unless this step came from a stored one."""

    def __post_init__(self) -> None:
        if not re.fullmatch(_STORED, self.voice):
            raise _not_a_voice(self.voice)

    @classmethod
    def asked_for(cls, values: dict[str, Any], folder: Path) -> Self:
        local = re.fullmatch(_LOCAL, values["voice"])
        if local is None:
            return cls(**values)
        model = folder / local["path"]
        name = re.sub(r"[^\w.-]+", "-", model.stem)[:60]
        return cls(f"{name}@{UNREAD}{local['speaker'] or ''}", model=model)

    def identified(self) -> Self:
        if self.model is None or f"@{UNREAD}" not in self.voice:
            return self
        return replace(self, voice=self.voice.replace(f"@{UNREAD}", f"@{VoiceFiles(self.model).checksum[:8]}"))

    def recordings(self, questions: Mapping[str, str]) -> Recordings:
        """The clips of these typed questions, by id. Each is spoken only when it is first read."""
        from spokenqa.conditions.voices.speaking import Speaker

        require("voices", "piper", "soundfile", "soxr")
        name, _, speaker = self.voice.partition(":")
        if self.model:
            files = VoiceFiles(self.model)
        elif re.fullmatch(HUB_NAME, name):
            files = hub_voice(name)
        else:
            raise _not_a_voice(name)
        return Speaker(files, speaker).recordings(questions)

    def apply(self, item: Item) -> Item:
        """The item as it is, since the voice's clips are the recordings of its condition's source."""
        return item

    def signature(self) -> dict[str, str]:
        return {"voice": self.voice}

    def label(self) -> str:
        return self.voice


def _not_a_voice(name: str) -> InputError:
    return InputError(
        f"--voice: {quoted(name)} is not a voice. Give a Piper voice's name, such as {EXAMPLE}, or the path of an "
        ".onnx file. Add :SPEAKER if it has several."
    )


STEP = Voice
