"""The interface behind every system."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin


class Predictor(RegressorMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A scikit-learn regressor from items to ratings.

    `items` is a DataFrame with the columns `target` (a lemma), `pos`, `token_index` (among the
    whitespace-separated tokens, from 0), `text` and `language`.

    The constructor only stores its keyword parameters, which `--set` sets; one named `seed` receives
    `--seed`. What `fit` learns goes in attributes whose names end in an underscore, as JSON values, numpy
    arrays or dicts of these. That is all that is saved, so load resources and models on first use.
    """

    def fit(self, items: pd.DataFrame, ratings: ArrayLike) -> Self:
        return self

    @abstractmethod
    def predict(self, items: pd.DataFrame) -> NDArray[np.float64]:
        """One score for each item, which does not depend on the other items."""

    def coverage(self, items: pd.DataFrame) -> dict[str, float]:
        """For each vocabulary that the system consults, the share of its look-ups that it holds."""
        return {}
