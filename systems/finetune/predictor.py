"""One encoder for all the languages of its training items, with a linear head on the target's pieces."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import GroupShuffleSplit

from concretext import Predictor
from concretext.errors import UsageError
from concretext.tasks.task import rescale
from concretext.toolkit.finetuning import Example, Regressor
from concretext.toolkit.norms import TASK_SCALE
from concretext.toolkit.per_language import require_range
from concretext.toolkit.words import target_lemmas, target_spans

FEWEST_HELD_OUT = 50
"""With fewer held-out items than this, their error is too noisy to stop by."""

# Loading the model is the slow part, so all calls share it, and each copies in its own weights.
_shared_regressor = lru_cache(maxsize=1)(Regressor)


class FineTuned(Predictor):
    """A fine-tuned encoder. It keeps the weights of the epoch that did best on held-out lemmas.

    Args:
        model: The encoder, by its name on the hub or its folder.
        epochs: The most times that the items are read.
        learning_rate: The highest learning rate of the encoder's layers.
        batch_size: How many items make one step.
        trained_layers: How many of the top layers learn. By default, all. The embeddings never do.
        held_out: The share of the lemmas by which training stops early. With 0, it runs all its epochs.
        patience: How many epochs without a gain on those end the training.
        scale: The lowest and highest score. By default, the task's.
        seed: Seeds the held-out lemmas, the order of the items, and dropout.
    """

    def __init__(
        self,
        model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        epochs: int = 5,
        learning_rate: float = 1e-4,
        batch_size: int = 32,
        trained_layers: int | None = None,
        held_out: float = 0.1,
        patience: int = 2,
        scale: Sequence[float] | None = None,
        seed: int = 0,
    ) -> None:
        self.model = model
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.trained_layers = trained_layers
        self.held_out = held_out
        self.patience = patience
        self.scale = scale
        self.seed = seed

    def fit(self, items: pd.DataFrame, ratings: ArrayLike) -> Self:
        for name in (
            "epochs",
            "batch_size",
            "patience",
            *["trained_layers"] * (self.trained_layers is not None),
        ):
            require_range(self, name, 1, whole=True)
        require_range(self, "learning_rate", 0, 1)
        require_range(self, "held_out", 0, 0.5)
        # The same learning rates suit every task once its ratings are on one scale.
        mapped = rescale(np.asarray(ratings, float), self._scale, TASK_SCALE).tolist()
        lemmas = target_lemmas(items)
        examples = list(map(Example, lemmas, items["text"].tolist(), target_spans(items), mapped))
        held_out = self._held_out_rows(lemmas)
        regressor = Regressor(self.model, self.trained_layers)
        regressor.train(
            [one for row, one in enumerate(examples) if row not in held_out],
            self.epochs,
            self.learning_rate,
            self.seed,
            self.batch_size,
            [examples[row] for row in sorted(held_out)],
            self.patience,
        )
        self.weights_ = regressor.weights()
        return self

    def predict(self, items: pd.DataFrame) -> NDArray[np.float64]:
        if not hasattr(self, "weights_"):
            raise UsageError("finetune has not been fitted. Give it rated items, with --train or fit().")
        regressor = _shared_regressor(self.model, self.trained_layers)
        regressor.load(self.weights_)
        scores = regressor.predict(items["text"].tolist(), target_spans(items))
        return rescale(scores, TASK_SCALE, self._scale).clip(*self._scale)

    @property
    def _scale(self) -> tuple[float, float]:
        low, high = self.scale or TASK_SCALE
        return low, high

    def _held_out_rows(self, lemmas: Sequence[str]) -> set[int]:
        if self.held_out * len(lemmas) < FEWEST_HELD_OUT or self.held_out * len(set(lemmas)) < 1:
            return set()
        splitter = GroupShuffleSplit(1, test_size=self.held_out, random_state=self.seed)
        return set(next(splitter.split(lemmas, groups=lemmas))[1].tolist())
