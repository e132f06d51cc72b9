"""Run a system or a recogniser, and join shards."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from spokenqa import benchmarks
from spokenqa.api.conditions import chosen_condition, condition_of_transcripts
from spokenqa.api.data import find_benchmark, load_gold, narrow
from spokenqa.benchmarks.gold import Gold
from spokenqa.common.console import note
from spokenqa.common.errors import InputError, first_few, flag
from spokenqa.common.failure import Failure
from spokenqa.common.files import PathLike, fingerprint
from spokenqa.common.side_files import made_by_a_run, side_file, side_files_of
from spokenqa.conditions.source import AUDIO
from spokenqa.conditions.step import Stage
from spokenqa.conditions.steps import steps_in, without_steps
from spokenqa.inputs.columns import Columns, GivenColumns
from spokenqa.inputs.ids import Ids
from spokenqa.inputs.tables import FileOrData
from spokenqa.predictions.predictions import encode_table
from spokenqa.predictions.transcripts import read_transcripts
from spokenqa.results.result import Result
from spokenqa.runs.answering import answer
from spokenqa.runs.merging import merge_predictions, merge_response_files, merge_transcripts
from spokenqa.runs.outputs import Output, record_of
from spokenqa.runs.saved import views
from spokenqa.runs.shards import Shard, this_process
from spokenqa.runs.spoken_replies import copy_audio
from spokenqa.runs.transcribing import Transcription, Transcripts
from spokenqa.systems import open_recogniser, own_representation
from spokenqa.systems.function import function_name, load_function
from spokenqa.systems.record import read_record
from spokenqa.systems.request import Answerer, ModelOptions, Request, ServerOptions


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
    questions: FileOrData | None = None,
    asr: str | None = None,
    reply_asr: str | None = None,
    asr_endpoint: str | None = None,
    asr_api_key_env: str | None = None,
    audio: PathLike | None = None,
    columns: GivenColumns = None,
    answer_separator: str | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Result:
    """Answer the questions with a Hub id, a folder, a baseline, a model at `endpoint`, or a function.

    `options` are the command's others, such as `max_tokens`. With an `output`, a stopped run resumes.
    """
    if input not in (None, AUDIO):
        raise InputError(f"--input takes {AUDIO}. Each other input has a benchmark of its own.")
    if questions is not None and (asr or audio):
        raise InputError("--questions holds transcripts already. Leave out --asr and --audio.")
    for name, value in {"beams": options.get("beams"), "asr_endpoint": asr_endpoint}.items():
        if value and not (asr or reply_asr):
            raise InputError(f"{flag(name)} needs a recogniser. Name one with --asr.")
    if asr_api_key_env and not asr_endpoint:
        raise InputError("--asr-api-key-env names the key of a server. Give its address with --asr-endpoint.")
    steps, part = steps_in(options), Shard.parse(shard)
    request = Request.of(function_name(system) if callable(system) else system, **without_steps(options))
    request = replace(request, function=system if callable(system) else load_function(request.system))
    named = Columns.of(columns, answer_separator)
    found = find_benchmark(benchmark, split, named)
    gold = load_gold(
        found, split, representation or own_representation(request, found), ids=ids, limit=limit, columns=named
    )
    heard: Transcripts | Transcription | None = None
    if questions is None:
        gold, condition = chosen_condition(gold, steps, heard=bool(input or asr), audio=audio)
    else:
        heard = _own_transcripts(questions, gold, part, named)
        condition = condition_of_transcripts(gold, steps, heard.record)
    named.check_found()
    code, prompts = request.system.rpartition(":")[0], (request.chat.prompt, request.chat.system_prompt)
    inputs = [benchmark, ids, questions, code, *prompts, *_files_in(request.system, asr, audio)]
    asr_server = msgspec.structs.replace(
        request.server, endpoint=asr_endpoint, api_key_env=asr_api_key_env, extra_body=None
    )
    with ExitStack() as stack:
        file = Output(stack.enter_context(_or_scratch(output)), inputs, overwrite, announce=bool(output))
        if asr:
            beside = Output(side_file(file.path, "transcripts"), inputs, overwrite)
            stack.enter_context(beside.locked())
            heard = Transcription(gold, condition, _recogniser(asr, request, asr_server, gold), beside, part)
        for_replies = None
        if reply_asr:
            for_replies = open_recogniser(_recogniser(reply_asr, request, asr_server, gold))
        done = answer(gold, request, file, condition=condition, shard=part, heard=heard, reply_recogniser=for_replies)
    if (usage := done.record.usage) and this_process().number == 1:
        cut = f" {usage.cut_replies:,} replies were cut short." if usage.cut_replies else ""
        note(f"Tokens: {usage.prompt_tokens:,} read and {usage.completion_tokens:,} written.{cut}")
    if this_process().number == 1:
        for caveat in done.record.caveats():
            note(caveat)
    _report(output, done.failures)
    scored = replace(done.predictions, gold=gold.subset(part.take(list(gold.by_id)) or None))
    return Result(
        scored.gold,
        scored,
        gold.task.scoring.protocol(),
        record=done.record,
        failures={key: str(why) for key, why in done.failures.items()},
    )


def _recogniser(name: str, system: Request, server: ServerOptions, gold: Gold) -> Request:
    """A recogniser that works beside a system, with those of the system's options that are meant for it too."""
    model = ModelOptions(precision=system.model.precision, device=system.model.device)
    return _in_its_language(Request(name, model=model, server=server, speech=system.speech), gold)


