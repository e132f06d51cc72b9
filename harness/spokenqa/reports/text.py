"""Plain tables for the terminal. Cells are never read as markup."""

from collections.abc import Iterable, Sequence

import click
from rich.cells import cell_len

from spokenqa_leaderboard.tables import with_interval
from spokenqa_metrics.scores import Summary

SCORE_COLUMNS = ("Questions", "EM (95% interval)", "F1 (95% interval)")


def score_cells(summary: Summary) -> list[str]:
    return [
        f"{summary.total:,}",
        with_interval(summary.exact, summary.exact_ci),
        with_interval(summary.f1, summary.f1_ci),
    ]


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """Nothing is wrapped or cut, so a table survives a pipe or a narrow terminal."""
    lines = [header, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    click.echo()
    for line in lines:
        padding = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [cell + padding[i] if i < text_columns else padding[i] + cell for i, cell in enumerate(line)]
        click.secho("   ".join(cells).rstrip(), bold=line is header or None)
