"""A speech recogniser behind any server that has OpenAI's /audio/transcriptions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spokenqa.common.errors import InputError
from spokenqa.common.failure import Failure
from spokenqa.systems.record import RunRecord, RunSettings
from spokenqa.systems.request import Request
from spokenqa.systems.server import Server
from spokenqa.systems.speech.audio import spoken_pieces
from spokenqa.systems.speech.clips import Clips
from spokenqa.systems.speech.sound import Sound, sounds


class HostedRecogniser:
    def __init__(self, request: Request, clips: Clips) -> None:
        if request.speech.beams:
            raise InputError("--beams does not apply to an endpoint. Leave it out.")
        self.server, self.clips = Server(request.server), clips
        self.form = {"model": request.system, "language": request.speech.language}
        settings = RunSettings(endpoint=self.server.address, language=request.speech.language, audio=clips.origin)
        self.record = RunRecord(format=1, system=request.system, kind="speech", settings=settings)

    async def _transcribe(self, sound: Sound | Failure) -> str | Failure:
        if isinstance(sound, Failure):
            return sound
        words = []
        for piece in spoken_pieces(sound.samples, sound.rate):
            files = {"file": ("clip.wav", Sound(piece).wav(), "audio/wav")}
            response = await self.server.post("audio/transcriptions", data=self.form, files=files)
            if isinstance(response, Failure) or not response.is_success:
                return self.server.failure(response)
            try:
                words += response.json()["text"].encode(errors="replace").decode().split()
            except (LookupError, TypeError, ValueError, AttributeError):
                return Failure("the reply is not a transcription", passing=False)
        return " ".join(words)

    def work(self, items: Sequence[str]) -> Iterator[Mapping[str, Any]]:
        return self.server.each(sounds(items, self.clips), self._transcribe)
