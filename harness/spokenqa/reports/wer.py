"""The report of `spokenqa wer`."""

from collections.abc import Mapping, Sequence

import click

from spokenqa.reports.text import print_table
from spokenqa_leaderboard.tables import with_interval
from spokenqa_metrics.transcription import ErrorRate


def print_wer(
    title: str, overall: ErrorRate, by_type: Mapping[str, ErrorRate], common: Sequence[tuple[tuple[str, str], int]]
) -> None:
    click.echo(title)
    rows = [
        [
            name,
            f"{r.total:,}",
            with_interval(r.wer_mean, r.wer_mean_ci, 4),
            with_interval(r.wer_pooled, r.wer_pooled_ci, 4),
        ]
        for name, r in {"All": overall, **by_type}.items()
    ]
    print_table(["Type", "Questions", "Mean WER (95% interval)", "Pooled WER (95% interval)"], rows)
    click.echo("\nThe mean averages each question's WER, as the paper does. Types are the transcript's.")
    if common:
        print_table(["Said", "Heard", "Times"], [[said, heard, str(count)] for (said, heard), count in common], 2)
