"""What the check of entries found, and how `submit` and `check` print it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from spokenqa.board.checks.ranking import RankedResult
from spokenqa.board.entries.stored import EntryResult
from spokenqa.conditions.condition import Condition
from spokenqa.results.comparison_report import signed_gap
from spokenqa.results.report import Grid, Report, Reported, score_cells, score_columns, withheld_notes
from spokenqa_metrics.formatting import p_value


@dataclass(repr=False)
class Review(Reported):
    faults: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    """What a maintainer should look at, though it is no fault."""
    notes: list[str] = field(default_factory=list)
    ranks: list[RankedResult] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    results: list[EntryResult] = field(default_factory=list)
    to_run: list[EntryResult] = field(default_factory=list)
    """The results whose models CI would run."""
    changes_entries: bool = False

    @property
    def all_notes(self) -> list[str]:
        reasons = (ranked.gap.withheld for ranked in self.ranks if ranked.gap)
        return [*withheld_notes("A p-value, with its interval,", reasons), *self.notes]

    def report(self) -> Report:
        report: Report = []
        if self.ranks:
            report += [*rank_tables(self.ranks, str), ""]
        for title, lines in (("Note", self.all_notes), ("For the maintainers", self.flags), ("Fault", self.faults)):
            report += [f"{title}: {line}" for line in lines]
        return report


def rank_tables(ranks: Sequence[RankedResult], text: Callable[[str], str]) -> list[Grid]:
    """The ranks, with a table for each set of metrics. `text` makes a user's name safe."""
    rows: dict[tuple[str, ...], list[list[str]]] = {}
    for ranked in ranks:
        scores = ranked.result.scored.scores
        columns = (*score_columns(scores.values)[1:], "Rank (range)", f"{scores.main.label} against the leader")
        rows.setdefault(("Entry", "Benchmark", *columns), []).append(_row(ranked, text))
    return [Grid(header, cells, text_columns=2) for header, cells in rows.items()]


def _row(ranked: RankedResult, text: Callable[[str], str]) -> list[str]:
    rank, gap, scored = ranked.rank, ranked.gap, ranked.result.scored
    place = "not ranked: trained on it"
    if rank:
        place = f"{rank.place} of {ranked.out_of} ({rank.range})"
    if ranked.tuned:
        place += ", tuned on it"
    against = "–"
    if gap and ranked.leader:
        against = f"{signed_gap(gap)}, p {p_value(gap.p)}, {text(ranked.leader)}"
    track = str(scored.gold)
    if scored.condition != Condition(scored.gold.source):
        track += f", {text(str(scored.condition))}"
    return [text(ranked.result.slug), track, *score_cells(scored.scores.parts["All"])[1:], place, against]
