"""The commands `transcribe`, `wer` and `similarity`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spokenqa.cli import options

if TYPE_CHECKING:
    from spokenqa.benchmarks.types import Gold


@click.command()
@options.benchmark
@click.argument("recogniser")
@options.together(options.output, options.split, options.limit, options.ids, options.shard)
@options.listening
@click.option("--batch-size", type=options.COUNT, default=8, help="Clips in a batch.")
@options.model
def transcribe(
    benchmark: str,
    recogniser: str,
    output: Path,
    split: str,
    limit: int | None,
    ids: Path | None,
    shard: str,
    audio: Path | None,
    **rest: Any,
) -> None:
    """Turn the spoken questions into text.

    RECOGNISER is the Hub id or folder of a Whisper, Speech2Text or CTC model. --split also takes train.
    """
    from spokenqa import benchmarks
    from spokenqa.files import protect_inputs
    from spokenqa.jobs import Shard
    from spokenqa.speech import transcribing
    from spokenqa.systems.request import Decoding, Request

    protect_inputs(output, benchmark, ids)
    if split == "train":
        gold = options.narrow(benchmarks.load_train(benchmarks.find(benchmark)), ids, limit)
    else:
        gold = options.load_gold(benchmark, split, None, ids, limit)
    decoding = Decoding(rest.pop("beams"), rest.pop("language"), rest.pop("batch_size"))
    done = transcribing.transcribe(gold, Request(recogniser, **rest), decoding, audio, output, Shard.parse(shard))
    options.finish(output, done.failures)


def _heard(gold: "Gold", transcripts: Path | None) -> list[str]:
    from spokenqa.predictions.transcripts import read_transcripts

    own = read_transcripts(transcripts, gold) if transcripts else {}
    return [own.get(question.id, question.question) for question in gold.questions]


@click.command()
@options.benchmark
@click.argument("transcripts", required=False, type=options.FILE)
@options.together(options.split, options.ids, options.as_json)
def wer(benchmark: str, transcripts: Path | None, split: str, ids: Path | None, as_json: bool) -> None:
    """Word error rates of the released or your transcripts."""
    from dataclasses import asdict

    from spokenqa.files import pretty_json
    from spokenqa.reports.wer import print_wer
    from spokenqa_metrics.transcription import WordErrors, question_types

    gold = options.load_gold(benchmark, split, None, ids)
    heard = _heard(gold, transcripts)
    errors = WordErrors(gold.typed, heard)
    overall = errors.summarise(gold.resampler)
    by_type = {
        source: {kind: errors.summarise(gold.resampler, mask) for kind, mask in question_types(texts).items()}
        for source, texts in (("by_transcript_type", heard), ("by_typed_type", gold.typed))
    }
    common = errors.substitutions.most_common(10)
    if as_json:
        swaps = [{"said": said, "heard": written, "count": count} for (said, written), count in common]
        click.echo(pretty_json({**asdict(overall), **by_type, "substitutions": swaps}), nl=False)
    else:
        title = f"{gold}: {transcripts or 'the released transcripts'}"
        print_wer(title, overall, by_type["by_transcript_type"], common)


@click.command()
@options.benchmark
@click.argument("transcripts", required=False, type=options.FILE)
@options.together(options.output, options.split, options.ids)
def similarity(benchmark: str, transcripts: Path | None, output: Path, split: str, ids: Path | None) -> None:
    """Write each transcript's cosine with its typed question."""
    from spokenqa.files import protect_inputs, write
    from spokenqa.speech.similarity import cosines
    from spokenqa_leaderboard.tables import to_csv
    from spokenqa_metrics.transcription import SIMILAR_ABOVE

    protect_inputs(output, benchmark, transcripts, ids)
    gold = options.load_gold(benchmark, split, None, ids)
    values = cosines(gold.typed, _heard(gold, transcripts))
    write(output, to_csv(["id", "cosine"], [(k, round(v, 5)) for k, v in zip(gold.by_id, values, strict=True)]))
    click.echo(f"{sum(value > SIMILAR_ABOVE for value in values):,} of {len(values):,} are similar.")
