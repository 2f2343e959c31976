"""The three classes of linguistic features (section 3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from concretext.errors import unknown_name

from ..counting import Counts
from ..counting.counts import COLUMN, POS_TAGS
from ..counting.grammar import NOUN_CONTEXTS, VERB_CONTEXTS
from .concepts import Concept, words_of
from .vectors import Matrix, concatenate

FEATURE_CLASSES = ("lexical", "pos", "grammatical")


def positive_pmi(counts: Counts, words: Sequence[str], contexts: Sequence[str]) -> Matrix:
    """max(0, log p(w, c) / p(w) p(c)), over all the pairs that share a window."""
    together = counts.together(words, contexts).tocoo()
    word_pairs, context_pairs = (counts.total(side, ["neighbours"])[:, 0] for side in (words, contexts))
    all_pairs = counts.totals[:, COLUMN["neighbours"]].sum()
    expected = word_pairs[together.row] * (context_pairs[together.col] / all_pairs)
    weights = np.zeros(together.shape)
    weights[together.row, together.col] = np.maximum(np.log(together.data / expected), 0)
    return weights


@dataclass(frozen=True)
class LinguisticFeatures:
    """`windows` and `syntax` may be the same counts, if the corpus is parsed."""

    windows: Counts
    syntax: Counts
    contexts: Sequence[str]

    def lexical(self, concepts: Sequence[Concept]) -> Matrix:
        return positive_pmi(self.windows, words_of(concepts), self.contexts)

    def pos(self, concepts: Sequence[Concept]) -> Matrix:
        return self.syntax.total(words_of(concepts), POS_TAGS).astype(float)

    def grammatical(self, concepts: Sequence[Concept]) -> Matrix:
        """A noun has only its noun contexts, and a verb only its frames."""
        is_verb = np.array([concept.pos == "VERB" for concept in concepts])[:, None]
        words = words_of(concepts)
        parts = (
            self.syntax.total(words, NOUN_CONTEXTS) * ~is_verb,
            self.syntax.total(words, VERB_CONTEXTS) * is_verb,
        )
        return np.hstack(parts, dtype=float)

    def vectors(self, concepts: Sequence[Concept], classes: Sequence[str] = FEATURE_CLASSES) -> Matrix:
        for name in set(classes) - set(FEATURE_CLASSES):
            raise unknown_name("feature class", name, FEATURE_CLASSES)
        return concatenate(*(getattr(self, name)(concepts) for name in classes))
