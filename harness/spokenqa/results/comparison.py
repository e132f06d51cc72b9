"""Several systems on the same questions: their ranks, their paired differences and where those are largest."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from spokenqa.common.errors import InputError
from spokenqa.results.comparison_report import comparison_report
from spokenqa.results.report import Report, Reported
from spokenqa.results.result import Result
from spokenqa_metrics.differences import Difference, Ranking, paired_difference
from spokenqa_metrics.scorer import Metric
from spokenqa_metrics.uncertainty import Mask

if TYPE_CHECKING:
    import pandas as pd

MIN_SLICE = 20
"""Smaller slices are left out of "differ most", which noise would otherwise fill."""


@dataclass(frozen=True)
class Pair:
    """`a` minus `b`. Each metric's difference is an attribute, such as `f1`."""

    a: str
    b: str
    differences: dict[Metric, Difference]
    """The metric that ranks comes first. `p_holm` and `slices` are by that one."""
    p_holm: float | None
    """The p-value, corrected for the number of pairs."""
    slices: dict[str, Difference]

    @property
    def main(self) -> Difference:
        return next(iter(self.differences.values()))

    def __getattr__(self, name: str) -> Difference:
        for metric, difference in vars(self).get("differences", {}).items():
            if metric.key == name:
                return cast(Difference, difference)
        raise AttributeError(f"A pair has no {name!r}.")

    def largest(self, count: int) -> list[tuple[str, Difference]]:
        least = min(MIN_SLICE, self.main.total / 4)
        sizable = [(name, gap) for name, gap in self.slices.items() if gap.total >= least]
        return sorted(sizable, key=lambda item: -abs(item[1].mean))[:count]

    def to_dict(self) -> dict[str, Any]:
        differences = {metric.key: asdict(gap) for metric, gap in self.differences.items()}
        slices = {name: asdict(gap) for name, gap in self.slices.items()}
        return {"a": self.a, "b": self.b, **differences, "p_holm": self.p_holm, "slices": slices}


class Comparison(Reported):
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
            if result.gold is not first.gold and result.gold.answers_checksum != first.gold.answers_checksum:
                raise InputError(
                    f"{name} and {next(iter(results))} were scored against different gold texts or answers "
                    f"({result.signature} against {first.signature}). "
                    f"Score both against one. {first.gold.benchmark.dataset.caveat}".strip()
                )
            if result.grades:
                raise InputError(f"{name} holds a grader's verdicts, which never rank. Score it without one.")
            if result.predictions is None:
                raise InputError("Human scores cannot be paired with a system's: some questions have none.")
        # A metric that ranks only closed-book systems gives way as soon as one had the context.
        self.groups = first.scores.groups
        self.metrics = min(results.values(), key=lambda result: result.input.closed_book).scores.main_first
        self.main = self.metrics[0]
        ranking = Ranking(np.array([result.scores.values[self.main] for result in results.values()]), self.groups)
        self.ranks = dict(zip(results, ranking.ranks, strict=True))
        self.pairs = [
            self._pair(a, b, p_holm=float(ranking.p_holm[i, j]))
            for (i, a), (j, b) in combinations(enumerate(results), 2)
        ]

    def report(self) -> Report:
        return comparison_report(self)

    def _pair(self, a: str, b: str, p_holm: float) -> Pair:
        ours, theirs = self.results[a], self.results[b]
        answerable = ours.scores.answerable
        parts = {"HasAns": answerable, "NoAns": ~answerable} if 0 < answerable.sum() < len(answerable) else {}
        parts |= _slices({a: ours, b: theirs})
        slices = {
            name: paired_difference(ours.scores.values[self.main], theirs.scores.values[self.main], self.groups, mask)
            for name, mask in parts.items()
        }
        differences = {
            metric: paired_difference(ours.scores.values[metric], theirs.scores.values[metric], self.groups)
            for metric in self.metrics
        }
        return Pair(a, b, differences, p_holm=None if differences[self.main].withheld else p_holm, slices=slices)

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        systems = [
            {
                "name": name,
                "input": str(result.input),
                "rank": asdict(self.ranks[name]),
                **result.scores.squad_keys(),
                "signature": result.signature,
            }
            for name, result in self.results.items()
        ]
        return {"systems": systems, "pairs": [pair.to_dict() for pair in self.pairs]}

    def to_pandas(self) -> "pd.DataFrame":
        """Each pair's difference by the metric that ranks, on all questions and on each slice."""
        import pandas as pd

        return pd.DataFrame(
            {
                "a": pair.a,
                "b": pair.b,
                "slice": name,
                "questions": gap.total,
                f"{self.main.key}_difference": gap.mean,
                "low": gap.ci[0] if gap.ci else None,
                "high": gap.ci[1] if gap.ci else None,
                "p": gap.p,
                "p_holm": pair.p_holm if name == "All" else None,
                "wins": gap.wins,
                "losses": gap.losses,
                "withheld": gap.withheld,
            }
            for pair in self.pairs
            for name, gap in {"All": pair.main, **pair.slices}.items()
        )


def _slices(pair: Mapping[str, Result]) -> dict[str, Mask]:
    """A way of slicing that the two do not share, as by each one's own transcripts, says whose it is."""
    slices: dict[str, Mask] = {}
    for system, result in sorted(pair.items()):
        for name, masks in result.masks.items():
            shared = all(_same(masks, other.masks.get(name, {})) for other in pair.values())
            title = name if shared else f"{name} of {system}"
            slices |= {f"{title}={value}": mask for value, mask in masks.items()}
    return slices


def _same(ours: Mapping[str, Mask], theirs: Mapping[str, Mask]) -> bool:
    return ours.keys() == theirs.keys() and all(np.array_equal(ours[value], theirs[value]) for value in ours)
