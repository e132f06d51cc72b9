"""A review of entries, as text for `submit` and `check` and as Markdown for a pull request."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from spokenqa.board.ranking import RankedResult
from spokenqa.results.comparison_report import signed_gap
from spokenqa.results.report import Report, Table, score_cells, score_columns, withheld_notes
from spokenqa_metrics.formatting import code, p_value, to_markdown

if TYPE_CHECKING:
    from spokenqa.board.checking import Review

_MAX_LINES = 40  # With each cut to _MAX_LINE, a comment stays under GitHub's 65,536 characters.
_MAX_LINE = 300


def _tables(ranks: Sequence[RankedResult], text: Callable[[str], str]) -> list[Table]:
    """Results with the same metrics share a table."""
    rows: dict[tuple[str, ...], list[list[str]]] = {}
    for ranked in ranks:
        scores = ranked.result.scored.scores
        columns = (*score_columns(scores.values)[1:], "Rank (range)", f"{scores.main.label} against the leader")
        rows.setdefault(("Entry", "Benchmark", *columns), []).append(_row(ranked, text))
    return [Table(header, cells, text_columns=2) for header, cells in rows.items()]


def _row(ranked: RankedResult, text: Callable[[str], str]) -> list[str]:
    rank, gap, scored = ranked.rank, ranked.gap, ranked.result.scored
    place = f"{rank.place} of {ranked.out_of} ({rank.range})" if rank else "not ranked: trained on it"
    place += ", tuned on it" if ranked.tuned else ""
    against = f"{signed_gap(gap)}, p {p_value(gap.p)}, {text(ranked.leader)}" if gap and ranked.leader else "–"
    track = str(scored.gold) + (", own audio" if scored.input.own_audio else "")
    track += ", closed book" if scored.input.closed_book else ""
    return [text(ranked.result.slug), track, *score_cells(scored.scores.parts["All"])[1:], place, against]


def _notes(review: "Review") -> list[str]:
    reasons = (ranked.gap.withheld for ranked in review.ranks if ranked.gap)
    return [*withheld_notes("A p-value, with its interval,", reasons), *review.notes]


def review_report(review: "Review") -> Report:
    report: Report = [*_tables(review.ranks, str), ""] if review.ranks else []
    for title, lines in (("Note", _notes(review)), ("For the maintainers", review.flags), ("Fault", review.faults)):
        report += [f"{title}: {line}" for line in lines]
    return report


def _listed(title: str, lines: Sequence[str]) -> list[str]:
    more = [f"- and {len(lines) - _MAX_LINES:,} more"] if len(lines) > _MAX_LINES else []
    # Backticks would lengthen the fences, and so the comment.
    items = [f"- {code(line[:_MAX_LINE].replace('`', chr(39)))}" for line in lines[:_MAX_LINES]]
    return [title, "", *items, *more, ""] if lines else []


def review_markdown(review: "Review", warnings: Sequence[str], commit: str) -> str:
    """Whatever came from the pull request stands in a code span."""
    lines = _listed("**Maintainers: this pull request changes more than one new entry.**", warnings)
    lines += ["### " + ("The check failed" if review.faults else "The check passed"), ""]
    lines += _listed("Run `spokenqa check` to see these faults on your own machine:", review.faults)
    if ranks := review.ranks[:_MAX_LINES]:
        names = [f"- {code(slug)} is {code(name)}" for slug, name in list(review.names.items())[:10]]
        lines += [*names, "", *(to_markdown(table.header, table.rows) for table in _tables(ranks, code))]
        lines += [f"{code(signature)}  " for signature in dict.fromkeys(r.result.scored.signature for r in ranks)] + [
            ""
        ]
    lines += _listed("**For the maintainers to look at**", review.flags) + _listed("Notes", _notes(review))
    return "\n".join([*lines, f"Computed for {code(commit[:12])} by the default branch's code.", ""])
