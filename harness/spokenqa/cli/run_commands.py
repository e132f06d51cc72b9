"""The commands `run` and `merge`."""

from typing import Any

import click

import spokenqa
from spokenqa.cli import options


@click.command()
@options.benchmark
@click.argument("system")
@options.together(options.output, options.split, options.representation, options.limit, options.ids, options.shard)
@options.overwrite
@options.model
@options.reading
@click.option("--prompt", type=options.FILE, help="Generative models: a text with {question} and {context}.")
@click.option("--endpoint", metavar="URL", help="An OpenAI-compatible server.")
@click.option("--api-key-env", metavar="NAME", help="The variable that holds its key.  [default: only OpenAI gets one]")
@click.option("--concurrency", type=click.IntRange(1, 256), default=8, help="Requests in flight.")
@click.option(
    "--timeout", type=click.FloatRange(0, 86400, min_open=True), default=120.0, help="Seconds for a whole reply."
)
@click.option("--retries", type=click.IntRange(min=0), default=4, help="Further tries of a failed request.")
@click.option("--questions", type=options.FILE, help="Answer these transcripts and not the released questions.")
@click.option("--asr", metavar="MODEL", help="First transcribe the audio with this recogniser.")
@options.listening
def run(**arguments: Any) -> None:
    """Answer the questions with a model, function or baseline.

    SYSTEM is a Hub id, a model's folder, a model's name at --endpoint, FILE.py:FUNCTION, or one of the baselines
    first-utterance, next-speaker and no-answer. A run that was stopped resumes when you repeat the command.
    """
    options.exit_on(spokenqa.run(**arguments).failures)


@click.command()
@click.argument("shards", nargs=-1, required=True, type=options.FILE)
@options.together(options.output, options.overwrite)
@click.option("--benchmark", metavar="FILE", help="Your own gold file, if the shards answer one.")
def merge(**arguments: Any) -> None:
    """Join the shards of a run or a transcription."""
    spokenqa.merge(**arguments)
