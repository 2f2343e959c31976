"""A word's concreteness, regressed on its fused vector."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache, partial
from pathlib import Path
from statistics import fmean

import numpy as np

from concretext.errors import InputError, unknown_name
from concretext.progress import track, working
from concretext.resources import fingerprint
from concretext.toolkit.caches import cached_build
from concretext.toolkit.norms import concreteness
from concretext.toolkit.words import lemma

from .building import load_space
from .model.combination import COMBINATIONS
from .model.concepts import Concept, majority_pos
from .model.linguistic import FEATURE_CLASSES
from .model.propagation import PROPAGATIONS
from .model.space import SOURCES
from .model.vectors import Matrix

FORMAT = 1
NORMS = "brysbaert"
LINGUISTIC_ONLY = "none"
BATCH_WORDS = 2000
TOO_FEW_TOKENS = 4
PENALTY = 3


@dataclass(frozen=True)
class Recipe:
    """How word vectors are made. A misspelt name is reported here, before anything is built."""

    features: tuple[str, ...]
    perceptual: str
    propagation: str
    combination: str

    def __post_init__(self) -> None:
        for kind, name, known in [
            *(("feature class", name, list(FEATURE_CLASSES)) for name in self.features),
            ("perceptual source", self.perceptual, [*SOURCES, LINGUISTIC_ONLY]),
            ("propagation", self.propagation, list(PROPAGATIONS)),
            ("combination", self.combination, list(COMBINATIONS)),
        ]:
            if name not in known:
                raise unknown_name(kind, name, known)


class WordRater:
    """Rates any word of the corpus, from 1 to 7. Its ridge weights are learned once and kept on disk."""

    def __init__(self, folder: Path, recipe: Recipe) -> None:
        space = load_space(folder)
        self._counts, syntax = space.linguistic.windows, space.linguistic.syntax
        majority = majority_pos(list(syntax.rows), syntax, all_uses=True)  # as in the predictor's space
        self._verbs = {word for word, pos in majority.items() if pos == "VERB"}
        self._vectors: Callable[[Sequence[Concept]], Matrix]
        self._vectors = partial(space.linguistic.vectors, classes=recipe.features)
        if recipe.perceptual != LINGUISTIC_ONLY:
            with working("Fusing the concepts"):
                methods = recipe.perceptual, recipe.propagation, recipe.combination
                self._vectors = space.fusion(space.concepts, *methods, recipe.features)
        inputs = [FORMAT, fingerprint(NORMS), folder.name, astuple(recipe)]
        learned = json.loads(
            (cached_build("multimodal-ratings", inputs, self._learn) / "ridge.json").read_bytes()
        )
        self.mean: float = learned["mean"]
        self._weights = np.array(learned["weights"])
        self._rated: dict[Concept, float] = {}

    def entry(self, word: str) -> str | None:
        """The spelling under which the corpus has counted a word, if it has."""
        return word if word in self._counts else base if (base := lemma(word, "en")) in self._counts else None

    def concept(self, word: str, pos: str = "") -> Concept:
        """With no `pos`, a word is a verb if the parsed corpus mostly tags it so, and otherwise a noun."""
        return Concept(word, pos or ("VERB" if word in self._verbs else "NOUN"))

    def ratings(self, concepts: Iterable[Concept]) -> dict[Concept, float]:
        """The ratings of these concepts. The result also holds those of earlier calls."""
        for batch in _batches(sorted(set(concepts) - self._rated.keys()), "Rating words"):
            scores = self._vectors(batch) @ self._weights[:-1] + self._weights[-1]
            self._rated.update(zip(batch, scores.tolist(), strict=True))
        return self._rated

    def _learn(self, folder: Path) -> None:
        norms = concreteness(NORMS).rescaled().ratings
        tokens = dict(zip(norms, self._counts.total(norms, ["tokens"])[:, 0].tolist(), strict=True))
        # A frequent word's vector is less noisy, so it weighs more.
        trust = {
            word: math.log(times / TOO_FEW_TOKENS) for word, times in tokens.items() if times > TOO_FEW_TOKENS
        }
        if not trust:
            raise InputError(f"The corpus has too few of the words in {NORMS}. Give more English text.")
        batches = (
            (
                self._vectors(batch),
                np.array([norms[word] for word, _ in batch]),
                np.array([trust[word] for word, _ in batch]),
            )
            for batch in _batches(list(map(self.concept, trust)), "Learning from word norms")
        )
        weights = ridge(batches, PENALTY * fmean(trust.values()))
        learned = {
            "format": FORMAT,
            "mean": fmean(norms[word] for word in trust),
            "weights": weights.tolist(),
        }
        (folder / "ridge.json").write_text(json.dumps(learned), "utf-8")


word_rater = lru_cache(maxsize=1)(WordRater)


def ridge(batches: Iterable[tuple[Matrix, Matrix, Matrix]], penalty: float) -> Matrix:
    """The slopes, then an unpenalised intercept. A batch holds vectors, targets and sample weights."""
    gram, moments = np.zeros((1, 1)), np.zeros(1)
    for vectors, targets, weights in batches:
        design = np.column_stack([vectors, np.ones(len(vectors))]) * np.sqrt(weights)[:, None]
        gram, moments = gram + design.T @ design, moments + design.T @ (targets * np.sqrt(weights))
    penalties = np.append(np.full(len(moments) - 1, penalty), 0)
    return np.asarray(np.linalg.solve(gram + np.diag(penalties), moments), float)


def _batches(concepts: Sequence[Concept], description: str) -> Iterator[Sequence[Concept]]:
    for start in track(range(0, len(concepts), BATCH_WORDS), description):
        yield concepts[start : start + BATCH_WORDS]
