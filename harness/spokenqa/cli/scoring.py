"""The commands `score`, `compare` and `export`."""

from pathlib import Path

import click

from spokenqa.cli import options
from spokenqa.errors import InputError


@click.command()
@options.benchmark
@click.argument("predictions", required=False, type=options.FILE)
@click.option("--human", is_flag=True, help="Score the judges against each other.")
@options.together(options.split, options.protocol, options.representation, options.ids)
@options.together(options.allow_missing, options.align, options.transcripts, options.similarity)
@click.option("--slices", is_flag=True, help="Also show the score on each slice.")
@options.as_json
@click.option("--csv", type=options.FILE, help="Write each question's scores to this file.")
@click.option("--html", type=options.FILE, help="Write a self-contained report with a question browser.")
def score(
    benchmark: str,
    predictions: Path | None,
    human: bool,
    split: str,
    protocol: str | None,
    representation: str | None,
    ids: Path | None,
    allow_missing: bool,
    align: bool,
    transcripts: Path | None,
    similarity: bool,
    slices: bool,
    as_json: bool,
    csv: Path | None,
    html: Path | None,
) -> None:
    """Score a prediction file."""
    from spokenqa.files import pretty_json, protect_inputs, write
    from spokenqa.predictions.file import read_predictions
    from spokenqa.predictions.transcripts import read_ids
    from spokenqa.scoring import Result, evaluate

    if human == (predictions is not None):
        raise InputError("Give either a prediction file or --human.")
    for output in (csv, html):
        protect_inputs(output, benchmark, predictions, ids, transcripts)
    if predictions is None:
        gold = options.load_gold(benchmark, split, representation, ids)
        result = Result(gold, None, gold.task.protocol(protocol))
    else:
        found, subset = options.find_benchmark(benchmark, split), read_ids(ids) if ids else None
        read = read_predictions(predictions, found, split, representation, ids=subset, transcripts=transcripts)
        result = evaluate(read.align() if align else read, protocol, allow_missing, similarity)
    if csv:
        from spokenqa_leaderboard.tables import frame_to_csv

        write(csv, frame_to_csv(result.to_pandas()))
    if html:
        from spokenqa.board import report_page

        write(html, report_page(result))
    if as_json:
        click.echo(pretty_json(result.to_dict()), nl=False)
    else:
        from spokenqa.reports.score import print_score

        print_score(result, slices)


@click.command()
@options.benchmark
@click.argument("systems", nargs=-1, required=True, metavar="A B [...]")
@options.together(options.split, options.protocol, options.representation, options.ids, options.allow_missing)
@options.together(options.similarity, options.submissions, options.as_json)
@click.option("--format", "style", type=click.Choice(["markdown", "latex", "csv"]), help="Print tables to paste.")
def compare(
    benchmark: str,
    systems: tuple[str, ...],
    split: str,
    protocol: str | None,
    representation: str | None,
    ids: Path | None,
    allow_missing: bool,
    similarity: bool,
    submissions: Path,
    as_json: bool,
    style: str | None,
) -> None:
    """Test which differences between systems are real.

    Each system is a prediction file, the slug of an entry, or a baseline.
    """
    from spokenqa.comparing import Comparison
    from spokenqa.files import pretty_json
    from spokenqa.predictions.transcripts import read_ids
    from spokenqa.reports.comparison import export_comparison, print_comparison
    from spokenqa.scoring import Result, evaluate
    from spokenqa.submissions.lookup import named_predictions

    found, subset = options.find_benchmark(benchmark, split), read_ids(ids) if ids else None
    results: dict[str, Result] = {}
    for name in systems:
        read = named_predictions(name, submissions, found, split, representation, subset)
        results[name if name not in results else f"{name} ({len(results) + 1})"] = evaluate(
            read, protocol, allow_missing, similarity
        )
    comparison = Comparison(results)
    if as_json:
        click.echo(pretty_json(comparison.to_dict()), nl=False)
    elif style:
        click.echo(export_comparison(comparison, style), nl=False)
    else:
        print_comparison(comparison)


@click.command()
@options.benchmark
@options.together(options.output, options.split, options.representation, options.ids, options.limit)
def export(
    benchmark: str, output: Path, split: str, representation: str | None, ids: Path | None, limit: int | None
) -> None:
    """Write the questions to answer, as JSON Lines."""
    import msgspec

    from spokenqa.files import protect_inputs, write

    protect_inputs(output, benchmark, ids)
    gold = options.load_gold(benchmark, split, representation, ids, limit)
    write(output, msgspec.json.Encoder().encode_lines([question.asked() for question in gold.questions]))
    options.finish(output, {})
