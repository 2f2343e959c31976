"""What the two kinds of network share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from concretext.progress import working
from concretext.toolkit.encoders import Encoder
from concretext.toolkit.passages import Passage, batches
from concretext.toolkit.pretrained import torch
from concretext.toolkit.words import Span

from .design import Design
from .spacing import naturally_spaced

MIDDLE_OF_SCALE = 4.0
DROPOUT = 0.1


class Reading(NamedTuple):
    items: list[int]
    scores: NDArray[np.float32]
    vectors: NDArray[np.float32]


class Rater(torch.nn.Module, ABC):
    """Adapters and a linear head on a frozen encoder. Only its own parameters are learned and stored."""

    def __init__(self, design: Design, encoder: Encoder) -> None:
        super().__init__()
        self.design, self.encoder = design, encoder
        encoder.model.requires_grad_(False)
        self.head = torch.nn.Parameter(torch.zeros(encoder.width))
        self.bias = torch.nn.Parameter(torch.tensor(MIDDLE_OF_SCALE))
        self.dropout = torch.nn.Dropout(DROPOUT)

    @abstractmethod
    def vectors(self, batch: Sequence[Passage]) -> tuple[list[int], torch.Tensor]:
        """The batch's items, and their targets' vectors as (items, width)."""

    def finish(self) -> None:
        """Stop learning, and get ready to score."""
        self.eval()

    def forward(self, vectors: torch.Tensor) -> Any:
        return (self.dropout(vectors) * self.head).sum(dim=-1) + self.bias

    def passages(self, texts: Sequence[str], spans: Sequence[Span]) -> list[Passage]:
        return self.encoder.passages(*naturally_spaced(texts, spans))

    @torch.inference_mode()
    def readings(self, passages: Sequence[Passage]) -> Iterator[Reading]:
        """Scores and vectors, a batch at a time."""
        with working("Rating targets", sum(len(passage.targets) for passage in passages)) as advance:
            for batch in batches(passages):
                items, vectors = self.vectors(batch)
                yield Reading(items, self(vectors).cpu().numpy(), vectors.cpu().numpy())
                advance(len(items))

    def scores(self, texts: Sequence[str], spans: Sequence[Span]) -> NDArray[np.float64]:
        scores = np.empty(len(texts))
        for reading in self.readings(self.passages(texts, spans)):
            scores[reading.items] = reading.scores
        return scores

    def features(self, texts: Sequence[str], spans: Sequence[Span]) -> NDArray[np.float64]:
        """A row for each target: its score, then its vector."""
        features = np.empty((len(texts), 1 + self.encoder.width))
        for reading in self.readings(self.passages(texts, spans)):
            features[reading.items] = np.column_stack([reading.scores, reading.vectors])
        return features
