"""The geometry of the charts. Positions are percentages, so templates draw them at any width."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spokenqa_leaderboard.model import Run
from spokenqa_metrics.scores import Estimate


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    def at(self, value: float) -> str:
        return f"{100 * (value - self.low) / (self.high - self.low):.1f}%"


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


def size_scale(runs: Sequence[Run]) -> Scale:
    """Logarithmic: it places `log10(parameters)`."""
    sizes = [math.log10(run.entry.parameters or 1) for run in runs]
    low, high = max(0, math.floor(min(sizes) - 0.01)), math.ceil(max(sizes) + 0.01)
    return Scale(low, high, [(power, size(10**power)) for power in range(low, high + 1, 1 + (high - low) // 6)])
