"""The interface behind every system."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin


class Predictor(RegressorMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A scikit-learn regressor from items to ratings.

    `items` is a DataFrame with the columns `target` (a lemma), `pos`, `token_index` (among the
    whitespace-separated tokens, from 0), `text` and `language`. `form` is the target as the text spells it,
    and `start` its first character there.

    The constructor only stores its keyword parameters, which `--set` sets; one named `seed` receives
    `--seed`. What `fit` learns goes in attributes whose names end in an underscore, as JSON values, numpy
    arrays, scikit-learn estimators, torch modules or dicts of these. Nothing else is saved, so load
    resources on first use.
    """

    def fit(self, items: pd.DataFrame, ratings: ArrayLike) -> Self:
        """Learn from rated items. By default, nothing is learned.

        Args:
            items: The training items.
            ratings: A rating for each item, on the system's scale.

        Returns:
            This predictor.
        """
        return self

    @abstractmethod
    def predict(self, items: pd.DataFrame) -> NDArray[np.float64]:
        """Score items.

        Args:
            items: The items, without ratings.

        Returns:
            One score for each item, on the system's scale. It must not depend on the other items.
        """

    def coverage(self, items: pd.DataFrame) -> dict[str, float]:
        """Measure how many of the items' words the system knows. `run` prints and records the result.

        Args:
            items: A sample of the items that were scored.

        Returns:
            For each vocabulary that the system consults, the share of look-ups that succeed.
        """
        return {}

    def usage(self) -> dict[str, int]:
        """Count what the system has spent. `run` prints and records how much the counts grew.

        Returns:
            Totals since this predictor was made, by the name of what is counted, such as requests.
        """
        return {}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = type(self).fit is not Predictor.fit
        return tags
