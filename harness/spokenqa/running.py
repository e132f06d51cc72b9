"""Run a system over a benchmark and write its predictions, and join the shards of such runs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from spokenqa.benchmarks.types import AUDIO, MEETING, Gold
from spokenqa.errors import InputError, some
from spokenqa.files import file_checksum, fingerprint, pretty_json, write
from spokenqa.jobs import Shard, job, this_process
from spokenqa.predictions.file import ANSWER_COLUMNS, Predictions, read_header, read_predictions
from spokenqa.predictions.records import read_records
from spokenqa.predictions.values import parse_answer
from spokenqa.run_record import RunRecord, beside, read_record
from spokenqa.systems import open_system
from spokenqa.systems.prompting import GENERATED
from spokenqa.systems.request import Request
from spokenqa_metrics.answers import locate


def run(
    gold: Gold,
    request: Request,
    output: Path,
    shard: Shard = Shard(),  # noqa: B008 (a tuple)
    transcripts: Mapping[str, str] | None = None,
    recogniser: RunRecord | None = None,
) -> dict[str, str]:
    """Returns why each question that is missing from the output failed. `transcripts` replace the questions."""
    system = open_system(request, gold)
    system.record.recogniser = recogniser
    asked = {key: gold.by_id[key] for key in shard.take(list(gold.by_id))}
    if transcripts is not None:
        transcripts = {key: transcripts[key] for key in asked if key in transcripts}
        asked = {key: msgspec.structs.replace(asked[key], question=text) for key, text in transcripts.items()}
    describe_part(system.record, gold, shard)
    with job(system, asked, transcripts, output) as outcome:
        if this_process().number == 1:
            given = gold.benchmark.input if transcripts is None else AUDIO
            blank = Predictions(gold, {}, given, transcripts=transcripts, shard=system.record.shard)
            _write_run(blank, outcome.values, system.record, output)
    return outcome.failures


def describe_part(record: RunRecord, gold: Gold, shard: Shard) -> None:
    record.inputs = fingerprint([gold.checksum, gold.subset_tag])[:16]
    record.shard = str(shard) if shard.of > 1 else None


def _write_run(blank: Predictions, values: Mapping[str, Any], record: RunRecord, output: Path) -> None:
    questions, generated = blank.gold.by_id, record.kind in GENERATED
    answers = {
        key: parse_answer(value.strip() if generated else value, questions[key].context, multi_span=True)
        for key, value in values.items()
    }
    if generated:
        write(beside(output, "raw"), pretty_json(values))
    if generated and blank.gold.task is MEETING:
        predictions = replace(blank, answers=answers).align()
    else:
        predictions = replace(blank, answers={k: locate(questions[k].context, a) for k, a in answers.items()})
    write_with_record(output, predictions.encode(), record)


def write_with_record(output: Path, content: bytes, record: RunRecord) -> None:
    record.output_sha256 = fingerprint(content)
    write(output, content)
    write(beside(output, "run"), pretty_json(record))


def merged_record(paths: Sequence[Path]) -> tuple[list[Shard], RunRecord]:
    """Check that these files are all the shards of one run, each once."""
    records = [read_record(beside(path, "run")) for path in paths]
    shards = []
    for path, record in zip(paths, records, strict=True):
        if not record.shard:
            raise InputError(f"{path} is not a shard. Make shards with --shard I/N.")
        if record.output_sha256 != file_checksum(path):
            raise InputError(f"{path} is not the file that its run record describes. Run that shard again.")
        if record.identity() != records[0].identity() or record.inputs != records[0].inputs:
            raise InputError(f"{path} and {paths[0]} come from different models, settings or questions.")
        shards.append(Shard.parse(record.shard))
    if sorted(shards) != [Shard(i + 1, shards[0].of) for i in range(shards[0].of)]:
        raise InputError(f"Give each of the {shards[0].of} shards once. These are: {', '.join(map(str, shards))}.")
    questions = sum(record.questions for record in records)
    seconds = sum(record.questions / (record.questions_per_second or 1) for record in records)
    speed = round(questions / max(seconds, 1e-6), 2)
    merged = msgspec.structs.replace(records[0], shard=None, questions=questions, questions_per_second=speed)
    if merged.close_calls:
        redone = sum((record.close_calls or {}).get("redone", 0) for record in records)
        merged.close_calls = {**merged.close_calls, "redone": redone}
    return shards, merged


def merge_predictions(paths: Sequence[Path], benchmark: str | None = None) -> tuple[Predictions, RunRecord]:
    shards, record = merged_record(paths)
    header = read_header(read_records(paths[0], ANSWER_COLUMNS, "predictions"))
    if header is None:
        raise InputError(f"{paths[0]} was not written by spokenqa run.")
    if header.benchmark.startswith("own-") and not benchmark:
        raise InputError("These shards answer a gold file of your own. Name it with --benchmark.")
    parts = [read_predictions(p, benchmark or header.benchmark, header.split, header.representation) for p in paths]
    for part, shard in zip(parts, shards, strict=True):
        if wrong := set(shard.take(list(part.gold.by_id))) ^ set(part.answers):
            raise InputError(
                f"{part.name} does not hold the ids of shard {shard}: {some(sorted(wrong))}. Run it again."
            )
    answers = {key: answer for part in parts for key, answer in part.answers.items()}
    heard = {key: text for part in parts for key, text in (part.transcripts or {}).items()}
    return replace(parts[0], answers=answers, transcripts=heard or None, shard=None), record
