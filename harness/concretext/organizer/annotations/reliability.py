"""How far the raters agree: split-half reliability (Gregori et al. 2020, section 3), Krippendorff's alpha,
and each rater's agreement with the others."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from concretext.evaluation.results import defined
from concretext.organizer.annotations.matrix import RatingMatrix
from concretext.progress import working
from concretext.statistics.bootstrap import BLOCK_CELLS, Resampling, interval
from concretext.statistics.metrics import MIN_ITEMS, Floats
from concretext.statistics.significance import Interval

MIN_BLOCK_SPLITS = 16
NEGLIGIBLE_VARIANCE = 1e-12

MIN_SHARED_ITEMS = 5
STANDARD_ERRORS = 2
NEGLIGIBLE_SQUARES = 1e-12


@dataclass(frozen=True)
class Reliability:
    split_half: float | None = None
    """The mean Pearson correlation between the item means of two halves of the raters."""
    reliability: float | None = None
    reliability_ci: Interval | None = None
    """The middle 95% of the splits."""
    ceiling: float | None = None
    """The correlation with the gold that a system knowing the true values can expect."""


def split_half_reliability(ratings: RatingMatrix, resampling: Resampling) -> Reliability:
    correlations = split_correlations(ratings, resampling)
    spread = interval(correlations)
    if spread is None:
        return Reliability()
    mean = float(np.nanmean(correlations))
    if mean <= 0:  # the correction has no meaning for halves that do not agree at all
        return Reliability(mean)
    corrected = spearman_brown(mean)
    low, high = (spearman_brown(max(end, 0)) for end in spread)
    return Reliability(mean, corrected, (low, high), math.sqrt(corrected))


def spearman_brown(correlation: float) -> float:
    return 2 * correlation / (1 + correlation)


def random_halves(raters: int, splits: int, seed: int, width: int) -> Iterator[NDArray[np.float64]]:
    """Blocks of rater by split, with 1 for the raters of the first half."""
    generator = np.random.default_rng(seed)
    half = (np.arange(raters) < raters // 2).astype(np.float64)
    for done in range(0, splits, width):
        yield generator.permuted(np.tile(half, (min(width, splits - done), 1)), axis=1).T


def split_correlations(ratings: RatingMatrix, resampling: Resampling) -> Floats:
    """Each split's correlation, over the items that both halves rated. NaN where there is none."""
    if not len(ratings.values) or np.ptp(ratings.values) == 0:
        return np.full(resampling.resamples, np.nan)
    values = (ratings.values - ratings.values.mean()) / ratings.values.std()
    totals, counts = ratings.by_item(values)[:, None], ratings.by_item()[:, None]
    width = max(MIN_BLOCK_SPLITS, BLOCK_CELLS // 4 // max(ratings.item_count, len(ratings.rater_names)))
    first_halves = _halves_of_raters if ratings.knows_all_raters else _halves_of_each_item

    blocks = [np.empty(0)]
    with working("Splitting the ratings", resampling.resamples) as advance:
        for sums, sizes in first_halves(ratings, values, resampling, width):
            both = (sizes > 0) & (sizes < counts)
            first = sums * (both / np.maximum(sizes, 1))
            second = (totals - sums) * (both / np.maximum(counts - sizes, 1))
            blocks.append(_pearson(first, second, both.sum(axis=0)))
            advance(sums.shape[1])
    return np.concatenate(blocks)


def _halves_of_raters(
    ratings: RatingMatrix, values: Floats, resampling: Resampling, width: int
) -> Iterator[tuple[Floats, Floats]]:
    """The sums and the numbers of the first half's ratings, as blocks of item by split."""
    places, shape = (ratings.items, ratings.raters), (ratings.item_count, len(ratings.rater_names))
    given, rated = csr_array((values, places), shape), csr_array((np.ones_like(values), places), shape)
    for halves in random_halves(shape[1], resampling.resamples, resampling.seed, width):
        yield given @ halves, rated @ halves


def _halves_of_each_item(
    ratings: RatingMatrix, values: Floats, resampling: Resampling, width: int
) -> Iterator[tuple[Floats, Floats]]:
    """The same without rater ids: each item's own ratings are split in two."""
    generator = np.random.default_rng(resampling.seed)
    shuffled = values[np.lexsort((generator.random(len(values)), ratings.items))]
    starts = np.cumsum(ratings.counts) - ratings.counts
    groups = []  # items with equally many ratings are split together
    for count in np.unique(ratings.counts[ratings.counts > 1]).tolist():
        rows = np.flatnonzero(ratings.counts == count)
        groups.append((rows, shuffled[starts[rows, None] + np.arange(count)], np.arange(count) < count // 2))
    for done in range(0, resampling.resamples, width):
        sums = np.zeros((ratings.item_count, min(width, resampling.resamples - done)))
        for rows, given, half in groups:
            halves = generator.permuted(np.tile(half, (sums.shape[1], 1)), axis=1).T
            sums[rows] = generator.permuted(given @ halves, axis=1)  # so that items are split independently
        yield sums, (ratings.counts // 2).astype(np.float64)[:, None]


def krippendorff_alpha(ratings: RatingMatrix) -> float | None:
    """Alpha for interval data; None if no item has two ratings, or if those ratings are all equal."""
    values = ratings.values[ratings.counts[ratings.items] > 1]
    if not len(values) or np.ptp(values) == 0:
        return None
    return float(1 - np.nansum(ratings.counts * ratings.deviations**2) / len(values) / values.var(ddof=1))


def _pearson(x: Floats, y: Floats, sizes: NDArray[np.intp]) -> Floats:
    """The correlation of each column of `x` with that of `y`. Cells that do not count hold zero."""
    n = np.where(sizes < MIN_ITEMS, np.nan, sizes)
    mean_x, mean_y = x.sum(axis=0) / n, y.sum(axis=0) / n
    covariance = np.einsum("ij,ij->j", x, y) / n - mean_x * mean_y
    variances = (np.einsum("ij,ij->j", x, x) / n - mean_x**2) * (np.einsum("ij,ij->j", y, y) / n - mean_y**2)
    correlations: Floats = covariance / np.sqrt(np.where(variances > NEGLIGIBLE_VARIANCE, variances, np.nan))
    return correlations.clip(-1, 1)


class RaterAgreement(TypedDict):
    """How far one rater agrees with the others."""

    language: str
    rater: str
    n: int
    agreement: float | None
    """The Pearson correlation with the mean of the other raters of the same items."""
    fault: str | None


def judge_raters(language: str, ratings: RatingMatrix) -> list[RaterAgreement]:
    """Flags a rater who agrees less than half as well as the median one, beyond what chance explains."""
    others = ratings.counts[ratings.items] - 1
    shared = (others > 0).astype(np.float64)
    rest = (ratings.by_item(ratings.values)[ratings.items] - ratings.values) / np.maximum(others, 1)
    n = ratings.by_rater(shared)
    x, y = (
        (values - (ratings.by_rater(values * shared) / np.maximum(n, 1))[ratings.raters]) * shared
        for values in (ratings.values, rest)
    )
    xx, yy = ratings.by_rater(x * x), ratings.by_rater(y * y)
    comparable = (n >= MIN_SHARED_ITEMS) & (yy > NEGLIGIBLE_SQUARES)
    constant = comparable & (xx <= NEGLIGIBLE_SQUARES)
    judged = comparable & ~constant
    agreement = ratings.by_rater(x * y) / np.sqrt(np.where(judged, xx * yy, np.nan))

    median = float(np.median(agreement[judged])) if judged.any() else 0.0
    # Fisher's z has the standard error 1 / sqrt(n - 3).
    z, median_z = (np.arctanh(np.clip(r, -0.999, 0.999)) for r in (agreement, median))
    disagrees = (agreement < median / 2) & ((median_z - z) * np.sqrt(np.maximum(n - 3, 0)) > STANDARD_ERRORS)

    def fault(code: int) -> str | None:
        if constant[code]:
            return "Gave every item the same rating."
        if disagrees[code]:
            return f"Correlates {agreement[code]:.2f} with the other raters; the median is {median:.2f}."
        return None

    counts = ratings.by_rater()
    return [
        RaterAgreement(
            language=language,
            rater=name,
            n=int(counts[code]),
            agreement=defined(agreement[code]),
            fault=fault(code),
        )
        for code, name in enumerate(ratings.rater_names)
    ]
