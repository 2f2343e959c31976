"""Shipped raters that need no training, and can be adapted to a user's ratings."""

from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from concretext import Predictor
from concretext.errors import InputError, UsageError
from concretext.storage import file_hash
from concretext.toolkit.words import target_spans

from .adapting import Floats, fitted_correction
from .model.rater import Rater
from .model.weights import LARGE_FILE, SMALL_FILE, load_rater

SHIPPED = Path(__file__).with_name("weights")
SCALE = (1.0, 7.0)
ITEMS_AT_ONCE = 4096


class Contextual(Predictor):
    """A blend of a large and a small rater. One whose share is nothing is never loaded.

    `weights` is a folder written by the rebuild command, to use in place of the shipped one. `fit` leaves the
    networks alone, and learns a linear correction from their score and target vectors.
    """

    def __init__(self, small_share: float = 0.3, weights: str = "") -> None:
        self.small_share = small_share
        self.weights = weights

    def fit(self, items: pd.DataFrame, ratings: ArrayLike) -> Self:
        features, lemmas = self._features(items), items["target"].str.lower().tolist()
        self.slopes_, self.intercept_ = fitted_correction(features, np.asarray(ratings, float), lemmas)
        self.blend_ = self._blend()
        return self

    def predict(self, items: pd.DataFrame) -> Floats:
        is_fitted = hasattr(self, "blend_")
        if is_fitted and self.blend_ != self._blend():
            raise InputError("This system was fitted with other weights or another share. Fit it again.")
        scores = np.empty(len(items))
        for first in range(0, len(items), ITEMS_AT_ONCE):
            rows = slice(first, first + ITEMS_AT_ONCE)
            features = self._features(items.iloc[rows])
            scores[rows] = features[:, 0] + (features @ self.slopes_ + self.intercept_ if is_fitted else 0)
        return scores.clip(*SCALE)

    def _features(self, items: pd.DataFrame) -> Floats:
        """A row for each item: the blended score, then each rater's vector."""
        texts, spans = items["text"].tolist(), target_spans(items)
        parts = [(share, rater.features(texts, spans)) for share, rater, _ in self._raters()]
        scores = np.sum([share * features[:, 0] for share, features in parts], axis=0)
        return np.column_stack([scores, *(features[:, 1:] for _, features in parts)])

    def _blend(self) -> dict[str, float]:
        return {digest: share for share, _, digest in self._raters()}

    def _raters(self) -> list[tuple[float, Rater, str]]:
        if not 0 <= self.small_share <= 1:
            raise UsageError(f"small_share is {self.small_share!r}. Set it to a number from 0 to 1.")
        folder = Path(self.weights).expanduser() if self.weights else SHIPPED
        shares = {folder / LARGE_FILE: 1 - self.small_share, folder / SMALL_FILE: self.small_share}
        return [
            (share, *_loaded(path, path.is_file() and path.stat().st_mtime_ns))
            for path, share in shares.items()
            if share
        ]


@lru_cache(maxsize=2)
def _loaded(path: Path, _modified: int) -> tuple[Rater, str]:
    """One copy for all the clones and batches of a process, and the hash of its file."""
    return load_rater(path), file_hash(path)
