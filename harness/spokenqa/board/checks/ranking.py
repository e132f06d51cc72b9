"""Where an entry's results would stand on the board."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spokenqa.board.entries.stored import EntryResult
from spokenqa.conditions.condition import Condition
from spokenqa_metrics.differences import Difference, Rank, paired_difference, rank_all


@dataclass(frozen=True)
class RankedResult:
    """A result with its place on the board, and its distance from the leader."""

    result: EntryResult
    rank: Rank | None = None
    """Its place, which is None for a system that was trained on the split."""
    tuned: bool = False
    out_of: int = 0
    leader: str | None = None
    """The best of the other entries."""
    gap: Difference | None = None


def _track(result: EntryResult) -> tuple[str, Condition]:
    return result.listed.key, result.scored.condition.track


def ranked(subjects: Sequence[EntryResult], everyone: Sequence[EntryResult]) -> Iterator[RankedResult]:
    """Rank each subject among the results on its track. `everyone` includes the subjects."""
    tracks: dict[tuple[str, Condition], dict[EntryResult, Rank]] = {}
    for subject in subjects:
        scores, track = subject.scored.scores, _track(subject)
        if subject.trained:
            yield RankedResult(subject)
            continue
        if track not in tracks:
            rivals = [other for other in everyone if _track(other) == track and not other.trained]
            values = np.array([other.scored.scores.ranking for other in rivals])
            tracks[track] = dict(zip(rivals, rank_all(values, scores.groups).ranks, strict=True))
        ranks = tracks[track]
        standing = RankedResult(subject, ranks[subject], tuned=subject.tuned, out_of=len(ranks))
        if others := [other for other in ranks if other is not subject]:
            leader = min(others, key=lambda other: ranks[other].place)
            gap = paired_difference(scores.ranking, leader.scored.scores.ranking, scores.groups)
            standing = replace(standing, leader=leader.slug, gap=gap)
        yield standing
