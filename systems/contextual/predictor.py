"""Shipped raters that need no training, and can be adapted to a user's ratings."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from concretext.errors import InputError
from concretext.toolkit.per_language import PerLanguagePredictor
from concretext.toolkit.words import target_spans

from .adapting import fitted_correction
from .engine import Engine, Floats
from .model.rater import CONTENT, SCORE

ITEMS_AT_ONCE = 4096


class Contextual(PerLanguagePredictor):
    """A blend of a large and a small rater.

    `fit` leaves the networks as they are. It learns a linear correction from their score and target vectors.

    Args:
        small_share: The small rater's share of the score. By default it depends on the target.
        weights: `latest`, `first`, or a folder written by `concretext reproduce contextual`.
    """

    def __init__(self, small_share: float | None = None, weights: str = "latest") -> None:
        self.small_share = small_share
        self.weights = weights

    def fit(self, items: pd.DataFrame, ratings: ArrayLike) -> Self:
        engine, spans = self._engine(), target_spans(items)
        texts, parts, order = items["text"].tolist(), [], []
        for language, rows in items.groupby("language").indices.items():
            parts.append(
                engine.read([texts[row] for row in rows], [spans[row] for row in rows], str(language), True)
            )
            order.append(np.asarray(rows))
        features = np.delete(np.concatenate(parts)[np.argsort(np.concatenate(order))], CONTENT, axis=1)
        lemmas = items["target"].str.lower().tolist()
        self.slopes_, self.intercept_ = fitted_correction(features, np.asarray(ratings, float), lemmas)
        self.blend_, self.files_ = _blend(engine), self._files(engine)
        return self

    def predict_language(self, items: pd.DataFrame, language: str) -> Floats:
        engine, texts, spans = self.rating_engine(), items["text"].tolist(), target_spans(items)
        parts = (slice(first, first + ITEMS_AT_ONCE) for first in range(0, len(items), ITEMS_AT_ONCE))
        rated = (engine.rate(texts[part], [[span] for span in spans[part]], language) for part in parts)
        return np.concatenate([np.concatenate(rows)[:, SCORE] for rows in rated])

    def rating_engine(self) -> Engine:
        """The engine, with what `fit` has learned."""
        engine = self._engine()
        if hasattr(self, "blend_"):
            if self.blend_ != _blend(engine):
                raise InputError("This system was fitted with other weights or another share. Fit it again.")
            engine.correction = self.slopes_, self.intercept_
        return engine

    def labelled_words(self, language: str) -> set[str]:
        """Every word or expression that the shipped weights' training set rates, as it is spelled there."""
        from .training.curriculum import labelled_words

        return labelled_words(language)

    def hub_models(self) -> list[str]:
        return [weights.design.encoder for weights in self._engine().weights.values()]

    def __getstate__(self) -> dict[str, Any]:
        """A saved system carries its weights, fitted or not, so later releases cannot change its scores."""
        return {**super().__getstate__(), "files_": self._files(self._engine())}

    def _files(self, engine: Engine) -> dict[str, dict[str, Any]]:
        """The files of weights as arrays, under the value of `weights` that they came from."""
        files = {name: np.frombuffer(own.content, np.uint8) for name, own in engine.weights.items()}
        return {str(self.weights): files}

    def _engine(self) -> Engine:
        carried = getattr(self, "files_", {}).get(str(self.weights), {})
        engine = Engine(self.small_share, self.weights)
        engine.carried = {name: content.tobytes() for name, content in carried.items()}
        return engine


def _blend(engine: Engine) -> dict[str, float]:
    return {engine.weights[name].digest: share for name, share in engine.shares.items()}
