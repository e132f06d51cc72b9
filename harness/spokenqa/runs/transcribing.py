"""Transcribe a benchmark's questions to a file of `{id: transcript}`."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.errors import require
from spokenqa.common.failure import Failure
from spokenqa.common.files import PathLike
from spokenqa.inputs.records import read_heard
from spokenqa.predictions.predictions import encode_table
from spokenqa.runs.outputs import Output, describe_part
from spokenqa.runs.resuming import resumed
from spokenqa.runs.shards import Shard
from spokenqa.systems import open_recogniser
from spokenqa.systems.record import RunRecord
from spokenqa.systems.request import Request
from spokenqa.systems.speech.clips import find_clips


class Transcripts(dict[str, str]):
    """Each question's transcript, with the recogniser's run record and the reason for each clip that failed."""

    def __init__(self, texts: Mapping[str, str], record: RunRecord | None, failures: Mapping[str, Failure]) -> None:
        super().__init__(texts)
        self.record, self.failures = record, dict(failures)


class Transcription:
    """Making one loads the recogniser and refuses what cannot work. `run` then takes the time."""

    def __init__(self, gold: Gold, request: Request, audio: PathLike | None, output: Output, shard: Shard) -> None:
        require("models", "soundfile", "soxr")
        self.gold, clips = find_clips(gold, audio, request.speech.noise)
        self.ids, self.output, self.recogniser = shard.take(clips.ids), output, open_recogniser(request, clips)
        self.record = self.recogniser.record
        self.record.audio, self.record.settings = clips.checksum, replace(self.record.settings, noise=clips.noise)
        describe_part(self.record, self.gold, shard)
        self.earlier = output.claim(self.record)

    def run(self) -> Transcripts:
        path, items = self.output.path, {key: key for key in self.ids}
        written = saved_transcripts(path) if self.earlier else {}
        with resumed(self.recogniser, items, path, contents=self.record.audio, written=written) as outcome:
            found = written | outcome.values
            texts = {key: found[key] for key in self.ids if key in found}
            if outcome.to_write:
                self.output.write(encode_table(texts) + b"\n", self.record)
        return Transcripts(texts, self.record if outcome.values else self.earlier or self.record, outcome.failures)


def saved_transcripts(path: Path) -> dict[str, str]:
    return dict(read_heard(path).pairs)
