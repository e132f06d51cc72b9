"""The cluster bootstrap. Questions from one meeting or passage are not independent, so whole groups are drawn."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Interval = tuple[float, float]

RESAMPLES = 2000
SEED = 0
_BLOCK = 2_000_000  # Numbers held at once, so that many groups need little memory.


class Resampler:
    """One fixed set of resamples of the groups. Systems that share it are paired."""

    def __init__(self, groups: Sequence[str], resamples: int = RESAMPLES, seed: int = SEED) -> None:
        number = {name: i for i, name in enumerate(sorted(set(groups)))}
        self.group_of = np.array([number[name] for name in groups], dtype=np.intp)
        self.groups, self.resamples, self.seed = len(number), resamples, seed

    @cached_property
    def _draws(self) -> list[NDArray[np.uint8]]:
        """How often each resample holds each group, in blocks of resamples."""
        # RandomState, unlike Generator, promises the same numbers in every NumPy release.
        random, size = np.random.RandomState(self.seed), self.groups
        step = max(1, _BLOCK // size)
        blocks = []
        for done in range(0, self.resamples, step):
            rows = min(step, self.resamples - done)
            drawn = random.randint(size, size=(rows, size)) + size * np.arange(rows)[:, None]
            blocks.append(np.bincount(drawn.ravel(), minlength=rows * size).astype(np.uint8).reshape(rows, size))
        return blocks

    def means(self, values: Floats) -> Floats:
        """Each row's mean in every resample: (rows, questions) to (rows, resamples).

        NaN leaves a question out. A resample that holds none of a row's questions has the mean NaN.
        """
        present = ~np.isnan(values)
        rows = np.concatenate([np.where(present, values, 0), present])
        by_group = np.array([np.bincount(self.group_of, row, self.groups) for row in rows])
        sums, counts = np.split(np.concatenate([by_group @ block.T for block in self._draws], axis=1), 2)
        means: Floats = np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)
        return means

    def intervals(self, values: Floats) -> list[Interval | None]:
        """Each row's 95% interval. Questions from a single group have none: resampling cannot vary them."""
        return [
            interval(means) if np.count_nonzero(np.bincount(self.group_of[~np.isnan(row)])) > 1 else None
            for row, means in zip(values, self.means(values), strict=True)
        ]


def interval(samples: Floats) -> Interval:
    """The central 95% of resampled values, interpolated as `numpy.percentile` does."""
    ranked = np.sort(samples[~np.isnan(samples)])
    low, high = np.interp(np.array([0.025, 0.975]) * (len(ranked) - 1), np.arange(len(ranked)), ranked)
    return float(low), float(high)
