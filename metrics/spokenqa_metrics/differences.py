"""Which differences between systems are real: paired differences, Holm's correction and rank ranges."""

from dataclasses import dataclass

import numpy as np

from spokenqa_metrics.uncertainty import GROUPS_FOR_A_DIFFERENCE, LEVEL, Floats, Groups, Interval, Mask, Sample

_TIE = 1e-9  # Sums of the same scores in another order differ by less than this.


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One system's mean minus another's on the same questions. The interval excludes 0 exactly when p < 0.05."""

    mean: float
    ci: Interval | None
    p: float | None
    wins: int
    losses: int
    total: int
    withheld: str | None
    """Why there is no interval or p-value."""


@dataclass(frozen=True)
class Rank:
    """An observed place, and the places that the data cannot rule out at 95%."""

    place: int
    best: int
    worst: int

    @property
    def range(self) -> str:
        return str(self.best) if self.best == self.worst else f"{self.best}–{self.worst}"


def paired_difference(a: Floats, b: Floats, groups: Groups, mask: Mask | None = None) -> Difference:
    gaps = a - b if mask is None else np.where(mask, a - b, np.nan)
    sample = Sample(groups, ~np.isnan(gaps))
    mean, withheld = sample.mean(gaps), sample.withheld(GROUPS_FOR_A_DIFFERENCE)
    return Difference(
        mean=mean,
        ci=None if withheld else sample.interval(gaps, bounds=(-100.0, 100.0)),
        p=None if withheld else float(sample.p_value(mean / sample.standard_error(gaps))),
        wins=int((gaps > _TIE).sum()),
        losses=int((gaps < -_TIE).sum()),
        total=sample.size,
        withheld=withheld,
    )


def holm(p_values: Floats) -> Floats:
    """P-values adjusted so that the chance of any false claim among them stays at the chosen level."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.minimum(1, p_values[order] * np.arange(len(order), 0, -1)))
    return adjusted


class Ranking:
    """Ranks for systems with one row of per-question scores each.

    A system's range leaves out a place only for the systems that differ from it after Holm's correction.
    """

    def __init__(self, values: Floats, groups: Groups) -> None:
        sample, pairs = Sample(groups, np.ones(values.shape[1], dtype=bool)), np.triu_indices(len(values), 1)
        means = values.mean(axis=1)
        leads = means[:, None] - means
        self.p_holm = np.ones_like(leads)
        if not sample.withheld(GROUPS_FOR_A_DIFFERENCE):
            by_group, by_question = zip(*map(sample.residuals, values), strict=True)
            errors = sample.error(_squared_distances(np.array(by_group)), _squared_distances(np.array(by_question)))
            self.p_holm[pairs] = self.p_holm.T[pairs] = holm(sample.p_value((leads / errors)[pairs]))
        differ = self.p_holm < LEVEL
        self.level = LEVEL / max(1, int((~differ[pairs]).sum()))
        """Two of these systems differ after the correction when their own p-value is below this."""
        self.ranks = [
            Rank(
                place=1 + int((lead < -_TIE).sum()),
                best=1 + int((lead[real] < 0).sum()),
                worst=len(values) - int((lead[real] > 0).sum()),
            )
            for lead, real in zip(leads, differ, strict=True)
        ]


def _squared_distances(rows: Floats) -> Floats:
    products = rows @ rows.T
    distances: Floats = products.diagonal()[:, None] + products.diagonal() - 2 * products
    return distances
