"""The report of `spokenqa compare`, for the terminal or to paste elsewhere."""

from collections.abc import Callable

from spokenqa.common.errors import printable
from spokenqa.results.paired import PairedSystems
from spokenqa.results.report import Grid, Report, score_cells, score_columns, withheld_notes
from spokenqa.results.score_report import QUEUEING_NOTE
from spokenqa_metrics.differences import Difference
from spokenqa_metrics.formatting import code, figure, p_value, to_latex, to_markdown, with_interval
from spokenqa_metrics.scorer import CORRECT, F1

_SLICES = 5
_MAX_PAIRS_SLICED = 6
_EFFORT_COLUMNS = {
    "seconds_median": ("Seconds, median", ".2f"),
    "seconds_p95": ("95th percentile", ".2f"),
    "concurrency": ("Requests at once", "d"),
    "prompt_tokens": ("Tokens read", ","),
    "completion_tokens": ("Tokens written", ","),
}


def signed_gap(difference: Difference) -> str:
    return with_interval(difference.mean, difference.ci, signed=True)


def _tables(comparison: PairedSystems, text: Callable[[str], str]) -> list[Grid]:
    """`text` makes a user's name safe."""
    systems, pairs, seeded = [], [], _has_seeds(comparison)
    for name, rank in sorted(comparison.ranks.items(), key=lambda item: item[1].place):
        scores = comparison.scores[name]
        row = [
            text(name),
            str(comparison.results[name].condition),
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
    tables += _effort_table(comparison, text)
    for pair in comparison.pairs[:_MAX_PAIRS_SLICED]:
        parts = {name: pair.slices[name] for name in ("HasAns", "NoAns") if name in pair.slices}
        rows = [
            [text(name), f"{gap.total:,}", signed_gap(gap), p_value(gap.p), f"{gap.wins:,}", f"{gap.losses:,}"]
            for name, gap in (parts | dict(pair.largest(_SLICES))).items()
        ]
        title = f"Where {text(pair.a)} and {text(pair.b)} differ most"
        tables.append(Grid([title, "Questions", main, "p", "A wins", "B wins"], rows))
    return tables


def _effort_table(comparison: PairedSystems, text: Callable[[str], str]) -> list[Grid]:
    """Each system's latency and tokens, if any has them."""
    efforts = {name: result.effort() for name, result in comparison.results.items()}
    shown = {key: column for key, column in _EFFORT_COLUMNS.items() if any(key in own for own in efforts.values())}
    if not shown:
        return []
    rows = [
        [text(name), *(format(own[key], style) if key in own else "–" for key, (_, style) in shown.items())]
        for name, own in efforts.items()
    ]
    return [Grid(["System", *(heading for heading, _ in shown.values())], rows)]


def _other_order(comparison: PairedSystems, text: Callable[[str], str]) -> list[str]:
    """A note for when F1 and Correct would put the systems in different orders."""
    if not {F1, CORRECT} <= set(comparison.metrics) or comparison.main not in (F1, CORRECT):
        return []
    (other,) = {F1, CORRECT} - {comparison.main}
    order = comparison.order_by(other)
    if order == comparison.order_by(comparison.main):
        return []
    names = ", ".join(map(text, order))
    return [
        f"{other.label} orders them differently: {names}. To rank by it, pass --metric {other.key}.",
        "F1 favours short answers, and Correct can reward a reply that copies the passage.",
    ]


def _caveats(comparison: PairedSystems, text: Callable[[str], str]) -> list[str]:
    lines = _other_order(comparison, text)
    for name, result in comparison.results.items():
        if result.record:
            lines += [text(f"{name}: {printable(caveat, 500)}") for caveat in result.record.caveats()]
    if any(result.latency and result.latency.concurrency > 1 for result in comparison.results.values()):
        lines.append(QUEUEING_NOTE)
    for name, result in comparison.results.items():
        if result.grades:
            lines.append(f"The grader and the rule disagree on {len(result.disagreements):,} answers of {text(name)}.")
    return lines


def _has_seeds(comparison: PairedSystems) -> bool:
    return any(scores.seeds for scores in comparison.scores.values())


def signatures(comparison: PairedSystems) -> list[str]:
    return list(dict.fromkeys(seed.signature for seeds in comparison.seeds.values() for seed in seeds))


def comparison_report(comparison: PairedSystems) -> Report:
    return [*_tables(comparison, str), "", *_caveats(comparison, str), *_notes(comparison), *signatures(comparison)]


def _notes(comparison: PairedSystems) -> list[str]:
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


def latex_details(comparison: PairedSystems) -> str:
    tables = [to_latex(table.header, table.rows) for table in _tables(comparison, str)]
    return "".join(f"\n{table}" for table in tables) + "".join(f"% {line}\n" for line in _notes(comparison))


def comparison_markdown(comparison: PairedSystems) -> str:
    tables = [to_markdown(table.header, table.rows) for table in _tables(comparison, code)]
    signed = [code(signature) + "\n" for signature in signatures(comparison)]
    return "\n".join([*tables, " ".join([*_caveats(comparison, code), *_notes(comparison)]) + "\n", *signed])
