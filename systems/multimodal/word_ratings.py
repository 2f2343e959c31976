"""A word's concreteness, regressed on its fused vector."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.linalg import solve

from concretext.progress import track, working
from concretext.resources import fingerprint
from concretext.storage import cached_build
from concretext.toolkit.norms import concreteness
from concretext.toolkit.words import lemma

from .building import load_space
from .model.concepts import Concept, majority_pos
from .model.vectors import Matrix

FORMAT = 1
NORMS = "brysbaert"
LINGUISTIC_ONLY = "none"
BATCH_WORDS = 2000
FEWEST_TOKENS = 10
PENALTY = 1.0


@dataclass(frozen=True)
class Recipe:
    space: Path
    features: tuple[str, ...]
    perceptual: str
    propagation: str
    combination: str


class WordRater:
    """Rates any word of the corpus, from 1 to 7. The ridge weights are learned once and kept."""

    def __init__(self, recipe: Recipe) -> None:
        self._space = load_space(recipe.space)
        self._vectors = self._vectoriser(recipe)
        inputs = [FORMAT, fingerprint(NORMS), recipe.space.name, *astuple(recipe)[1:]]
        stored = np.load(cached_build("multimodal-ratings", inputs, self._learn) / "weights.npy")
        self._weights, self._intercept = stored[:-1], stored[-1]

    def entry(self, word: str) -> str | None:
        """The spelling under which the corpus has counted a word, if it has."""
        counted = self._space.linguistic.windows
        return word if word in counted else base if (base := lemma(word, "en")) in counted else None

    def concepts(self, words: Sequence[str]) -> list[Concept]:
        """A word out of context is a verb if the parsed corpus mostly says so, and is otherwise as a noun."""
        pos = majority_pos(words, self._space.linguistic.syntax)
        return [Concept(word, "VERB" if pos.get(word) == "VERB" else "NOUN") for word in words]

    def rate(self, concepts: Sequence[Concept]) -> Matrix:
        ratings = [self._vectors(batch) @ self._weights for batch in _batches(concepts, "Rating words")]
        return np.asarray(np.concatenate([[], *ratings]) + self._intercept)

    def _vectoriser(self, recipe: Recipe) -> Callable[[Sequence[Concept]], Matrix]:
        space = self._space
        if recipe.perceptual == LINGUISTIC_ONLY:
            return lambda concepts: space.linguistic.vectors(concepts, recipe.features)
        with working("Fusing the concepts"):
            return space.fusion(
                [*space.perceived, *space.others],
                recipe.perceptual,
                recipe.propagation,
                recipe.combination,
                recipe.features,
            )

    def _learn(self, folder: Path) -> None:
        ratings = concreteness(NORMS).rescaled().ratings
        tokens = self._space.linguistic.windows.total(ratings, ["tokens"])[:, 0]
        words = [word for word, times in zip(ratings, tokens, strict=True) if times >= FEWEST_TOKENS]
        batches = (
            (self._vectors(batch), np.array([ratings[concept.word] for concept in batch]))
            for batch in _batches(self.concepts(words), "Learning from word norms")
        )
        np.save(folder / "weights.npy", ridge(batches, PENALTY))


def ridge(batches: Iterable[tuple[Matrix, Matrix]], penalty: float) -> Matrix:
    """Weights, then a free intercept, from normal equations that are summed a batch at a time."""
    gram, moments = 0, 0
    for vectors, targets in batches:
        design = np.column_stack([vectors, np.ones(len(vectors))])
        gram, moments = gram + design.T @ design, moments + design.T @ targets
    penalties = np.append(np.full(len(moments) - 1, penalty), 0)
    return np.asarray(solve(gram + np.diag(penalties), moments, assume_a="pos"))


def _batches(concepts: Sequence[Concept], description: str) -> Iterator[Sequence[Concept]]:
    for start in track(range(0, len(concepts), BATCH_WORDS), description):
        yield concepts[start : start + BATCH_WORDS]
