"""Run a system or a recogniser, and join shards."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from spokenqa import benchmarks
from spokenqa.api.data import load_gold, narrow
from spokenqa.benchmarks.gold import Gold
from spokenqa.common.console import note
from spokenqa.common.errors import InputError, first_few
from spokenqa.common.files import PathLike, protect_inputs
from spokenqa.inputs.ids import Ids
from spokenqa.inputs.records import Source
from spokenqa.predictions.predictions import encode_table
from spokenqa.predictions.transcripts import read_transcripts
from spokenqa.results.result import Result
from spokenqa.runs import transcribing
from spokenqa.runs.answering import answer
from spokenqa.runs.merging import merge_predictions, merge_transcripts
from spokenqa.runs.outputs import SIDE_FILES, record_of, side_file, write_with_record
from spokenqa.runs.shards import Shard, this_process
from spokenqa.runs.transcribing import Transcripts
from spokenqa.systems.function import function_name, load_function
from spokenqa.systems.record import read_record
from spokenqa.systems.request import Answerer, ModelOptions, Request


def run(
    benchmark: PathLike,
    system: PathLike | Answerer,
    output: PathLike | None = None,
    *,
    split: str = "dev",
    representation: str | None = None,
    ids: Ids | None = None,
    limit: int | None = None,
    shard: str = "1/1",
    questions: Source | None = None,
    asr: str | None = None,
    audio: PathLike | None = None,
    **options: Any,
) -> Result:
    """Answer the questions with a Hub id, a folder, a baseline, a model at `endpoint`, or a function.

    `options` are the command's others, such as `max_tokens`. With an `output`, a stopped run resumes.
    """
    if asr and questions is not None:
        raise InputError("Give --asr or --questions, not both.")
    if (audio or options.get("beams")) and not asr:
        raise InputError("--audio and --beams need a recogniser. Name one with --asr.")
    request, part = Request.of(function_name(system) if callable(system) else system, **options), Shard.parse(shard)
    request = replace(request, function=system if callable(system) else load_function(request.system))
    protect_inputs(output, benchmark, ids, questions, request.chat.prompt)
    gold = load_gold(benchmark, split, representation, ids=ids, limit=limit)
    with _or_scratch(output) as path:
        heard = None if questions is None else _own_transcripts(questions, gold, part)
        if asr:
            model = ModelOptions(precision=request.model.precision, device=request.model.device)
            listener = Request(asr, model=model, speech=request.speech)
            gold, heard = transcribing.transcribe(gold, listener, audio, side_file(path, "transcripts"), part)
        done = answer(gold, request, path, part, heard)
    _report(output, done.failures)
    scored = replace(done.predictions, gold=gold.subset(part.take(list(gold.by_id)) or None))
    return Result(scored.gold, scored, gold.task.protocol(), record=done.record, failures=done.failures)


def _own_transcripts(source: Source, gold: Gold, shard: Shard) -> Transcripts:
    texts = read_transcripts(source, gold, required=shard.take(list(gold.by_id)))
    record = record_of(Path(source)) if isinstance(source, str | os.PathLike) else getattr(source, "record", None)
    return Transcripts(texts, record, failures={})


def transcribe(
    benchmark: PathLike,
    recogniser: PathLike,
    output: PathLike | None = None,
    *,
    split: str = "dev",
    ids: Ids | None = None,
    limit: int | None = None,
    shard: str = "1/1",
    audio: PathLike | None = None,
    **options: Any,
) -> Transcripts:
    """Turn the spoken questions into a dict of `{question id: transcript}`."""
    protect_inputs(output, benchmark, ids)
    whole = benchmarks.load_train(benchmarks.find(benchmark)) if split == "train" else load_gold(benchmark, split)
    gold, request = narrow(whole, ids=ids, limit=limit), Request.of(recogniser, **options)
    with _or_scratch(output) as path:
        _, heard = transcribing.transcribe(gold, request, audio, path, Shard.parse(shard))
    _report(output, heard.failures)
    return heard


def merge(shards: Sequence[PathLike], output: PathLike, *, benchmark: PathLike | None = None) -> None:
    """Join the shards of a run or a transcription. `benchmark` is your own gold file, if they answer one."""
    # A pattern such as part*.json also matches the files that are written beside each shard.
    extras = {side_file(Path(path), kind) for path in shards for kind in SIDE_FILES}
    paths = [path for path in map(Path, shards) if path not in extras]
    protect_inputs(output, benchmark, *shards)
    if read_record(side_file(paths[0], "run")).kind == "speech":
        transcripts, record = merge_transcripts(paths)
        write_with_record(Path(output), encode_table(transcripts) + b"\n", record)
    else:
        predictions, record = merge_predictions(paths, benchmark)
        write_with_record(Path(output), predictions.encode(), record)
    _report(output, {})


@contextmanager
def _or_scratch(output: PathLike | None) -> Iterator[Path]:
    if output is not None:
        yield Path(output)
        return
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch, "output.json")


def _report(output: PathLike | None, failures: Mapping[str, str]) -> None:
    if this_process().number > 1:  # Under a launcher, the first process writes and reports for all.
        return
    if output:
        note(f"Wrote {output}.")
    reasons = sorted(set(failures.values()))
    for reason in reasons[:20]:
        note(f"Missing, {reason}: {first_few([key for key, why in failures.items() if why == reason], 20)}.")
    if failures and output:
        note(f"{len(failures):,} are missing from {output}. Run the same command again to retry only those.")
