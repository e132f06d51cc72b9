"""Where an entry would stand on the board, and whether its answers look copied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from spokenqa.benchmarks.types import MEETING
from spokenqa.predictions.file import Predictions
from spokenqa.scoring import Result, evaluate
from spokenqa.submissions.entries import Stored
from spokenqa_metrics.comparison import Difference, Rank, paired_difference, rank_ranges
from spokenqa_metrics.judging import Scorer

# The share of answers equal to some judge's above which no known system gets. Judges agree less in meetings.
_GOLD_MEETING, _GOLD_PASSAGE = 0.85, 0.95
# Good systems agree where they are right. Only copies also give the same wrong answers, abstentions aside.
_SAME, _SAME_ERRORS, _MIN_ERRORS = 0.95, 0.9, 10
_SAMPLE = 600


@dataclass(frozen=True, eq=False)
class Contender:
    stored: Stored
    predictions: Predictions

    @cached_property
    def result(self) -> Result:
        return evaluate(self.predictions)

    @cached_property
    def sample(self) -> list[tuple[Scorer[Any], Any]]:
        """Evenly spread answers as their scorers see them, so that reformatting does not hide a copy."""
        gold = self.predictions.gold
        pairs = list(zip(gold.judge(gold.task.protocol(None)).scorers, gold.by_id, strict=True))
        return [
            (scorer, scorer.form(self.predictions.answers[key])) for scorer, key in pairs[:: 1 + len(pairs) // _SAMPLE]
        ]

    @property
    def track(self) -> tuple[str, str]:
        return self.stored.claim.key, self.stored.claim.input


@dataclass(frozen=True)
class Standing:
    slug: str
    result: Result
    tuned: bool
    rank: Rank | None = None
    field: int = 0
    leader: str | None = None
    """The best of the other entries."""
    gap: Difference | None = None


def standings(subjects: Sequence[Contender], everyone: Sequence[Contender]) -> Iterator[Standing]:
    """`everyone` includes the subjects."""
    tracks: dict[tuple[str, str], dict[Contender, Rank]] = {}
    for subject in subjects:
        slug, result, resampler = subject.stored.slug, subject.result, subject.result.gold.resampler
        if subject.stored.trained:
            yield Standing(slug, result, False)
            continue
        if subject.track not in tracks:
            field = [other for other in everyone if other.track == subject.track and not other.stored.trained]
            ranked = rank_ranges(np.array([other.result.scores.f1 for other in field]), resampler)
            tracks[subject.track] = dict(zip(field, ranked, strict=True))
        ranks = tracks[subject.track]
        leader = min((other for other in ranks if other is not subject), key=lambda c: ranks[c].place, default=None)
        gap = paired_difference(result.scores.f1, leader.result.scores.f1, resampler) if leader else None
        best = leader.stored.slug if leader else None
        yield Standing(slug, result, subject.stored.tuned, ranks[subject], len(ranks), best, gap)


def copy_flags(subjects: Sequence[Contender], everyone: Sequence[Contender]) -> Iterator[str]:
    numbers: dict[Any, int] = {}
    coded = {one: np.array([numbers.setdefault(form, len(numbers)) for _, form in one.sample]) for one in everyone}
    for subject in subjects:
        stored, gold = subject.stored, subject.predictions.gold
        if stored.submission.baseline:
            continue
        where = f"{stored.slug}/{stored.claim.file('predictions')}"
        right = np.array([form in scorer.judges for scorer, form in subject.sample])
        if right.mean() >= (_GOLD_MEETING if gold.task is MEETING else _GOLD_PASSAGE) and not stored.trained:
            yield f"{where} looks copied from gold: {right.mean():.0%} of sampled answers equal a judge's."
        wrong = ~right & np.array([form != scorer.form(()) for scorer, form in subject.sample])
        for other in everyone:
            theirs = other.predictions.gold
            if other is subject or (theirs.benchmark.dataset, theirs.split) != (
                gold.benchmark.dataset,
                gold.split,
            ):
                continue
            same = coded[subject] == coded[other]
            if same.mean() >= _SAME and wrong.sum() >= _MIN_ERRORS and same[wrong].mean() >= _SAME_ERRORS:
                source = f"{other.stored.slug} on {theirs}"
                yield f"{where} looks copied from {source}: {same.mean():.0%} of a sample agrees, errors too."
