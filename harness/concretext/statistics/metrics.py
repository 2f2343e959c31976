"""Spearman, Pearson and Euclidean distance, for many runs and many resamples at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from concretext.statistics.ranks import Ranker, packed

MIN_ITEMS = 3

Floats = NDArray[np.float64]


class Scorer:
    """Gold ratings and runs (a row each), prepared once."""

    def __init__(self, gold: Floats, runs: Floats) -> None:
        self._gold_ranker = Ranker(gold)
        self._rankers = [Ranker(run) for run in runs]
        # Centring keeps the sums of squares from cancelling.
        y, x = gold - gold.mean(), runs - runs.mean(axis=1, keepdims=True)
        self._terms = np.vstack([np.ones_like(y), y, y * y, x, x * x, x * y, (runs - gold) ** 2])

    def __call__(self, counts: NDArray[Any]) -> Floats:
        """An array of metric by run by resample, given how often each resample (a column) holds each item.

        A correlation that does not exist is NaN.
        """
        sums = self._terms @ counts.astype(np.float64)
        means = sums[1:] / sums[0]
        y, yy = means[:2]
        x, xx, xy, squared_error = np.split(means[2:], 4)
        with np.errstate(invalid="ignore", divide="ignore"):
            spearman = self._spearman(packed(counts))
            pearson = (xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y))
        spearman[:, sums[0] < MIN_ITEMS] = np.nan
        # Ranks are whole numbers, so they alone can tell exactly that a resample is constant.
        pearson[np.isnan(spearman)] = np.nan
        # Resamples of lemmas vary in size, so the distance is scaled to the size of the slice.
        distance = np.sqrt(len(counts) * squared_error)
        return np.stack([spearman.clip(-1, 1), pearson.clip(-1, 1), distance])

    def _spearman(self, counts: NDArray[Any]) -> Floats:
        precision: Any = np.float32 if counts.dtype == np.int16 else np.float64
        weights = counts.astype(precision)
        gold = self._gold_ranker.centred_ranks(counts).astype(precision)
        weighted_gold = weights * gold
        products, squares = np.empty((2, len(self._rankers), counts.shape[1]))
        for row, ranker in enumerate(self._rankers):
            ranks = ranker.centred_ranks(counts).astype(precision)
            products[row] = np.einsum("ij,ij->j", ranks, weighted_gold)
            ranks *= ranks
            squares[row] = np.einsum("ij,ij->j", ranks, weights)
        correlations: Floats = products / np.sqrt(squares * np.einsum("ij,ij->j", gold, weighted_gold))
        return correlations
