"""What every rater does, whichever library runs its network."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from concretext.progress import working
from concretext.toolkit.passages import Passage, Target, passages
from concretext.toolkit.words import Span

from .spacing import as_listed, is_alone, naturally_spaced, plain
from .weights import Design

OUTPUTS = 2
SCORE, CONTENT = range(OUTPUTS)
"""The columns of a rater's outputs: the score, and the log odds that the target is a content word."""
LEAST_WEIGHT = 0.02
"""A piece weighs this much more than its pooling gives it, so that no target's weights add up to 0."""


def logistic(log_odds: NDArray[Any]) -> NDArray[Any]:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


class Reading(NamedTuple):
    items: Sequence[int] | NDArray[np.intp]
    rows: NDArray[np.float32]


class Rater(ABC):
    design: Design
    tokenizer: Any
    width: int

    @abstractmethod
    def readings(self, found: Sequence[Passage], language_row: int, vectors: bool) -> Iterator[Reading]:
        """The rows of `read`, a batch at a time."""

    def passages(
        self, texts: Sequence[str], spans: Sequence[Span], language: str
    ) -> dict[bool, list[Passage]]:
        """The passages, under whether their targets are alone: whole texts, and not words in a context."""
        spelled = {text: self._spelled(text, language) for text in set(texts)}
        texts, spans = naturally_spaced([spelled[text] for text in texts], spans)
        found: dict[bool, list[Passage]] = {False: [], True: []}
        for passage in passages(self.tokenizer, texts, spans):
            targets: dict[bool, list[Target]] = {}
            for target in passage.targets:
                alone = self.design.knows_alone and is_alone(texts[target.item], spans[target.item])
                targets.setdefault(alone, []).append(target)
            for alone, own in targets.items():
                found[alone].append(Passage(passage.pieces, own))
        return found

    def read(
        self, texts: Sequence[str], spans: Sequence[Span], language: str = "", vectors: bool = False
    ) -> NDArray[np.float64]:
        """A row for each target: its two outputs and then, if asked for, its vector."""
        rows = np.empty((len(texts), OUTPUTS + self.width if vectors else OUTPUTS))
        with working("Rating words", len(texts)) as advance:
            for alone, found in self.passages(texts, spans, language).items():
                for reading in self.readings(found, self.design.language_row(language, alone), vectors):
                    rows[reading.items] = reading.rows
                    advance(len(reading.items))
        return rows

    def _spelled(self, text: str, language: str) -> str:
        if self.design.reads_plainly:
            text = plain(text, language)
        return as_listed(text, language) if self.design.lowers_capitals else text
