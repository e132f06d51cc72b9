"""Per-question scores, and the summaries that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spokenqa_metrics.answers import Answer
from spokenqa_metrics.resampling import Floats, Interval, Resampler
from spokenqa_metrics.scorer import Marks, Metric, Scorer, is_answerable

Mask = NDArray[np.bool_]
Slices = Mapping[str, Mapping[str, Mask]]
"""For each way of slicing the questions, the questions that have each value."""


class Estimate(NamedTuple):
    """A mean with its 95% interval. The mean of no questions is None."""

    mean: float | None
    ci: Interval | None


@dataclass(frozen=True)
class Summary:
    """Each metric's mean over some questions, from 0 to 100. `summary.f1` and `summary.f1_ci` read them by name."""

    total: int
    estimates: Mapping[Metric, Estimate]

    def to_dict(self) -> dict[str, Any]:
        means = {metric.key: estimate.mean for metric, estimate in self.estimates.items()}
        intervals = {f"{metric.key}_ci": estimate.ci for metric, estimate in self.estimates.items()}
        return {**means, "total": self.total, **intervals}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self.to_dict():
            raise AttributeError(f"These scores have no {name!r}.")
        return self.to_dict()[name]


@dataclass(frozen=True, eq=False, kw_only=True)
class Scores:
    """One system's score on each question by each metric, from 0 to 100. NaN marks a question with no score."""

    values: Mapping[Metric, Floats]
    main: Metric
    """The metric that ranks."""
    answerable: Mask
    resampler: Resampler
    unplaced: Mask
    zero_in_parts: bool = False

    @property
    def ranking(self) -> Floats:
        return self.values[self.main]

    @property
    def headline(self) -> Estimate:
        return self.parts["All"].estimates[self.main]

    @property
    def main_first(self) -> list[Metric]:
        return list(dict.fromkeys([self.main, *self.values]))

    def summarise(self, masks: Sequence[Mask], fill: float = np.nan) -> list[Summary]:
        filled = np.nan_to_num(np.array(list(self.values.values())), nan=fill)
        rows = np.concatenate([np.where(mask, filled, np.nan) for mask in masks])
        kept = [row[~np.isnan(row)] for row in rows]
        means = [float(row.mean()) if len(row) else None for row in kept]
        estimates = map(Estimate, means, self.resampler.intervals(rows))
        return [Summary(len(row), {metric: next(estimates) for metric in self.values}) for row in kept[:: len(filled)]]

    @cached_property
    def parts(self) -> dict[str, Summary]:
        """The summaries of All, HasAns and NoAns."""
        (overall,) = self.summarise([np.ones_like(self.answerable)])
        has, no = self.summarise([self.answerable, ~self.answerable], 0 if self.zero_in_parts else np.nan)
        return {"All": overall, "HasAns": has, "NoAns": no}

    def by_slice(self, slices: Slices) -> dict[str, dict[str, Summary]]:
        return {
            name: dict(zip(masks, self.summarise(list(masks.values())), strict=True)) for name, masks in slices.items()
        }

    def squad_keys(self) -> dict[str, Any]:
        """The summaries under the SQuAD 2.0 script's keys: `f1`, `HasAns_f1` and so on."""
        return {
            ("" if part == "All" else f"{part}_") + key: value
            for part, summary in self.parts.items()
            for key, value in summary.to_dict().items()
        }


class AnswerKey:
    """Scores any number of systems on one list of questions, under one protocol."""

    def __init__(
        self,
        protocol: type[Scorer[Any]],
        contexts: Sequence[str],
        judges: Sequence[Sequence[Answer]],
        resampler: Resampler,
    ) -> None:
        self.scorers = [protocol(context, gold) for context, gold in zip(contexts, judges, strict=True)]
        self.answerable = np.array([is_answerable(gold) for gold in judges])
        self.protocol, self.resampler = protocol, resampler

    def score(self, answers: Sequence[Answer | None]) -> Scores:
        """None is a missing prediction. It scores 0, also where there is no answer."""
        marks, unplaced = [], []
        for scorer, answer in zip(self.scorers, answers, strict=True):
            form = None if answer is None else scorer.form(answer)
            marks.append((0.0,) * len(scorer.metrics) if answer is None else scorer.score(form))
            unplaced.append(answer is not None and scorer.unplaced(form))
        return self._scores(marks, unplaced=np.array(unplaced))

    @cached_property
    def human(self) -> Scores:
        marks = [scorer.human() or (np.nan,) * len(scorer.metrics) for scorer in self.scorers]
        scores = self._scores(marks, unplaced=np.zeros_like(self.answerable))
        return replace(scores, zero_in_parts=self.protocol.lone_judge_counts_in_parts)

    def _scores(self, marks: Sequence[Marks], unplaced: Mask) -> Scores:
        return Scores(
            values=dict(zip(self.protocol.metrics, 100 * np.array(marks, dtype=float).T, strict=True)),
            main=self.protocol.main,
            answerable=self.answerable,
            resampler=self.resampler,
            unplaced=unplaced,
        )


def slice_masks(labels: Sequence[str], order: Sequence[str] = ()) -> dict[str, Mask]:
    """The questions that have each label. Labels named in `order` come first."""
    found, array = set(labels), np.array(labels)
    return {label: array == label for label in dict.fromkeys([*order, *sorted(found)]) if label in found}
