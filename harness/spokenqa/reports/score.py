"""The report of `spokenqa score`."""

import click

from spokenqa.benchmarks.types import MEETING
from spokenqa.reports.text import SCORE_COLUMNS, print_table, score_cells
from spokenqa.scoring import Result
from spokenqa_leaderboard.tables import with_interval


def print_score(result: Result, slices: bool) -> None:
    gold, meeting = result.gold, result.gold.task is MEETING
    name = gold.benchmark.dataset.title if gold.benchmark.input == "own" else str(gold)
    about = [
        name,
        gold.representation and f"representation {gold.representation}",
        gold.benchmark.typed and f"input {result.input}",
        gold.whole and f"a subset of {len(gold.questions):,} of {len(gold.whole.questions):,} questions",
        gold.benchmark.dataset.invented and "an invented sample",
    ]
    click.echo(
        f"{result.predictions.name if result.predictions else 'Human'} on {', '.join(map(str, filter(None, about)))}"
    )
    click.secho(
        f"F1 {with_interval(result.f1, result.f1_ci)}   EM {with_interval(result.exact, result.exact_ci)}",
        bold=True,
    )

    rows = []
    for protocol in dict.fromkeys([result.protocol, *(gold.task.protocols if meeting else ())]):
        for part, summary in result.under(protocol).scores.parts.items():
            if gold.has_unanswerable or part == "All":
                rows.append([protocol if part == "All" else "", part, *score_cells(summary)])
        # SQuAD 2.0 has no second opinion on unanswerable questions, so a human score would cover only the rest.
        comparable = result.predictions and (meeting or not gold.has_unanswerable)
        if comparable and (human := gold.judge(protocol).human.parts["All"]).total:
            rows.append(["", "Human" if meeting else "Human (typed, n-1)", *score_cells(human)])
    print_table(["Protocol", "", *SCORE_COLUMNS], rows, 2)
    if slices:
        rows = [
            [name if i == 0 else "", value, *score_cells(summary)]
            for name, values in result.slices.items()
            for i, (value, summary) in enumerate(values.items())
        ]
        print_table(["Slice", "", *SCORE_COLUMNS], rows, 2)

    click.echo(f"\nIntervals resample {gold.resampler.groups:,} {gold.task.groups}, not training seeds.")
    if result.predictions:
        unplaced = f"Unplaced: {result.unplaced:,}. " if meeting else ""
        click.echo(f"{unplaced}Missing, scored 0: {result.missing:,}. Other ids ignored: {result.ignored:,}.")
    if result.unplaced:
        click.echo("Unplaced answers quote text that is not in the transcript, and count as wrong.")
        click.echo("Send an answer's parts as a list, or move loose quotes onto the text with --align.")
    click.echo(result.signature)
