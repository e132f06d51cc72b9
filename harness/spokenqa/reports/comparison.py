"""The report of `spokenqa compare`, for the terminal or to paste elsewhere."""

from collections.abc import Callable

import click

from spokenqa.comparing import Comparison
from spokenqa.reports.text import SCORE_COLUMNS, print_table, score_cells
from spokenqa_leaderboard.tables import code, frame_to_csv, p_value, to_latex, to_markdown, with_interval
from spokenqa_metrics.comparison import Difference

_SLICES = 5
_MAX_PAIRS_SLICED = 6


def _gap(difference: Difference) -> str:
    return with_interval(difference.mean, difference.ci, signed=True)


def _tables(comparison: Comparison, text: Callable[[str], str]) -> list[tuple[list[str], list[list[str]], int]]:
    """Header, rows and the number of text columns. `text` makes a user's name safe."""
    ranked = sorted(comparison.ranks.items(), key=lambda item: item[1].place)
    systems = [
        [text(name), result.input, f"{rank.place} ({rank.range})", *score_cells(result.scores.parts["All"])]
        for name, rank in ranked
        for result in [comparison.results[name]]
    ]
    pairs = [
        [text(pair.a), text(pair.b), _gap(pair.f1), p_value(pair.f1.p), p_value(pair.p_holm), _gap(pair.exact)]
        for pair in comparison.pairs
    ]
    tables = [
        (["System", "Input", "Rank (range)", *SCORE_COLUMNS], systems, 2),
        (["A", "B", "F1, A − B", "p", "p (Holm)", "EM, A − B"], pairs, 2),
    ]
    for pair in comparison.pairs[:_MAX_PAIRS_SLICED]:
        parts = {name: pair.slices[name] for name in ("HasAns", "NoAns") if name in pair.slices}
        rows = [
            [name, f"{gap.total:,}", _gap(gap), p_value(gap.p), f"{gap.wins:,}", f"{gap.losses:,}"]
            for name, gap in (parts | dict(pair.largest(_SLICES))).items()
        ]
        title = f"Where {text(pair.a)} and {text(pair.b)} differ most"
        tables.append(([title, "Questions", "F1, A − B", "p", "A wins", "B wins"], rows, 1))
    return tables


def print_comparison(comparison: Comparison) -> None:
    for header, rows, text_columns in _tables(comparison, str):
        print_table(header, rows, text_columns)
    gold = next(iter(comparison.results.values())).gold
    click.echo(f"\nPaired over resamples of {gold.resampler.groups:,} {gold.task.groups}, not training seeds.")
    click.echo("The p-values of slices are not corrected for their number.")
    click.echo("\n".join(dict.fromkeys(result.signature for result in comparison.results.values())))


def export_comparison(comparison: Comparison, style: str) -> str:
    if style == "csv":
        return frame_to_csv(comparison.to_pandas())
    signatures = dict.fromkeys(result.signature for result in comparison.results.values())
    if style == "latex":
        tables = [to_latex(header, rows) for header, rows, _ in _tables(comparison, str)]
        return "\n".join(tables) + "".join(f"% {signature}\n" for signature in signatures)
    tables = [to_markdown(header, rows) for header, rows, _ in _tables(comparison, code)]
    return "\n".join([*tables, *(code(signature) + "\n" for signature in signatures)])
