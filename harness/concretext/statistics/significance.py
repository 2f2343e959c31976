"""Paired tests between runs that share their resamples."""

import math

import numpy as np
from numpy.typing import NDArray

from concretext.statistics.bootstrap import MAX_DROPPED_SHARE
from concretext.statistics.metrics import Floats

ALPHA = 0.05
ROUNDING_ERROR = 1e-12


def paired_p_values(values: Floats, draws: Floats) -> Floats:
    """For all pairs of runs, the two-sided p of their difference over its bootstrap standard error."""
    defined = (~np.isnan(draws)).astype(np.float64)
    centred = np.nan_to_num(draws - values[:, None])
    # Sums over the resamples in which both runs are defined.
    shared, sums, squares = defined @ defined.T, centred @ defined.T, centred**2 @ defined.T
    differences = np.abs(values[:, None] - values)
    with np.errstate(invalid="ignore", divide="ignore"):
        scatter = squares + squares.T - 2 * centred @ centred.T - (sums - sums.T) ** 2 / shared
        z = differences / np.sqrt(scatter.clip(min=0) / (shared - 1))
    p: Floats = np.reshape([math.erfc(one / math.sqrt(2)) for one in z.flat], z.shape)
    p[differences < ROUNDING_ERROR] = 1
    p[shared < max(2, (1 - MAX_DROPPED_SHARE) * draws.shape[1])] = np.nan
    return p


def holm(p: Floats) -> Floats:
    """Holm's (1979) adjustment of a symmetric matrix of p-values, counting each pair once."""
    first, second = np.nonzero(np.triu(~np.isnan(p), k=1))
    order = np.argsort(p[first, second])
    first, second = first[order], second[order]
    stepped = np.maximum.accumulate(p[first, second] * np.arange(len(order), 0, -1)).clip(max=1)
    adjusted = p.copy()
    adjusted[first, second] = adjusted[second, first] = stepped
    return adjusted


def clusters(different: NDArray[np.bool_]) -> list[int]:
    """For runs from best to worst: a new cluster starts when a member of the current one beats the next."""
    numbers: list[int] = []
    start, number = 0, 1
    for position in range(len(different)):
        if different[start:position, position].any():
            start, number = position, number + 1
        numbers.append(number)
    return numbers
