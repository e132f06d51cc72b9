"""A review of entries as the Markdown of a pull request's comment."""

from collections.abc import Sequence

from spokenqa.board.checks.review import Review, rank_tables
from spokenqa_metrics.formatting import code, to_markdown

_MAX_LINES = 40  # With each cut to _MAX_LINE, a comment stays under GitHub's 65,536 characters.
_MAX_LINE = 300


def _listed(title: str, lines: Sequence[str]) -> list[str]:
    """The Markdown lines of a list under its title, or none for an empty list."""
    if not lines:
        return []
    # Backticks would lengthen the fences, and so the comment.
    items = ["- " + code(line[:_MAX_LINE].replace("`", "'")) for line in lines[:_MAX_LINES]]
    if len(lines) > _MAX_LINES:
        items.append(f"- and {len(lines) - _MAX_LINES:,} more")
    return [title, "", *items, ""]


def review_markdown(review: Review, warnings: Sequence[str], commit: str) -> str:
    """The comment's text. Whatever came from the pull request stands in a code span."""
    lines = _listed("**Maintainers: this pull request changes more than one new entry.**", warnings)
    verdict = "failed" if review.faults else "passed"
    lines += [f"### The check {verdict}", ""]
    lines += _listed("Run `spokenqa check` to see these faults on your own machine:", review.faults)
    if ranks := review.ranks[:_MAX_LINES]:
        names = [f"- {code(slug)} is {code(name)}" for slug, name in list(review.names.items())[:10]]
        lines += [*names, "", *(to_markdown(table.header, table.rows) for table in rank_tables(ranks, code))]
        signatures = dict.fromkeys(ranked.result.scored.signature for ranked in ranks)
        lines += [*(f"{code(signature)}  " for signature in signatures), ""]
    lines += _listed("**For the maintainers to look at**", review.flags) + _listed("Notes", review.all_notes)
    return "\n".join([*lines, f"Computed for {code(commit[:12])} by the default branch's code.", ""])
