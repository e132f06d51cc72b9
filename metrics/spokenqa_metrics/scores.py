"""Per-question scores, and the summaries that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spokenqa_metrics.answers import Answer
from spokenqa_metrics.judging import Scorer, is_answerable
from spokenqa_metrics.resampling import Floats, Interval, Resampler

Mask = NDArray[np.bool_]
Slices = Mapping[str, Mapping[str, Mask]]
"""For each way of slicing the questions, the questions that have each value."""


@dataclass(frozen=True)
class Summary:
    """Means over some questions, from 0 to 100, with 95% intervals. The means of no questions are None."""

    total: int
    exact: float | None
    f1: float | None
    exact_ci: Interval | None
    f1_ci: Interval | None


@dataclass(frozen=True, eq=False)
class Scores:
    """One system's exact match and F1 on each question, from 0 to 100. NaN marks a question with no score."""

    exact: Floats
    f1: Floats
    answerable: Mask
    resampler: Resampler
    unplaced: Mask
    zero_in_parts: bool = False

    def summarise(self, masks: Sequence[Mask], fill: float = np.nan) -> list[Summary]:
        both = np.nan_to_num(np.array([self.exact, self.f1]), nan=fill)
        rows = np.concatenate([np.where(mask, both, np.nan) for mask in masks])
        intervals = self.resampler.intervals(rows)
        kept = [row[~np.isnan(row)] for row in rows]
        means = [float(row.mean()) if len(row) else None for row in kept]
        return [
            Summary(len(kept[i]), means[i], means[i + 1], intervals[i], intervals[i + 1])
            for i in range(0, len(rows), 2)
        ]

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
            ("" if part == "All" else f"{part}_") + key: getattr(summary, key)
            for part, summary in self.parts.items()
            for key in ("exact", "f1", "total", "exact_ci", "f1_ci")
        }


class Judge:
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
        rows = []
        for scorer, answer in zip(self.scorers, answers, strict=True):
            if answer is None:
                rows.append((0.0, 0.0, False))
            else:
                form = scorer.form(answer)
                rows.append((*scorer.score(form), scorer.unplaced(form)))
        exact, f1, unplaced = np.array(rows).T
        return Scores(100 * exact, 100 * f1, self.answerable, self.resampler, unplaced > 0)

    @cached_property
    def human(self) -> Scores:
        exact, f1 = 100 * np.array([scorer.human() or (np.nan, np.nan) for scorer in self.scorers]).T
        placed = np.zeros_like(self.answerable)
        return Scores(exact, f1, self.answerable, self.resampler, placed, self.protocol.lone_judge_counts_in_parts)


def slice_masks(labels: Sequence[str], order: Sequence[str] = ()) -> dict[str, Mask]:
    """The questions that have each label. Labels named in `order` come first."""
    found, array = set(labels), np.array(labels)
    return {label: array == label for label in dict.fromkeys([*order, *sorted(found)]) if label in found}
