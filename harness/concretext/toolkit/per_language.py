"""A base class for systems that treat each language separately."""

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
    """A `Predictor` that scores one language at a time.

    Write `predict_language`, and optionally `language_coverage`. `predict` and `coverage` split the items
    by language and call these.
    """

    @abstractmethod
    def predict_language(self, items: pd.DataFrame, language: str) -> ArrayLike:
        """Score the items of one language.

        Args:
            items: The items, with the columns that `Predictor.predict` gets.
            language: The language of them all.

        Returns:
            A score for each row, in order.
        """

    def language_coverage(self, items: pd.DataFrame, language: str) -> dict[str, float]:
        """Measure how many of the items' words the system's vocabularies have.

        Args:
            items: The items of one language.
            language: That language.

        Returns:
            A share from 0 to 1 for each vocabulary, by its name. Empty by default.
        """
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
        """Check a numeric parameter of the system.

        Args:
            parameter: Its name.
            low: The lowest allowed value.
            high: The highest allowed value.
            whole: Whether it must be a whole number.

        Raises:
            UsageError: If its value is not allowed.
        """
        require_range(self, parameter, low, high, whole=whole)

    def require_fitted(self, language: str, fitted: Iterable[str]) -> None:
        """Check that the system was fitted on a language.

        Args:
            language: The language to be scored.
            fitted: The languages that it was fitted on.

        Raises:
            UsageError: If `language` is not among them.
        """
        if language not in fitted:
            raise UsageError(
                f"{type(self).__name__} has not been fitted on {language} items. "
                "Fit it on some, with --train or fit()."
            )


def language_rows(items: pd.DataFrame) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Each language of the items, with a boolean mask of its rows."""
    for language in sorted(items["language"].unique()):
        yield language, (items["language"] == language).to_numpy(bool)


def share(words: Iterable[str], is_held: Callable[[str], object]) -> float:
    """Measure a vocabulary's coverage of some words.

    Args:
        words: The words. A repeated word counts each time.
        is_held: Gives a true value for a word that the vocabulary has.

    Returns:
        The share of the words that it has, from 0 to 1. With no words, 1.
    """
    counts = Counter(words)
    return sum(count for word, count in counts.items() if is_held(word)) / counts.total() if counts else 1.0


def require_range(
    system: object, parameter: str, low: float, high: float = np.inf, *, whole: bool = False
) -> None:
    """As `PerLanguagePredictor.require_range`, for any predictor."""
    value = getattr(system, parameter)
    if not (isinstance(value, Integral if whole else Real) and low <= float(value) <= high):
        bounds = f"of {low} or more" if high == np.inf else f"from {low} to {high}"
        raise UsageError(f"{parameter} is {value!r}. Set it to a {'whole ' * whole}number {bounds}.")
