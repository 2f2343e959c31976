"""A large frozen encoder that reads each sentence once, and a rereader for each of its targets."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from concretext.toolkit.encoders import Encoder
from concretext.toolkit.passages import Passage
from concretext.toolkit.pretrained import torch

from .network import DROPOUT, Network
from .rater import Reading
from .rereader import Rereader
from .weights import Design

States = dict[tuple[int, ...], NDArray[np.float16]]
"""For the pieces of a passage, what each reread layer takes in, as (pieces, layers, width)."""


class RereadingNetwork(Network):
    def __init__(self, design: Design, encoder: Encoder) -> None:
        super().__init__(design, encoder)
        layers = encoder.model.encoder.layer
        self.rereader = Rereader(layers[design.rereads_from :], design.rank, DROPOUT)
        encoder.model.encoder.layer = layers[:-1]  # only the targets go through the top layer
        self.stored: States = {}

    def readings(self, found: Sequence[Passage], language_row: int, vectors: bool) -> Iterator[Reading]:
        """No passage gets more targets than it has pieces, which bounds the memory of a batch."""
        bounded = [
            Passage(passage.pieces, passage.targets[first : first + len(passage.pieces)])
            for passage in found
            for first in range(0, len(passage.targets), len(passage.pieces))
        ]
        return super().readings(bounded, language_row, vectors)

    def vectors(self, batch: Sequence[Passage], languages: torch.Tensor) -> tuple[list[int], torch.Tensor]:
        states = self._stored_states(batch) or self.frozen_states(batch)
        items, targets = self.pooled(states[0].float(), batch)
        counts = [len(passage.targets) for passage in batch]
        lengths = [len(passage.pieces) for passage in batch]
        has_target, has_piece = (_filled(sizes).to(targets.device) for sizes in (counts, lengths))
        targets = targets + languages[has_target.nonzero()[:, 0]]
        return items, self.rereader(targets, states, has_target, has_piece)

    def frozen_states(self, batch: Sequence[Passage]) -> Sequence[torch.Tensor]:
        """What each reread layer takes in, as (passages, pieces, width)."""
        output = self.encoder.model(**self.encoder.inputs(batch), output_hidden_states=True)
        return tuple(output.hidden_states[self.design.rereads_from :])

    def _stored_states(self, batch: Sequence[Passage]) -> Sequence[torch.Tensor]:
        keys = [tuple(passage.pieces) for passage in batch]
        if not all(key in self.stored for key in keys):
            return ()
        padded = np.zeros((len(self.rereader.layers), len(keys), max(map(len, keys)), self.width), np.float16)
        for row, key in enumerate(keys):
            padded[:, row, : len(key)] = self.stored[key].swapaxes(0, 1)
        return [layer.float() for layer in torch.from_numpy(padded).to(self.head.device)]


def _filled(sizes: list[int]) -> torch.Tensor:
    """For rows of these sizes padded to the longest, which places are not padding."""
    return torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]
