"""From bootstrap standard errors to intervals, paired tests and clusters of teams."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from concretext.statistics import CONFIDENCE
from concretext.statistics.metrics import Floats, Metric

ALPHA = 0.05
MAX_DROPPED_SHARE = 0.05
ROUNDING_ERROR = 1e-12
BETTER_SIDE_SHARE = 1 / 6
"""An interval's better end moves in by this share of what its worse end moves out."""

Interval = tuple[float, float]


def standard_error(draws: Floats, units: float) -> float | None:
    """The spread of the defined draws; None if too many are undefined."""
    kept = draws[~np.isnan(draws)]
    if len(kept) < max(2, (1 - MAX_DROPPED_SHARE) * len(draws)):
        return None
    return float(kept.std(ddof=1)) * _small_sample_factor(units)


def metric_interval(metric: Metric, value: float, error: float, units: float) -> Interval:
    """A t interval for the logarithm of the distance from the best value, so it never passes that value.

    For a correlation the scale is Fisher's z, which never passes the worst value either.
    """
    distance, room = abs(value - metric.best), abs(metric.worst - value)
    if min(distance, room) < ROUNDING_ERROR:
        return value, value
    reach, stretch = critical_t(units), metric.skew / math.sqrt(units)
    steps = np.array([stretch * BETTER_SIDE_SHARE - reach, reach + stretch])
    factors = np.exp((steps * error * (1 / distance + 1 / room)).clip(-50, 50))
    distances = distance * factors * (1 + distance / room) / (1 + factors * distance / room)
    low, high = np.sort(metric.best + (distances if metric.lower_is_better else -distances))
    return float(low), float(high)


def paired_p_values(values: Floats, draws: Floats, units: float) -> Floats:
    """For all pairs of runs, the two-sided p of a t test on their difference and its standard error."""
    defined = (~np.isnan(draws)).astype(np.float64)
    centred = np.nan_to_num(draws - values[:, None])
    # Sums over the resamples in which both runs are defined.
    shared, sums, squares = defined @ defined.T, centred @ defined.T, centred**2 @ defined.T
    differences = np.abs(values[:, None] - values)
    freedom = _degrees_of_freedom(units)
    with np.errstate(invalid="ignore", divide="ignore"):
        scatter = squares + squares.T - 2 * centred @ centred.T - (sums - sums.T) ** 2 / shared
        t = differences / np.sqrt(scatter.clip(min=0) / (shared - 1)) / _small_sample_factor(units)
        z = _wallace_factor(freedom) * np.sqrt(freedom * np.log1p(t**2 / freedom))
    p: Floats = np.reshape([math.erfc(one / math.sqrt(2)) for one in z.flat], z.shape)
    p[differences < ROUNDING_ERROR] = 1
    p[shared < max(2, (1 - MAX_DROPPED_SHARE) * draws.shape[1])] = np.nan
    return p


def critical_t(units: float) -> float:
    """How many standard errors an interval reaches to each side."""
    freedom = _degrees_of_freedom(units)
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) / _wallace_factor(freedom)
    return math.sqrt(freedom * math.expm1(z**2 / freedom))


def holm(p: Floats) -> Floats:
    """Holm's (1979) adjustment of a row of p-values, or of a symmetric matrix, counting each pair once."""
    adjusted = p.copy()
    if p.ndim == 2:
        first, second = np.triu_indices(len(p), k=1)
        adjusted[first, second] = adjusted[second, first] = holm(p[first, second])
        return adjusted
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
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


def _degrees_of_freedom(units: float) -> float:
    return max(units - 1, 2)


def _small_sample_factor(units: float) -> float:
    """The bootstrap's variance is too small by the factor (n - 1) / n."""
    return math.sqrt(1 + 1 / _degrees_of_freedom(units))


def _wallace_factor(freedom: float) -> float:
    """From Wallace's (1959) map of Student's t to a normal z, which saves importing scipy."""
    return (8 * freedom + 1) / (8 * freedom + 3)
