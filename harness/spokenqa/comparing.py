"""Several systems on the same questions: their ranks, their paired differences and where those are largest."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from spokenqa.errors import InputError
from spokenqa.scoring import Result
from spokenqa_metrics.comparison import Difference, holm, paired_difference, rank_ranges
from spokenqa_metrics.scores import Slices

if TYPE_CHECKING:
    import pandas as pd

MIN_SLICE = 20
"""Smaller slices are left out of "differ most", which noise would otherwise fill."""


@dataclass(frozen=True)
class Pair:
    """`a` minus `b`. `p_holm` is the F1 p-value, corrected for the number of pairs."""

    a: str
    b: str
    f1: Difference
    exact: Difference
    p_holm: float | None
    slices: dict[str, Difference]

    def largest(self, count: int) -> list[tuple[str, Difference]]:
        sizable = [(name, gap) for name, gap in self.slices.items() if gap.total >= min(MIN_SLICE, self.f1.total / 4)]
        return sorted(sizable, key=lambda item: -abs(item[1].mean))[:count]


class Comparison:
    def __init__(self, results: Mapping[str, Result]) -> None:
        if len(results) < 2:
            raise InputError("Comparing takes two or more systems.")
        self.results = dict(results)
        first = next(iter(results.values()))
        for name, result in results.items():
            if list(result.gold.by_id) != list(first.gold.by_id) or result.protocol != first.protocol:
                raise InputError(
                    f"{name} was scored on other questions or by another protocol than {next(iter(results))} "
                    f"({result.signature} against {first.signature}). Choose common questions with --ids."
                )
            if result.predictions is None:
                raise InputError("Human scores cannot be paired with a system's: some questions have none.")
        self.resampler = first.gold.resampler
        ranks = rank_ranges(np.array([result.scores.f1 for result in results.values()]), self.resampler)
        self.ranks = dict(zip(results, ranks, strict=True))
        names = list(combinations(results, 2))
        gaps = [paired_difference(results[a].scores.f1, results[b].scores.f1, self.resampler) for a, b in names]
        adjusted = holm([1.0 if gap.p is None else gap.p for gap in gaps])
        self.pairs = [
            self._pair(a, b, gap, None if gap.p is None else p)
            for (a, b), gap, p in zip(names, gaps, adjusted, strict=True)
        ]

    def _pair(self, a: str, b: str, f1: Difference, p_holm: float | None) -> Pair:
        ours, theirs = self.results[a], self.results[b]
        answerable = ours.scores.answerable
        # Slices by transcription quality are those of the first of the two that has them.
        masks: Slices = {**theirs.masks, **ours.masks}
        parts = {"HasAns": answerable, "NoAns": ~answerable} if 0 < answerable.sum() < len(answerable) else {}
        parts |= {f"{name}={value}": mask for name, values in masks.items() for value, mask in values.items()}
        slices = {
            name: paired_difference(ours.scores.f1, theirs.scores.f1, self.resampler, mask)
            for name, mask in parts.items()
        }
        exact = paired_difference(ours.scores.exact, theirs.scores.exact, self.resampler)
        return Pair(a, b, f1, exact, p_holm, slices)

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        systems = [
            {
                "name": name,
                "input": result.input,
                "rank": asdict(self.ranks[name]),
                **result.scores.squad_keys(),
                "signature": result.signature,
            }
            for name, result in self.results.items()
        ]
        return {"systems": systems, "pairs": [asdict(pair) for pair in self.pairs]}

    def to_pandas(self) -> "pd.DataFrame":
        """The F1 difference of each pair, on all questions and on each slice."""
        import pandas as pd

        return pd.DataFrame(
            {
                "a": pair.a,
                "b": pair.b,
                "slice": name,
                "questions": gap.total,
                "f1_difference": gap.mean,
                "low": gap.ci[0] if gap.ci else None,
                "high": gap.ci[1] if gap.ci else None,
                "p": gap.p,
                "p_holm": pair.p_holm if name == "All" else None,
                "wins": gap.wins,
                "losses": gap.losses,
            }
            for pair in self.pairs
            for name, gap in {"All": pair.f1, **pair.slices}.items()
        )
