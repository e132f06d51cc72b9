"""Transcribe a benchmark's questions to a file of `{id: transcript}`."""

from collections.abc import Mapping
from pathlib import Path

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.console import note
from spokenqa.common.errors import require
from spokenqa.common.files import PathLike, fingerprint
from spokenqa.inputs.records import read_records
from spokenqa.predictions.predictions import encode_table
from spokenqa.predictions.transcripts import TRANSCRIPT_COLUMNS
from spokenqa.runs.outputs import describe_part, record_of, write_with_record
from spokenqa.runs.resuming import resumed
from spokenqa.runs.shards import Shard, this_process
from spokenqa.systems.record import RunRecord
from spokenqa.systems.request import Request
from spokenqa.systems.speech.clips import from_folder, from_hub


class Transcripts(dict[str, str]):
    """Each question's transcript, with the recogniser's run record and the reason for each clip that failed."""

    def __init__(self, texts: Mapping[str, str], record: RunRecord | None, failures: Mapping[str, str]) -> None:
        super().__init__(texts)
        self.record, self.failures = record, dict(failures)


def transcribe(
    gold: Gold, request: Request, audio: PathLike | None, output: Path, shard: Shard
) -> tuple[Gold, Transcripts]:
    """Also returns the questions that have clips. A finished output of the very same run is reused."""
    require("models", "soundfile", "soxr")
    from spokenqa.systems.speech.recogniser import Recogniser

    gold.require_speech()
    clips = from_folder(Path(audio), gold) if audio else from_hub(gold)
    if absent := len(gold.questions) - len(clips.ids):
        note(f"{absent:,} questions have no clip in {audio}. The output is a subset, of {len(clips.ids):,}.")
    gold = gold.subset(clips.ids)
    recogniser = Recogniser(request, clips)
    record, ids, done = recogniser.record, shard.take(clips.ids), record_of(output)
    describe_part(record, gold, shard)
    record.audio = fingerprint([clips.origin, clips.contents])[:16]
    runs = [(r.identity(), r.inputs, r.shard, r.audio) for r in (record, done) if r]
    if done and runs[0] == runs[1] and done.questions == len(ids) and this_process().of == 1:
        return gold, Transcripts(saved_transcripts(output), done, failures={})
    with resumed(recogniser, {key: key for key in ids}, record.audio, output) as outcome:
        if this_process().number == 1:
            write_with_record(output, encode_table(outcome.values) + b"\n", record)
    return gold, Transcripts(outcome.values, record, outcome.failures)


def saved_transcripts(path: Path) -> dict[str, str]:
    return dict(read_records(path, TRANSCRIPT_COLUMNS, "transcripts").pairs)
