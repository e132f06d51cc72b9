"""A review of entries, as text for `submit` and `check` and as Markdown for a pull request."""

from collections.abc import Callable, Sequence

import click

from spokenqa.reports.text import print_table, score_cells
from spokenqa.submissions.review import Review
from spokenqa.submissions.standing import Standing
from spokenqa_leaderboard.tables import code, p_value, to_markdown, with_interval

_HEADER = ["Entry", "Benchmark", "EM (95% interval)", "F1 (95% interval)", "Rank (range)", "F1 against the leader"]
_MAX_LINES = 40  # With each cut to _MAX_LINE, a comment stays under GitHub's 65,536 characters.
_MAX_LINE = 300


def _row(standing: Standing, text: Callable[[str], str]) -> list[str]:
    rank, gap, result = standing.rank, standing.gap, standing.result
    place = f"{rank.place} of {standing.field} ({rank.range})" if rank else "not ranked: trained on it"
    against = "–"
    if gap and standing.leader:
        against = f"{with_interval(gap.mean, gap.ci, signed=True)}, p {p_value(gap.p)}, {text(standing.leader)}"
    track = str(result.gold) + (", own audio" if result.input != result.gold.benchmark.input else "")
    scores = score_cells(result.scores.parts["All"])[1:]
    return [text(standing.slug), track, *scores, place + (", tuned on it" if standing.tuned else ""), against]


def print_review(review: Review) -> None:
    if review.standings:
        print_table(_HEADER, [_row(standing, str) for standing in review.standings], 2)
        click.echo()
    for title, lines in (("Note", review.notes), ("For the maintainers", review.flags), ("Fault", review.faults)):
        for line in lines:
            click.echo(f"{title}: {line}")


def _listed(title: str, lines: Sequence[str]) -> list[str]:
    more = [f"- and {len(lines) - _MAX_LINES:,} more"] if len(lines) > _MAX_LINES else []
    # Backticks would lengthen the fences, and so the comment.
    items = [f"- {code(line[:_MAX_LINE].replace('`', chr(39)))}" for line in lines[:_MAX_LINES]]
    return [title, "", *items, *more, ""] if lines else []


def review_markdown(review: Review, warnings: Sequence[str], commit: str) -> str:
    """Whatever came from the pull request stands in a code span."""
    lines = _listed("**Maintainers: this pull request changes more than one new entry.**", warnings)
    lines += ["### " + ("The check failed" if review.faults else "The check passed"), ""]
    lines += _listed("Run `spokenqa check` to see these faults on your own machine:", review.faults)
    if standings := review.standings[:_MAX_LINES]:
        names = [f"- {code(slug)} is {code(name)}" for slug, name in list(review.names.items())[:10]]
        lines += [*names, "", to_markdown(_HEADER, [_row(standing, code) for standing in standings])]
        lines += [f"{code(signature)}  " for signature in dict.fromkeys(s.result.signature for s in standings)] + [""]
    lines += _listed("**For the maintainers to look at**", review.flags) + _listed("Notes", review.notes)
    return "\n".join([*lines, f"Computed for {code(commit[:12])} by the default branch's code.", ""])
