"""The commands `run` and `merge`."""

from pathlib import Path
from typing import Any

import click

from spokenqa.cli import options
from spokenqa.errors import InputError


@click.command()
@options.benchmark
@click.argument("system")
@options.together(options.output, options.split, options.representation, options.limit, options.ids, options.shard)
@options.model
@options.reading
@click.option("--prompt", type=options.FILE, help="Generative models: a text with {question} and {context}.")
@click.option("--endpoint", metavar="URL", help="An OpenAI-compatible server. Its key is read from OPENAI_API_KEY.")
@click.option("--concurrency", type=click.IntRange(1, 256), default=8, help="Requests in flight.")
@click.option("--timeout", type=click.FloatRange(0, 86400, min_open=True), default=120.0, help="Seconds a request.")
@click.option("--retries", type=click.IntRange(min=0), default=4, help="Further tries of a failed request.")
@click.option("--questions", type=options.FILE, help="Answer these transcripts and not the released questions.")
@click.option("--asr", metavar="MODEL", help="First transcribe the audio with this recogniser.")
@options.listening
def run(
    benchmark: str,
    output: Path,
    split: str,
    representation: str | None,
    limit: int | None,
    ids: Path | None,
    shard: str,
    questions: Path | None,
    asr: str | None,
    audio: Path | None,
    beams: int | None,
    language: str,
    **rest: Any,
) -> None:
    """Answer the questions with a model or baseline.

    SYSTEM is a Hub id, a model's folder, a model's name at --endpoint, or one of the baselines first-utterance,
    next-speaker and no-answer. A run that was stopped resumes when you repeat the command.
    """
    from spokenqa import running
    from spokenqa.files import protect_inputs
    from spokenqa.jobs import Shard
    from spokenqa.predictions.transcripts import read_transcripts
    from spokenqa.run_record import beside, record_beside
    from spokenqa.systems.request import Decoding, Request

    if asr and questions:
        raise InputError("Give --asr or --questions, not both.")
    if (audio or beams) and not asr:
        raise InputError("--audio and --beams need a recogniser. Name one with --asr.")
    protect_inputs(output, benchmark, ids, questions, rest["prompt"])
    settings = options.take_settings(rest)
    request, part = Request(settings=settings, **rest), Shard.parse(shard)
    gold = options.load_gold(benchmark, split, representation, ids, limit)
    heard, recogniser, failures = None, None, {}
    if questions:
        heard = read_transcripts(questions, gold, required=part.take(list(gold.by_id)))
        recogniser = record_beside(questions)
    if asr:
        from spokenqa.speech.transcribing import transcribe

        listener = Request(asr, precision=request.precision, device=request.device)
        done = transcribe(gold, listener, Decoding(beams, language), audio, beside(output, "transcripts"), part)
        gold, heard, recogniser, failures = done.gold, done.transcripts, done.record, done.failures
    options.finish(output, failures | running.run(gold, request, output, part, heard, recogniser))


@click.command()
@click.argument("shards", nargs=-1, required=True, type=options.FILE)
@options.output
@click.option("--benchmark", metavar="FILE", help="Your own gold file, if the shards answer one.")
def merge(shards: tuple[Path, ...], output: Path, benchmark: str | None) -> None:
    """Join the shards of a run or a transcription."""
    from spokenqa.files import protect_inputs
    from spokenqa.run_record import beside, read_record
    from spokenqa.running import merge_predictions, write_with_record
    from spokenqa.speech.transcribing import merge_transcripts

    # A pattern such as part*.json also matches the files that are written beside each shard.
    extras = {beside(path, kind) for path in shards for kind in ("run", "raw", "transcripts")}
    paths = [path for path in shards if path not in extras]
    protect_inputs(output, benchmark, *shards)
    if read_record(beside(paths[0], "run")).kind == "speech":
        merge_transcripts(paths, output)
    else:
        predictions, record = merge_predictions(paths, benchmark)
        write_with_record(output, predictions.encode(), record)
    options.finish(output, {})
