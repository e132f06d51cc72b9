"""Student's t for whole degrees of freedom. Importing SciPy for it would double the time that `score` takes."""

import math
from functools import cache
from typing import Any

import numpy as np

MAX_FREEDOM = 1000
"""The most degrees of freedom that are used. More would narrow an interval by a thousandth at most."""


def _within(angle: Any, freedom: int) -> Any:
    """P(|T| < √freedom · tan(angle)), by the finite series 26.7.3 and 26.7.4 of Abramowitz and Stegun."""
    sine, cosine = np.sin(angle), np.cos(angle)
    series, square = 1.0, cosine**2
    for k in range(freedom - 2, 1, -2):
        series = 1 + series * square * (k - 1) / k
    if freedom % 2 == 0:
        return sine * series
    if freedom > 1:
        angle = angle + sine * cosine * series
    return 2 / math.pi * angle


def two_sided_p(t: Any, freedom: int) -> Any:
    """The two-sided p-value of a t, or of an array of them. Rounding hides anything under 1e-12."""
    return np.maximum(1 - _within(np.arctan(np.abs(t) / math.sqrt(freedom)), freedom), 1e-12)


@cache
def critical_t(freedom: int, level: float) -> float:
    """The t whose two-sided p-value is `level`, by Newton's method on the angle."""
    peak = 2 * math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    angle = 0.0
    while (short := 1 - level - float(_within(angle, freedom))) > 1e-12:
        angle += short / (peak * math.cos(angle) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(angle)
