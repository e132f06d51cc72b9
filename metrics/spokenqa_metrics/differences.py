"""Which differences between systems are real: paired differences, Holm's correction and rank ranges."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spokenqa_metrics.resampling import Floats, Interval, Resampler, interval
from spokenqa_metrics.scores import Mask

_TIE = 1e-9  # Sums of the same scores in another order differ by less than this.


@dataclass(frozen=True)
class Difference:
    """One system's mean minus another's on the same questions. A single group gives no interval or p-value."""

    mean: float
    ci: Interval | None
    p: float | None
    wins: int
    losses: int
    total: int


@dataclass(frozen=True)
class Rank:
    """An observed place, and the places that the data cannot rule out at 95%."""

    place: int
    best: int
    worst: int

    @property
    def range(self) -> str:
        return str(self.best) if self.best == self.worst else f"{self.best}–{self.worst}"


def paired_difference(a: Floats, b: Floats, resampler: Resampler, mask: Mask | None = None) -> Difference:
    """The p-value is two-sided: twice the share of resamples on the rarer side of zero."""
    gaps = a - b if mask is None else np.where(mask, a - b, np.nan)
    kept = gaps[~np.isnan(gaps)]
    ci = p = None
    if len(set(resampler.group_of[~np.isnan(gaps)].tolist())) > 1:
        samples = resampler.means(gaps[None])[0]
        samples = samples[~np.isnan(samples)]
        rarer = int(min((samples <= _TIE).sum(), (samples >= -_TIE).sum()))
        ci, p = interval(samples), min(1.0, 2 * (rarer + 1) / (len(samples) + 1))
    return Difference(float(kept.mean()), ci, p, int((kept > _TIE).sum()), int((kept < -_TIE).sum()), len(kept))


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values adjusted so that the chance of any false claim among them stays at the chosen level."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for seen, i in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[i] = max(floor, min(1.0, p_values[i] * (len(p_values) - seen)))
    return adjusted


def rank_ranges(values: Floats, resampler: Resampler) -> list[Rank]:
    """Rank systems, one row of per-question scores each.

    A system's range excludes a place only if simultaneous 95% intervals on its differences from all the others
    do. Percentiles of resampled ranks would be too narrow when many systems are nearly equal.
    """
    observed = values.mean(axis=1)
    noise = resampler.means(values) - observed[:, None]
    ranks = []
    for own, own_noise in zip(observed, noise, strict=True):
        gaps, errors = observed - own, noise - own_noise
        spread = np.maximum(errors.std(axis=1), _TIE)
        critical = np.percentile((np.abs(errors) / spread[:, None]).max(axis=0), 95)
        margin = critical * spread + _TIE if resampler.groups > 1 else np.inf
        above, below = int((gaps > margin).sum()), int((gaps < -margin).sum())
        ranks.append(Rank(1 + int((gaps > _TIE).sum()), 1 + above, len(values) - below))
    return ranks
