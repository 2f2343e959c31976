"""A base for systems that treat each language on its own."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from numbers import Integral, Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from concretext.errors import UsageError
from concretext.predictor import Predictor


class PerLanguagePredictor(Predictor):
    """Splits a frame of mixed languages, and puts the scores back in its order."""

    @abstractmethod
    def predict_language(self, items: pd.DataFrame, language: str) -> ArrayLike: ...

    def language_coverage(self, items: pd.DataFrame, language: str) -> dict[str, float]:
        return {}

    def predict(self, items: pd.DataFrame) -> NDArray[np.float64]:
        scores = np.full(len(items), np.nan)
        for language, rows in language_rows(items):
            scores[rows] = self.predict_language(items[rows], language)
        return scores

    def coverage(self, items: pd.DataFrame) -> dict[str, float]:
        return {
            f"{vocabulary} ({language})": held
            for language, rows in language_rows(items)
            for vocabulary, held in self.language_coverage(items[rows], language).items()
        }

    def require_range(self, parameter: str, low: float, high: float = np.inf, *, whole: bool = False) -> None:
        value = getattr(self, parameter)
        if not (isinstance(value, Integral if whole else Real) and low <= float(value) <= high):
            bounds = f"of {low} or more" if high == np.inf else f"from {low} to {high}"
            raise UsageError(f"{parameter} is {value!r}. Set it to a {'whole ' * whole}number {bounds}.")

    def require_fitted(self, language: str, fitted: Iterable[str]) -> None:
        if language not in fitted:
            raise UsageError(
                f"{type(self).__name__} has not been fitted on {language} items. "
                "Fit it on some, with --train or fit()."
            )


def language_rows(items: pd.DataFrame) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Each language, and a mask of its rows."""
    for language in sorted(items["language"].unique()):
        yield language, (items["language"] == language).to_numpy(bool)


def share(words: Iterable[str], is_held: Callable[[str], object]) -> float:
    """The share of the words, repeats included, for which `is_held` is true; 1 if there are none."""
    counts = Counter(words)
    return sum(count for word, count in counts.items() if is_held(word)) / counts.total() if counts else 1.0
