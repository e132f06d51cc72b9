"""A speech recogniser behind any server that has OpenAI's /audio/transcriptions."""

from collections.abc import Sequence

from spokenqa.common.errors import InputError
from spokenqa.common.failure import Failure
from spokenqa.conditions.item import Item
from spokenqa.conditions.sound import Sound
from spokenqa.systems.record import RunRecord, RunSettings
from spokenqa.systems.request import Request
from spokenqa.systems.server import Server
from spokenqa.systems.speech.pieces import spoken_pieces
from spokenqa.systems.worker import Batches
from spokenqa.tasks.response import Response, failed


class HostedRecogniser:
    def __init__(self, request: Request) -> None:
        if request.speech.beams:
            raise InputError("--beams does not apply to an endpoint. Leave it out.")
        self.server = Server(request.server)
        self.form = {"model": request.system, "language": request.speech.language}
        settings = RunSettings(endpoint=self.server.address, language=request.speech.language)
        self.record = RunRecord(format=1, system=request.system, kind="speech", settings=settings)

    async def _transcribe(self, item: Item, sound: Sound | None) -> Response:
        assert sound
        words = []
        for piece in spoken_pieces(sound.samples, sound.rate):
            files = {"file": ("clip.wav", Sound(piece).wav(), "audio/wav")}
            response = await self.server.post("audio/transcriptions", data=self.form, files=files)
            if isinstance(response, Failure) or not response.is_success:
                return Response(failure=self.server.failure(response))
            try:
                words += response.json()["text"].encode(errors="replace").decode().split()
            except (LookupError, TypeError, ValueError, AttributeError):
                return failed("the reply is not a transcription", passing=False)
        return Response(reply=" ".join(words))

    def work(self, items: Sequence[Item]) -> Batches:
        return self.server.each(items, self._transcribe)
