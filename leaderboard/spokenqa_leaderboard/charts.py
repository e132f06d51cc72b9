"""The geometry of the charts. Positions are percentages, so templates draw them at any width."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spokenqa_leaderboard.model import Run
from spokenqa_metrics.scores import Estimate

_LABEL_WIDTH, _LABEL_HEIGHT = 5, 7
"""In percent of a plot on a phone."""


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    def share(self, value: float) -> float:
        return 100 * (value - self.low) / (self.high - self.low)

    def at(self, value: float) -> str:
        return f"{self.share(value):.1f}%"


class Dot(NamedTuple):
    left: float
    bottom: float
    label_left: float


@dataclass(frozen=True)
class Scatter:
    x: Scale
    y: Scale
    dots: Sequence[Dot]


def score_scale(estimates: Iterable[Estimate]) -> Scale:
    """Round numbers that hold every score and its interval."""
    values = [value for mean, interval in estimates for value in interval or (mean or 0,)] or [0, 100]
    step = 20 if max(values) - min(values) > 60 else 10 if max(values) - min(values) > 20 else 5
    low = min(step * math.floor(min(values) / step), 100 - step)
    high = max(step * math.ceil(round(max(values), 6) / step), low + step)
    return Scale(low, high, [(tick, str(tick)) for tick in range(low, high + 1, step)])


def size(parameters: float) -> str:
    unit, suffix = next(
        pair for pair in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"), (1, "")) if parameters >= pair[0]
    )
    return f"{parameters / unit:.{1 if parameters < 10 * unit else 0}f}".removesuffix(".0") + suffix


def size_class(parameters: int | None) -> str:
    if not parameters:
        return "not stated"
    return "under 100M" if parameters < 1e8 else "100M to 1B" if parameters < 1e9 else "1B and over"


def scatter(points: Sequence[tuple[Run, Estimate]]) -> Scatter:
    """Score against the logarithm of size. Each dot stands where its figures put it, and its label stands clear."""
    sizes = [math.log10(run.entry.parameters or 1) for run, _ in points]
    low, high = max(0, math.floor(min(sizes) - 0.01)), math.ceil(max(sizes) + 0.01)
    x = Scale(low, high, [(power, size(10**power)) for power in range(low, high + 1, 1 + (high - low) // 6)])
    y = score_scale(estimate for _, estimate in points)
    places = [(x.share(power), y.share(mean or 0)) for power, (_, (mean, _)) in zip(sizes, points, strict=True)]
    taken, dots = list(places), []
    for left, bottom in places:
        level = [other for other, height in taken if abs(height - bottom) < _LABEL_HEIGHT]
        nearby = [left + steps * _LABEL_WIDTH for steps in (1, -1, 2, -2, 3, -3)]
        clear = (at for at in nearby if 0 <= at <= 100 and all(abs(at - other) > _LABEL_WIDTH - 1 for other in level))
        dots.append(Dot(left, bottom, label_left=next(clear, left)))
        taken.append((dots[-1].label_left, bottom))
    return Scatter(x, y, dots)
