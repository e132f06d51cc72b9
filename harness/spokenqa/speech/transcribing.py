"""Transcribe a benchmark's questions to a file of `{id: transcript}`, and join the shards of such runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spokenqa.benchmarks.types import Gold
from spokenqa.console import note
from spokenqa.errors import InputError, require, some
from spokenqa.files import fingerprint
from spokenqa.jobs import Shard, job, this_process
from spokenqa.predictions.file import encode_table
from spokenqa.predictions.records import read_records
from spokenqa.predictions.transcripts import TRANSCRIPT_COLUMNS
from spokenqa.run_record import RunRecord, record_beside
from spokenqa.running import describe_part, merged_record, write_with_record
from spokenqa.speech.clips import from_folder, from_hub
from spokenqa.systems.request import Decoding, Request


@dataclass(frozen=True)
class Transcribed:
    gold: Gold
    """The questions that have clips."""
    transcripts: dict[str, str]
    failures: dict[str, str]
    record: RunRecord


def transcribe(
    gold: Gold, request: Request, decoding: Decoding, audio: Path | None, output: Path, shard: Shard
) -> Transcribed:
    """A finished output of the very same job is reused, so `run --asr` resumes in either of its steps."""
    require("models", "soundfile", "soxr")
    from spokenqa.speech.recogniser import Recogniser

    if not gold.benchmark.typed:
        raise InputError(f"{gold.benchmark.name} has no spoken questions. Use a HeySQuAD benchmark.")
    clips = from_folder(audio, gold) if audio else from_hub(gold)
    if absent := len(gold.questions) - len(clips.ids):
        note(f"{absent:,} questions have no clip in {audio}. The output is a subset, of {len(clips.ids):,}.")
    gold = gold.subset(clips.ids)
    recogniser = Recogniser(request, decoding, clips)
    record, ids = recogniser.record, shard.take(clips.ids)
    describe_part(record, gold, shard)
    done = record_beside(output) if output.is_file() else None
    record.audio = fingerprint([clips.origin, clips.contents])[:16]
    job_of = [(r.identity(), r.inputs, r.shard, r.audio) for r in (record, done) if r]
    if done and job_of[0] == job_of[1] and done.questions == len(ids) and this_process().of == 1:
        return Transcribed(gold, _read(output), {}, done)
    with job(recogniser, {key: key for key in ids}, record.audio, output) as outcome:
        if this_process().number == 1:
            write_with_record(output, encode_table(outcome.values) + b"\n", record)
    return Transcribed(gold, outcome.values, outcome.failures, record)


def _read(path: Path) -> dict[str, str]:
    return dict(read_records(path, TRANSCRIPT_COLUMNS, "transcripts").pairs)


def merge_transcripts(paths: Sequence[Path], output: Path) -> None:
    shards, record = merged_record(paths)
    parts = [list(_read(path).items()) for _, path in sorted(zip(shards, paths, strict=True))]
    dealt = [part[i] for i in range(max(map(len, parts))) for part in parts if i < len(part)]
    if twice := [key for key, count in Counter(key for key, _ in dealt).items() if count > 1]:
        raise InputError(f"These shards overlap: {some(twice)}.")
    write_with_record(output, encode_table(dict(dealt)) + b"\n", record)
