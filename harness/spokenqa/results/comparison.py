"""Several systems on the same questions: their ranks, their paired differences and where those are largest."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from spokenqa.benchmarks.input import TYPED
from spokenqa.common.errors import InputError
from spokenqa.common.files import PathLike
from spokenqa.results.comparison_report import comparison_report, latex_details
from spokenqa.results.report import Report, Reported
from spokenqa.results.result import Result
from spokenqa_metrics.differences import Difference, Ranking, paired_difference
from spokenqa_metrics.scorer import Metric
from spokenqa_metrics.scores import Scores
from spokenqa_metrics.uncertainty import Mask

if TYPE_CHECKING:
    import pandas as pd

    from spokenqa.results.error_report import ErrorCosts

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
    def __init__(self, results: Mapping[str, Result | Sequence[Result]]) -> None:
        self.seeds = _comparable(
            {name: [one] if isinstance(one, Result) else list(one) for name, one in results.items()}
        )
        self.results = {name: seeds[0] for name, seeds in self.seeds.items()}
        self.scores = {name: Scores.averaging([seed.scores for seed in seeds]) for name, seeds in self.seeds.items()}
        # A metric that ranks only closed-book systems gives way as soon as one had the context.
        systems = [result for result in self.results.values() if result.predictions] or list(self.results.values())
        leading = min(systems, key=lambda result: result.input.closed_book).scores
        self.groups, self.metrics, self.main = leading.groups, leading.main_first, leading.main
        ranking = self.ranking(list(results), self.main)
        self.ranks = dict(zip(results, ranking.ranks, strict=True))
        self.pairs = [
            self._pair(a, b, p_holm=float(ranking.p_holm[i, j]))
            for (i, a), (j, b) in combinations(enumerate(results), 2)
        ]

    def difference(self, a: str, b: str, metric: Metric, mask: Mask | None = None) -> Difference:
        return paired_difference(self.scores[a].by_seed(metric), self.scores[b].by_seed(metric), self.groups, mask)

    def ranking(self, names: Sequence[str], metric: Metric, mask: Mask | None = None) -> Ranking:
        gaps = [self.difference(a, b, metric, mask) for a, b in combinations(names, 2)]
        leads = np.zeros((len(names), len(names)))
        leads[np.triu_indices(len(names), 1)] = [gap.mean for gap in gaps]
        return Ranking(leads - leads.T, np.array([1.0 if gap.p is None else gap.p for gap in gaps]))

    def _pair(self, a: str, b: str, p_holm: float) -> Pair:
        answerable = self.scores[a].answerable
        masks = {"HasAns": answerable, "NoAns": ~answerable} if 0 < answerable.sum() < len(answerable) else {}
        masks |= _slices({a: self.results[a], b: self.results[b]})
        scored = ~np.isnan(self.scores[a].ranking + self.scores[b].ranking)
        slices = {name: self.difference(a, b, self.main, mask) for name, mask in masks.items() if (mask & scored).any()}
        differences = {metric: self.difference(a, b, metric) for metric in self.metrics}
        return Pair(a, b, differences, p_holm=None if differences[self.main].withheld else p_holm, slices=slices)

    def error_costs(self) -> "dict[str, ErrorCosts]":
        """What each kind of recognition error cost each run on transcripts, against the one run on typed text."""
        from spokenqa.results.error_report import ErrorCosts

        systems = {name: result for name, result in self.results.items() if result.predictions}
        typed = [name for name, result in systems.items() if result.input.name == TYPED.name]
        spoken = [name for name, result in systems.items() if result.word_errors]
        if len(typed) != 1 or not spoken:
            raise InputError(
                "The cost of errors takes one system's runs: one on typed questions, and others on transcripts."
            )
        return {name: ErrorCosts(name, self.seeds[typed[0]], self.seeds[name], self.main) for name in spoken}

    def report(self) -> Report:
        return comparison_report(self)

    def to_latex(self, details: bool = False) -> str:
        """One table for a paper. With `details`, the pairs and slices follow it."""
        from spokenqa.results.paper_table import paper_table

        return paper_table(self) + (latex_details(self) if details else "")

    def plot(self, path: PathLike) -> None:
        """Draw the paper's table as PDF, SVG or PNG."""
        from spokenqa.results.plot import draw

        draw(self, Path(path))

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        systems = [
            {
                "name": name,
                "input": str(self.results[name].input),
                "rank": asdict(self.ranks[name]),
                **scores.squad_keys(),
                **({"seeds": len(scores.seeds)} if scores.seeds else {}),
                **{f"{metric.key}_sd": scores.deviation(metric) for metric in scores.values if scores.seeds},
                "signature": self.results[name].signature,
            }
            for name, scores in self.scores.items()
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


def _comparable(systems: dict[str, list[Result]]) -> dict[str, list[Result]]:
    if len(systems) < 2 or not all(systems.values()):
        raise InputError("Comparing takes two or more systems, each with a result.")
    first_name, (first, *_) = next(iter(systems.items()))
    for name, result in ((name, result) for name, seeds in systems.items() for result in seeds):
        signatures = f"({result.signature} against {first.signature})"
        if list(result.gold.by_id) != list(first.gold.by_id) or result.protocol != first.protocol:
            raise InputError(
                f"{name} was scored on other questions or by another protocol than {first_name} {signatures}. "
                "Choose common questions with --ids."
            )
        if result.gold is not first.gold and result.gold.answers_checksum != first.gold.answers_checksum:
            raise InputError(
                f"{name} and {first_name} were scored against different gold texts or answers {signatures}. "
                f"Score both against one. {first.gold.benchmark.dataset.caveat}".strip()
            )
        if result.grades:
            raise InputError(f"{name} holds a grader's verdicts, which never rank. Score it without one.")
        if result.input != systems[name][0].input:
            raise InputError(f"The seeds of {name} had different inputs. Give each input as a system of its own.")
    for name, seeds in systems.items():
        sources = [seed.predictions.name if seed.predictions else "" for seed in seeds]
        if any(sources.count(source) > 1 for source in sources if Path(source).is_file()):
            raise InputError(f"{name} names one file twice, which would hide the variance between its seeds.")
    people = [seeds[0] for seeds in systems.values() if seeds[0].predictions is None]
    if not people:
        return systems
    if not people[0].total:
        raise InputError(f"No question of {first.gold} has two judges, so there is no human score.")
    fair = first.gold.task.scoring.beside_people(first.protocol)
    return {name: [seed.under(fair) for seed in seeds] for name, seeds in systems.items()}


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
