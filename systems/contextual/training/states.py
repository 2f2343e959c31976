"""The frozen encoder's states for the training texts, computed once and kept on disk."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from concretext.progress import track
from concretext.toolkit.caches import cached_build
from concretext.toolkit.passages import Passage, batches
from concretext.toolkit.pretrained import torch

from ..model.network import mixed_precision
from ..model.rereading import RereadingNetwork

SHARD_PIECES = 16_384
"""How much work an interruption can lose."""
BATCH_PIECES = 1024


def store_states(network: RereadingNetwork, passages: Sequence[Passage]) -> None:
    """From now on, the network takes the states of these passages from disk."""
    design = network.design
    new = sorted({tuple(passage.pieces) for passage in passages} - network.stored.keys())
    shards = list(batches([Passage(list(pieces)) for pieces in new], SHARD_PIECES))
    for shard in track(shards, "Encoding the training texts"):
        keys = [tuple(passage.pieces) for passage in shard]
        inputs = [2, design.encoder, design.layers, design.rereads_from, keys]
        folder = cached_build("contextual-states", inputs, partial(_encode, network, shard))
        stored = np.asarray(np.load(folder / "states.npy", mmap_mode="r"))
        network.stored.update(zip(keys, np.split(stored, np.cumsum(list(map(len, keys)))[:-1]), strict=True))


@torch.inference_mode()
def _encode(network: RereadingNetwork, shard: Sequence[Passage], folder: Path) -> None:
    parts = []
    for batch in batches(shard, BATCH_PIECES):
        with mixed_precision():
            layers = network.frozen_states(batch)
        states = torch.stack([layer.half() for layer in layers], dim=2)
        parts.append(states[network.encoder.inputs(batch)["attention_mask"].bool()].cpu())
    np.save(folder / "states.npy", torch.cat(parts).numpy())