def _in_its_language(recogniser: Request, gold: Gold) -> Request:
    """The recogniser, told the benchmark's language unless the user named one. Recognisers know no regions."""
    language = recogniser.speech.language or (gold.benchmark.language or "").partition("-")[0] or None
    return replace(recogniser, speech=msgspec.structs.replace(recogniser.speech, language=language))


def _own_transcripts(source: FileOrData, gold: Gold, shard: Shard, columns: Columns) -> Transcripts:
    gold.require_speech(to_run=True)
    texts = read_transcripts(source, gold, required=shard.take(list(gold.by_id)), columns=columns)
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
    columns: GivenColumns = None,
    answer_separator: str | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Transcripts:
    """Turn the spoken questions into a dict of `{question id: transcript}`."""
    named = Columns.of(columns, answer_separator)
    if split == "train":
        whole = benchmarks.load_train(benchmarks.find(benchmark))
    else:
        whole = load_gold(benchmark, split, columns=named)
    gold = narrow(whole, ids=ids, limit=limit, columns=named)
    named.check_found()
    steps, request = steps_in(options), Request.of(recogniser, **without_steps(options))
    for step in steps:
        if step.stage >= Stage.RECOGNISER:
            raise InputError(f"{flag(next(iter(step.options())))} does not apply to a recogniser. Leave it out.")
    gold, condition = chosen_condition(gold, steps, heard=True, audio=audio)
    with _or_scratch(output) as path:
        file = Output(path, [benchmark, ids, *_files_in(recogniser, audio)], overwrite, announce=bool(output))
        with file.locked():
            heard = Transcription(gold, condition, _in_its_language(request, gold), file, Shard.parse(shard)).run()
    _report(output, heard.failures)
    return heard


def merge(
    shards: Sequence[PathLike],
    output: PathLike,
    *,
    benchmark: PathLike | None = None,
    columns: GivenColumns = None,
    answer_separator: str | None = None,
    overwrite: bool = False,
) -> None:
    """Join the shards of a run or a transcription. `benchmark` is your own gold file, if they answer one."""
    extras = side_files_of(map(Path, shards))
    paths = [path for path in map(Path, shards) if path not in extras]
    if read_record(side_file(paths[0], "run")).kind == "speech":
        transcripts, record = merge_transcripts(paths)
        content, side_files = encode_table(transcripts) + b"\n", {}
    else:
        found = benchmarks.find(benchmark, Columns.of(columns, answer_separator)) if benchmark else None
        predictions, record = merge_predictions(paths, found)
        content, side_files = predictions.encode(), views(predictions.responses)
    if responses := merge_response_files(paths, record):
        side_files["responses"] = responses.encode()
        record.summarise([saved.response for saved in responses.current])
    file = Output(Path(output), inputs=[benchmark, *shards, *extras], overwrite=overwrite, announce=True)
    with file.locked():
        file.refuse_inputs(with_side_files=True)
        earlier = record_of(file.path)
        if not earlier or earlier.output_sha256 != fingerprint(content) or record.differences(earlier):
            file.claim(with_side_files=True)
        file.write_run(content, record, side_files)
        if responses:
            for path in paths:
                copy_audio((saved.response for saved in responses.current), path, file.path)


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
