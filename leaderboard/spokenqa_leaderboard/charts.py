"""The geometry of the charts. Positions are percentages, so templates draw them at any width."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spokenqa_leaderboard.model import Run
from spokenqa_metrics.scores import Estimate

_DOT_WIDTH, _DOT_HEIGHT = 7, 11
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


@dataclass(frozen=True)
class Scatter:
    x: Scale
    y: Scale
    dots: Sequence[tuple[float, float]]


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
    """Score against the logarithm of size. A dot moves up to three places sideways, to clear the better ones."""
    sizes = [math.log10(run.entry.parameters or 1) for run, _ in points]
    low, high = max(0, math.floor(min(sizes) - 0.01)), math.ceil(max(sizes) + 0.01)
    x = Scale(low, high, [(power, size(10**power)) for power in range(low, high + 1, 1 + (high - low) // 6)])
    y, dots = score_scale(estimate for _, estimate in points), list[tuple[float, float]]()
    for power, (_, estimate) in zip(sizes, points, strict=True):
        left, bottom = x.share(power), y.share(estimate.mean or 0)
        taken = [other for other, height in dots if abs(height - bottom) < _DOT_HEIGHT]
        nearby = (left + step for step in sorted(range(-3 * _DOT_WIDTH, 3 * _DOT_WIDTH + 1), key=abs))
        clear = (at for at in nearby if 0 <= at <= 100 and all(abs(at - other) >= _DOT_WIDTH for other in taken))
        dots.append((next(clear, left), bottom))
    return Scatter(x, y, dots)
