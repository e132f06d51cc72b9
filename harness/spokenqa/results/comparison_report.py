"""The report of `spokenqa compare`, for the terminal or to paste elsewhere."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from spokenqa.results.report import Report, Table, score_cells, score_columns
from spokenqa_metrics.differences import Difference
from spokenqa_metrics.formatting import code, frame_to_csv, p_value, to_latex, to_markdown, with_interval

if TYPE_CHECKING:
    from spokenqa.results.comparison import Comparison

_SLICES = 5
_MAX_PAIRS_SLICED = 6


def signed_gap(difference: Difference) -> str:
    return with_interval(difference.mean, difference.ci, signed=True)


def _tables(comparison: "Comparison", text: Callable[[str], str]) -> list[Table]:
    """`text` makes a user's name safe."""
    systems, pairs = [], []
    for name, rank in sorted(comparison.ranks.items(), key=lambda item: item[1].place):
        result = comparison.results[name]
        scores = score_cells(result.scores.parts["All"])
        systems.append([text(name), result.input.name, f"{rank.place} ({rank.range})", *scores])
    for pair in comparison.pairs:
        main, *others = map(signed_gap, pair.differences.values())
        pairs.append([text(pair.a), text(pair.b), main, p_value(pair.main.p), p_value(pair.p_holm), *others])
    main, *others = (f"{metric.label}, A − B" for metric in result.scores.main_first)
    tables = [
        Table(["System", "Input", "Rank (range)", *score_columns(result.scores.values)], systems, text_columns=2),
        Table(["A", "B", main, "p", "p (Holm)", *others], pairs, text_columns=2),
    ]
    for pair in comparison.pairs[:_MAX_PAIRS_SLICED]:
        parts = {name: pair.slices[name] for name in ("HasAns", "NoAns") if name in pair.slices}
        rows = [
            [name, f"{gap.total:,}", signed_gap(gap), p_value(gap.p), f"{gap.wins:,}", f"{gap.losses:,}"]
            for name, gap in (parts | dict(pair.largest(_SLICES))).items()
        ]
        title = f"Where {text(pair.a)} and {text(pair.b)} differ most"
        tables.append(Table([title, "Questions", main, "p", "A wins", "B wins"], rows))
    return tables


def _signatures(comparison: "Comparison") -> list[str]:
    return list(dict.fromkeys(result.signature for result in comparison.results.values()))


def comparison_report(comparison: "Comparison") -> Report:
    groups = next(iter(comparison.results.values())).gold.task.groups
    return [
        *_tables(comparison, str),
        "",
        f"Paired over resamples of {comparison.resampler.groups:,} {groups}, not training seeds.",
        "The p-values of slices are not corrected for their number.",
        *_signatures(comparison),
    ]


def export_comparison(comparison: "Comparison", style: str) -> str:
    if style == "csv":
        return frame_to_csv(comparison.to_pandas())
    if style == "latex":
        tables = [to_latex(table.header, table.rows) for table in _tables(comparison, str)]
        return "\n".join(tables) + "".join(f"% {signature}\n" for signature in _signatures(comparison))
    tables = [to_markdown(table.header, table.rows) for table in _tables(comparison, code)]
    return "\n".join([*tables, *(code(signature) + "\n" for signature in _signatures(comparison))])
