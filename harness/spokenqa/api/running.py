"""Run a system or a recogniser, and join shards."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from spokenqa import benchmarks
from spokenqa.api.data import find_benchmark, load_gold, narrow
from spokenqa.benchmarks.gold import Gold
from spokenqa.benchmarks.input import AUDIO
from spokenqa.common.console import note
from spokenqa.common.errors import InputError, first_few
from spokenqa.common.failure import Failure
from spokenqa.common.files import PathLike
from spokenqa.common.side_files import SIDE_FILES, made_by_a_run, side_file
from spokenqa.inputs.ids import Ids
from spokenqa.inputs.tables import FileOrData
from spokenqa.predictions.details import joined_details
from spokenqa.predictions.predictions import encode_table
from spokenqa.predictions.transcripts import read_transcripts
from spokenqa.results.result import Result
from spokenqa.runs.answering import answer
from spokenqa.runs.merging import merge_predictions, merge_transcripts
from spokenqa.runs.outputs import Output, record_of, saved_details
from spokenqa.runs.shards import Shard, this_process
from spokenqa.runs.transcribing import Transcription, Transcripts
from spokenqa.systems import own_representation
from spokenqa.systems.function import function_name, load_function
from spokenqa.systems.record import read_record
from spokenqa.systems.request import Answerer, ModelOptions, Request
from spokenqa.systems.speech.clips import find_clips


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
    input: str | None = None,
    closed_book: bool = False,
    questions: FileOrData | None = None,
    asr: str | None = None,
    audio: PathLike | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Result:
    """Answer the questions with a Hub id, a folder, a baseline, a model at `endpoint`, or a function.

    `options` are the command's others, such as `max_tokens`. With an `output`, a stopped run resumes.
    """
    hears = input == AUDIO and not asr and questions is None
    if input not in (None, AUDIO):
        raise InputError(f"--input takes {AUDIO}. Each other input has a benchmark of its own.")
    if asr and questions is not None:
        raise InputError("Give --asr or --questions, not both.")
    if (options.get("beams") or ((audio or options.get("noise") is not None) and not hears)) and not asr:
        raise InputError(
            "--beams needs a recogniser, named with --asr. --audio and --noise need that or --input audio."
        )
    request, part = Request.of(function_name(system) if callable(system) else system, **options), Shard.parse(shard)
    request = replace(request, function=system if callable(system) else load_function(request.system))
    found = find_benchmark(benchmark, split)
    gold = load_gold(found, split, representation or own_representation(request, found), ids=ids, limit=limit)
    if closed_book:
        gold.require_closed_book()
    if questions is not None:
        gold.require_speech(to_run=True)
    gold, clips = find_clips(gold, audio, request.speech.noise) if hears else (gold, None)
    request = replace(request, clips=clips, closed_book=closed_book or gold.input.closed_book)
    code = request.system.rpartition(":")[0]
    inputs = [
        benchmark,
        ids,
        questions,
        request.chat.prompt,
        request.chat.system_prompt,
        code,
        *_files_in(request.system, asr, audio),
    ]
    with _or_scratch(output) as path:
        heard: Transcripts | Transcription | None = (
            None if questions is None else _own_transcripts(questions, gold, part)
        )
        if asr:
            model = ModelOptions(precision=request.model.precision, device=request.model.device)
            side = Output(side_file(path, "transcripts"), inputs, overwrite)
            heard = Transcription(gold, Request(asr, model=model, speech=request.speech), audio, side, part)
            gold = heard.gold
        done = answer(gold, request, Output(path, inputs, overwrite, announce=bool(output)), part, heard)
    if (usage := done.record.usage) and this_process().number == 1:
        cut = f" {usage.cut_replies:,} replies were cut short." if usage.cut_replies else ""
        note(f"Tokens: {usage.prompt_tokens:,} read and {usage.completion_tokens:,} written.{cut}")
    _report(output, done.failures)
    scored = replace(done.predictions, gold=gold.subset(part.take(list(gold.by_id)) or None))
    return Result(
        scored.gold,
        scored,
        gold.task.scoring.protocol(),
        record=done.record,
        failures={key: str(why) for key, why in done.failures.items()},
    )


def _own_transcripts(source: FileOrData, gold: Gold, shard: Shard) -> Transcripts:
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
    overwrite: bool = False,
    **options: Any,
) -> Transcripts:
    """Turn the spoken questions into a dict of `{question id: transcript}`."""
    whole = benchmarks.load_train(benchmarks.find(benchmark)) if split == "train" else load_gold(benchmark, split)
    gold, request = narrow(whole, ids=ids, limit=limit), Request.of(recogniser, **options)
    with _or_scratch(output) as path:
        file = Output(
            path, inputs=[benchmark, ids, *_files_in(recogniser, audio)], overwrite=overwrite, announce=bool(output)
        )
        heard = Transcription(gold, request, audio, file, Shard.parse(shard)).run()
    _report(output, heard.failures)
    return heard


def merge(
    shards: Sequence[PathLike], output: PathLike, *, benchmark: PathLike | None = None, overwrite: bool = False
) -> None:
    """Join the shards of a run or a transcription. `benchmark` is your own gold file, if they answer one."""
    # A pattern such as part*.json also matches the files that are written beside each shard.
    extras = {side_file(Path(path), kind) for path in shards for kind in SIDE_FILES}
    paths = [path for path in map(Path, shards) if path not in extras]
    if read_record(side_file(paths[0], "run")).kind == "speech":
        transcripts, record = merge_transcripts(paths)
        content, details = encode_table(transcripts) + b"\n", {}
    else:
        predictions, record = merge_predictions(paths, benchmark)
        content, details = predictions.encode(), joined_details(list(map(saved_details, paths)), predictions.gold.by_id)
    file = Output(Path(output), inputs=[benchmark, *shards, *extras], overwrite=overwrite, announce=True)
    file.claim(record)
    file.write(content, record, details)


def _files_in(*folders: PathLike | None) -> list[Path]:
    """A model's or a recording's files, but not the outputs that earlier runs left among them."""
    paths = [path for folder in folders if folder and Path(folder).is_dir() for path in Path(folder).iterdir()]
    return [path for path in paths if not made_by_a_run(path)]


@contextmanager
def _or_scratch(output: PathLike | None) -> Iterator[Path]:
    if output is not None:
        yield Path(output)
        return
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch, "output.json")


def _report(output: PathLike | None, failures: Mapping[str, Failure]) -> None:
    if this_process().number > 1:  # Under a launcher, the first process writes and reports for all.
        return
    for reason in sorted({failure.reason for failure in failures.values()})[:20]:
        failed = [key for key, failure in failures.items() if failure.reason == reason]
        note(f"Missing, {reason}: {first_few(failed, 20)}. {failures[failed[0]].detail}".strip())
    if output and failures:
        retry = any(failure.passing for failure in failures.values())
        advice = "Run the same command again to retry only those." if retry else "They would fail again as they are."
        note(f"{len(failures):,} are missing from {output}. {advice}")
