"""The report of `spokenqa compare`, for the terminal or to paste elsewhere."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from spokenqa.results.report import Grid, Report, score_cells, score_columns, withheld_notes
from spokenqa_metrics.differences import Difference
from spokenqa_metrics.formatting import code, figure, frame_to_csv, p_value, to_latex, to_markdown, with_interval

if TYPE_CHECKING:
    from spokenqa.results.comparison import Comparison

_SLICES = 5
_MAX_PAIRS_SLICED = 6


def signed_gap(difference: Difference) -> str:
    return with_interval(difference.mean, difference.ci, signed=True)


def _tables(comparison: "Comparison", text: Callable[[str], str]) -> list[Grid]:
    """`text` makes a user's name safe."""
    systems, pairs, seeded = [], [], _has_seeds(comparison)
    for name, rank in sorted(comparison.ranks.items(), key=lambda item: item[1].place):
        scores = comparison.scores[name]
        row = [
            text(name),
            str(comparison.results[name].input),
            f"{rank.place} ({rank.range})",
            *score_cells(scores.parts["All"]),
        ]
        systems.append(row + [str(len(scores.seeds) or 1), figure(scores.deviation(comparison.main), 2)] * seeded)
    for pair in comparison.pairs:
        main, *others = map(signed_gap, pair.differences.values())
        pairs.append([text(pair.a), text(pair.b), main, p_value(pair.main.p), p_value(pair.p_holm), *others])
    main, *others = (f"{metric.label}, A − B" for metric in comparison.metrics)
    tables = [
        Grid(
            [
                "System",
                "Input",
                "Rank (range)",
                *score_columns(scores.values),
                *["Seeds", f"{comparison.main.label} SD"] * seeded,
            ],
            systems,
            text_columns=2,
        ),
        Grid(["A", "B", main, "p", "p (Holm)", *others], pairs, text_columns=2),
    ]
    for pair in comparison.pairs[:_MAX_PAIRS_SLICED]:
        parts = {name: pair.slices[name] for name in ("HasAns", "NoAns") if name in pair.slices}
        rows = [
            [text(name), f"{gap.total:,}", signed_gap(gap), p_value(gap.p), f"{gap.wins:,}", f"{gap.losses:,}"]
            for name, gap in (parts | dict(pair.largest(_SLICES))).items()
        ]
        title = f"Where {text(pair.a)} and {text(pair.b)} differ most"
        tables.append(Grid([title, "Questions", main, "p", "A wins", "B wins"], rows))
    return tables


def _has_seeds(comparison: "Comparison") -> bool:
    return any(scores.seeds for scores in comparison.scores.values())


def signatures(comparison: "Comparison") -> list[str]:
    return list(dict.fromkeys(seed.signature for seeds in comparison.seeds.values() for seed in seeds))


def comparison_report(comparison: "Comparison") -> Report:
    return [*_tables(comparison, str), "", *_notes(comparison), *signatures(comparison)]


def _notes(comparison: "Comparison") -> list[str]:
    groups, pair = comparison.groups, comparison.pairs[0]
    withheld = withheld_notes(
        "A p-value, with its interval,", (gap.withheld for gap in (pair.main, *pair.slices.values()))
    )
    if any(result.predictions is None for result in comparison.results.values()):
        withheld.append(
            "Human is each judge against the others, so all are scored n-1, on the questions with two judges."
        )
        withheld.append(
            "To be above it is not to be superhuman: one judge is a noisy opinion, and models learn the consensus."
        )
    if pair.main.withheld:
        return withheld
    seeds = "and over the seeds that are given" if _has_seeds(comparison) else "not training seeds"
    return [
        f"Paired over {groups.count:,} {groups.kind}, {seeds}. Rank ranges follow p (Holm).",
        "Intervals and p are for one pair alone, and slices are not corrected for their number.",
        *withheld,
    ]


def latex_details(comparison: "Comparison") -> str:
    tables = [to_latex(table.header, table.rows) for table in _tables(comparison, str)]
    return "".join(f"\n{table}" for table in tables) + "".join(f"% {line}\n" for line in _notes(comparison))


def export_comparison(comparison: "Comparison", style: str, details: bool) -> str:
    if style == "csv":
        return frame_to_csv(comparison.to_pandas())
    if style == "latex":
        return comparison.to_latex(details)
    tables = [to_markdown(table.header, table.rows) for table in _tables(comparison, code)]
    return "\n".join(
        [
            *tables,
            " ".join(_notes(comparison)) + "\n",
            *(code(signature) + "\n" for signature in signatures(comparison)),
        ]
    )
