"""Training a rater from its recipe. Each epoch is kept on disk, so a second try resumes."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from random import Random

from concretext.storage import write_file
from concretext.toolkit.caches import cached_build
from concretext.toolkit.pretrained import torch

from ..model.network import Network
from ..model.networks import new_network
from ..model.rereading import RereadingNetwork
from ..model.weights import FORMAT, Weights
from .examples import Example
from .optimizing import tokenized, train_epoch
from .recipes import Recipe
from .states import store_states

WEIGHTS, CHECKPOINT = "rater.safetensors", "checkpoint.pt"


def trained(recipe: Recipe, epochs: Sequence[Sequence[Example]], seed: int) -> Weights:
    """Train on the examples of each epoch in turn."""

    @cache
    def network() -> Network:
        torch.manual_seed(seed)
        return new_network(recipe.design)

    def build(epoch: int, previous: Path | None, folder: Path) -> None:
        optimizer = torch.optim.AdamW(network().parameters(), betas=(0.9, 0.98), fused=True)
        if previous:
            checkpoint = torch.load(previous / CHECKPOINT, weights_only=True)
            network().load_state_dict(checkpoint["network"])
            optimizer.load_state_dict(checkpoint["optimizer"])
        data = tokenized(network(), epochs[epoch])
        if isinstance(rereading := network(), RereadingNetwork):
            store_states(rereading, data.passages)
        random = Random(f"{seed} {epoch}")
        torch.manual_seed(random.getrandbits(32))
        train_epoch(network(), optimizer, data, recipe.schedule, epoch, random)
        torch.save(
            {"network": network().state_dict(), "optimizer": optimizer.state_dict()}, folder / CHECKPOINT
        )
        write_file(folder / WEIGHTS, network().weights().content)

    folder = None
    for epoch, examples in enumerate(epochs):
        inputs = [FORMAT, asdict(recipe), seed, folder and folder.name, examples]
        folder = cached_build("contextual-epoch", inputs, partial(build, epoch, folder))
    assert folder is not None
    return Weights.read(folder / WEIGHTS)
