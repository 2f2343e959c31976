"""The frozen encoder's states for the training sentences, computed once and kept on disk."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from concretext.progress import track
from concretext.storage import cached_build
from concretext.toolkit.encoders import Encoder
from concretext.toolkit.passages import Passage, batches
from concretext.toolkit.pretrained import torch

from ..model.rereading import States

SHARD_PASSAGES = 512
"""How much work an interruption can lose."""
BATCH_PIECES = 768


def stored_states(encoder: Encoder, passages: Sequence[Passage]) -> States:
    model = [encoder.model.name_or_path, len(encoder.model.encoder.layer)]
    states: States = {}
    for first in track(range(0, len(passages), SHARD_PASSAGES), "Encoding the training sentences"):
        shard = sorted(passages[first : first + SHARD_PASSAGES], key=lambda passage: len(passage.pieces))
        pieces = [tuple(passage.pieces) for passage in shard]
        folder = cached_build("contextual-states", [1, model, pieces], partial(_encode, encoder, shard))
        stored = np.load(folder / "states.npy", mmap_mode="r")
        states.update(zip(pieces, np.split(stored, np.cumsum(list(map(len, pieces)))[:-1], 1), strict=True))
    return states


@torch.inference_mode()
def _encode(encoder: Encoder, shard: Sequence[Passage], folder: Path) -> None:
    parts = []
    for batch in batches(shard, BATCH_PIECES):
        inputs = encoder.inputs(batch)
        layers = torch.stack(encoder.model(**inputs, output_hidden_states=True).hidden_states)
        parts.append(layers[:, inputs["attention_mask"].bool()].half().cpu())
    np.save(folder / "states.npy", torch.cat(parts, dim=1).numpy())
