"""How well each rater agrees with the others."""

from dataclasses import dataclass

import numpy as np

from concretext.evaluation.results import defined
from concretext.organizing.ratings import Ratings

MIN_SHARED_ITEMS = 5
STANDARD_ERRORS = 2
NEGLIGIBLE_SQUARES = 1e-12


@dataclass(frozen=True)
class Rater:
    rater: str
    n: int
    agreement: float | None
    """The Pearson correlation with the mean of the other raters of the same items."""
    fault: str | None


def judge_raters(ratings: Ratings) -> list[Rater]:
    """To disagree is to be under half the median agreement, and further below it than chance explains."""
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
        Rater(name, int(counts[code]), defined(agreement[code]), fault(code))
        for code, name in enumerate(ratings.rater_names)
    ]
