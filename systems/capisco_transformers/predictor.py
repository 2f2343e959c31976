"""CAPISCO-Transformers (Bondielli et al. 2020), reconstructed from the task's overview paper."""

from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from concretext.progress import log
from concretext.toolkit.corpora import find_corpus
from concretext.toolkit.finetuning import Example, Regressor, Weights
from concretext.toolkit.known_gold import known_gold
from concretext.toolkit.norms import TASK_SCALE
from concretext.toolkit.per_language import PerLanguagePredictor, language_rows, share
from concretext.toolkit.substitutes import masked_model
from concretext.toolkit.vectors import word_vectors
from concretext.toolkit.words import target_lemmas, target_spans

from .examples import borrowed, substituted

# Loading the model is the slow part, so all calls share it, and each copies in its own weights.
_shared_regressor = lru_cache(maxsize=2)(Regressor)


class CapiscoTransformers(PerLanguagePredictor):
    """A transformer for each language, fine-tuned on the training items and on examples made from them.

    Args:
        substitutes: For each item, how many examples are made by replacing its target with a likely word.
        borrowed: For each item, how many corpus sentences with the same target become examples.
        epochs: How many times the examples are read.
        learning_rate: The highest learning rate of the transformer's layers.
        trained_layers: How many of the top layers learn.
        english_model: The model for English, by hub name or folder. It also gives the substitutes.
        italian_model: The same for Italian.
        corpus: The file, folder or resource that sentences are borrowed from.
        seed: Seeds the order of the examples, and dropout.
    """

    def __init__(
        self,
        substitutes: int = 2,
        borrowed: int = 2,
        epochs: int = 2,
        learning_rate: float = 5e-5,
        trained_layers: int = 4,
        english_model: str = "google-bert/bert-base-uncased",
        italian_model: str = "FacebookAI/xlm-roberta-base",
        corpus: str | None = None,
        seed: int = 0,
    ) -> None:
        self.substitutes = substitutes
        self.borrowed = borrowed
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.trained_layers = trained_layers
        self.english_model = english_model
        self.italian_model = italian_model
        self.corpus = corpus
        self.seed = seed

    def fit(self, items: pd.DataFrame, ratings: ArrayLike) -> Self:
        for parameter, least in {"substitutes": 0, "borrowed": 0, "epochs": 1, "trained_layers": 1}.items():
            self.require_range(parameter, least, whole=True)
        self.require_range("learning_rate", 0, 1)
        self.weights_: dict[str, Weights] = {}
        for language, rows in language_rows(items):
            examples = self.examples(items[rows], np.asarray(ratings, float)[rows], language)
            log.info(
                f"Fine-tuning on {rows.sum():,} {language} items and {len(examples) - rows.sum():,} examples."
            )
            regressor = Regressor(self._model_name(language), self.trained_layers)
            regressor.train(examples, self.epochs, self.learning_rate, self.seed)
            self.weights_[language] = regressor.weights()
        return self

    def examples(self, items: pd.DataFrame, ratings: NDArray[np.float64], language: str) -> list[Example]:
        """The items, then the examples made from them. No new example is a gold sentence."""
        texts = items["text"].tolist()
        parents = list(map(Example, target_lemmas(items), texts, target_spans(items), ratings.tolist()))
        gold = known_gold(language, also=texts)
        examples = list(parents)
        if self.substitutes:
            model = masked_model(self._model_name(language), language)
            examples += substituted(parents, self.substitutes, language, model, gold)
        if self.borrowed:
            corpus, vectors = find_corpus(language, self.corpus), word_vectors(language, self.corpus)
            examples += borrowed(parents, self.borrowed, language, corpus, vectors, gold)
        return examples

    def predict_language(self, items: pd.DataFrame, language: str) -> NDArray[np.float64]:
        self.require_fitted(language, getattr(self, "weights_", {}))
        regressor = _shared_regressor(self._model_name(language), self.trained_layers)
        regressor.load(self.weights_[language])
        return regressor.predict(items["text"].tolist(), target_spans(items)).clip(*TASK_SCALE)

    def language_coverage(self, items: pd.DataFrame, language: str) -> dict[str, float]:
        tokenizer = _shared_regressor(self._model_name(language), self.trained_layers).encoder.tokenizer
        forms = [
            text[start:end] for text, (start, end) in zip(items["text"], target_spans(items), strict=True)
        ]
        return {
            "targets as one word piece": share(forms, lambda form: len(tokenizer.tokenize(f" {form}")) == 1)
        }

    def _model_name(self, language: str) -> str:
        return {"en": self.english_model, "it": self.italian_model}[language]
