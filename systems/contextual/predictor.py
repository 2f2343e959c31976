"""Shipped raters that need no training, and can be adapted to a user's ratings."""

from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from concretext import Predictor
from concretext.errors import InputError
from concretext.storage import file_hash
from concretext.toolkit.words import target_spans

from .adapting import fitted_correction
from .model.rater import Rater
from .model.weights import load_rater

SHIPPED = Path(__file__).with_name("weights")
SCALE = (1.0, 7.0)


class Contextual(Predictor):
    """`weights` is the name of a shipped file, or the path of one that the rebuild command wrote.

    `fit` leaves the network alone, and learns a linear correction from its scores and target vectors.
    """

    def __init__(self, weights: str = "contextual") -> None:
        self.weights = weights

    def fit(self, items: pd.DataFrame, ratings: ArrayLike) -> Self:
        rater, digest = self._rater()
        features = rater.features(items["text"].tolist(), target_spans(items))
        lemmas = items["target"].str.lower().tolist()
        self.slopes_, self.intercept_ = fitted_correction(features, np.asarray(ratings, float), lemmas)
        self.digest_ = digest
        return self

    def predict(self, items: pd.DataFrame) -> NDArray[np.float64]:
        rater, digest = self._rater()
        if getattr(self, "digest_", digest) != digest:
            raise InputError(f"This system was fitted with other weights than {self._path()}. Fit it again.")
        scores = np.empty(len(items))
        passages = rater.passages(items["text"].tolist(), target_spans(items))
        for rows, shipped, vectors in rater.readings(passages):
            scores[rows] = shipped
            if hasattr(self, "slopes_"):
                scores[rows] += np.column_stack([shipped, vectors]) @ self.slopes_ + self.intercept_
        return scores.clip(*SCALE)

    def _path(self) -> Path:
        shipped = {file.stem: file for file in SHIPPED.glob("*.safetensors")}
        return shipped.get(self.weights) or Path(self.weights).expanduser()

    def _rater(self) -> tuple[Rater, str]:
        path = self._path()
        return _loaded(path, path.is_file() and path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _loaded(path: Path, _modified: int) -> tuple[Rater, str]:
    """One copy for all the clones and batches of a process, and the hash of its file."""
    return load_rater(path), file_hash(path)
