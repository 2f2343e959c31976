"""The training loop of every bundled network. Needs the `neural` extra."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from concretext.progress import track
from concretext.toolkit.pretrained import torch

Step = TypeVar("Step")


def descend(
    optimizer: torch.optim.Optimizer,
    steps: Sequence[Step],
    losses: Callable[[Step], Iterable[torch.Tensor]],
    learning_rates: Callable[[int], Sequence[float]],
    description: str,
    max_norm: float | None = None,
) -> None:
    """Take a step of gradient descent for each of `steps`, showing progress.

    Args:
        optimizer: Holds the parameters that learn.
        steps: The data of each step.
        losses: Gives a step's losses one by one. Their gradients are added up.
        learning_rates: From a step's number to the rate of each of the optimizer's groups.
        description: What the progress line says.
        max_norm: A gradient that is longer than this is scaled down to it.
    """
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    for number, step in enumerate(track(steps, description)):
        for group, rate in zip(optimizer.param_groups, learning_rates(number), strict=True):
            group["lr"] = rate
        for loss in losses(step):
            torch.autograd.backward(loss)
        if max_norm:
            torch.nn.utils.clip_grad_norm_(parameters, max_norm)
        optimizer.step()
        optimizer.zero_grad()
