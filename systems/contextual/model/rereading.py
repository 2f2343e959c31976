"""A large frozen encoder that reads each sentence once, and a rereader for each of its targets."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from concretext.toolkit.encoders import Encoder, pool_targets
from concretext.toolkit.passages import Passage
from concretext.toolkit.pretrained import torch

from .design import Design
from .rater import DROPOUT, Rater
from .rereader import Rereader

CONTEXT_PIECES = 4096
"""Each target gets a copy of its sentence's states, so this many at a time bounds the memory."""

States = dict[tuple[int, ...], NDArray[np.float16]]
"""For the pieces of a passage, their frozen states as (layers, pieces, width)."""


class RereadingRater(Rater):
    def __init__(self, design: Design, encoder: Encoder) -> None:
        super().__init__(design, encoder)
        layers = encoder.model.encoder.layer
        self.rereader = Rereader(layers[design.rereads_from :], design.rank, DROPOUT)
        encoder.model.encoder.layer = layers[:-1]  # only the targets go through the top layer
        self.stored: States = {}

    def vectors(self, batch: Sequence[Passage]) -> tuple[list[int], torch.Tensor]:
        inputs = self.encoder.inputs(batch)
        states, filled = self._frozen_states(batch, inputs), inputs["attention_mask"].bool()
        items, targets = pool_targets([states[0].float()], batch)
        rows = torch.tensor([row for row, passage in enumerate(batch) for _ in passage.targets])
        at_once = max(1, CONTEXT_PIECES // filled.shape[1])
        vectors = [
            self.rereader(some_targets, (state[some_rows].float() for state in states), filled[some_rows])
            for some_rows, some_targets in zip(
                torch.split(rows, at_once), torch.split(targets[:, 0], at_once), strict=True
            )
        ]
        return items, torch.cat(vectors)

    def _frozen_states(
        self, batch: Sequence[Passage], inputs: dict[str, torch.Tensor]
    ) -> Sequence[torch.Tensor]:
        """What each of the reread layers takes in."""
        reread = slice(self.design.rereads_from, None)
        keys = [tuple(passage.pieces) for passage in batch]
        if not all(key in self.stored for key in keys):
            return tuple(self.encoder.model(**inputs, output_hidden_states=True).hidden_states[reread])
        shape = (len(self.rereader.layers), *inputs["input_ids"].shape, self.encoder.width)
        padded = np.zeros(shape, np.float16)
        for row, key in enumerate(keys):
            padded[:, row, : len(key)] = self.stored[key][reread]
        return torch.from_numpy(padded).to(self.head.device).unbind()
