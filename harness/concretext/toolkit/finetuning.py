"""A transformer with a linear head on the target's vector, and its fine-tuning. Needs the `neural` extra."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from concretext.progress import log
from concretext.toolkit.descent import descend
from concretext.toolkit.encoders import load_encoder
from concretext.toolkit.pretrained import torch
from concretext.toolkit.words import Span

Weights = dict[str, NDArray[np.float32]]

BATCH_EXAMPLES = 16
WARM_UP_SHARE = 0.1
HEAD_LEARNING_RATE = 1e-3
LAYER_NUMBER = re.compile(r"\.(\d+)\.")


class Example(NamedTuple):
    target: str
    text: str
    span: Span
    rating: float


class Regressor:
    """The model. Only its head and its top `trained_layers` layers learn, so only those are saved."""

    def __init__(self, name: str, trained_layers: int | None) -> None:
        self.encoder = load_encoder(name)
        model = self.encoder.model
        first_trained = max(0, model.config.num_hidden_layers - trained_layers) if trained_layers else 0
        for key, parameter in model.named_parameters():
            number = LAYER_NUMBER.search(key)
            parameter.requires_grad_(number is not None and int(number[1]) >= first_trained)
        self._body = {key: value for key, value in model.named_parameters() if value.requires_grad}
        self._head = {
            "head.weight": torch.zeros(self.encoder.width, device=model.device, requires_grad=True),
            "head.bias": torch.zeros(1, device=model.device, requires_grad=True),
        }

    def weights(self) -> Weights:
        return {key: value.detach().cpu().numpy().copy() for key, value in (self._body | self._head).items()}

    @torch.no_grad()
    def load(self, weights: Mapping[str, NDArray[np.float32]]) -> None:
        for key, parameter in (self._body | self._head).items():
            parameter.copy_(torch.tensor(weights[key]))

    def predict(self, texts: Sequence[str], spans: Sequence[Span]) -> NDArray[np.float64]:
        weight, bias = (value.detach().cpu().numpy() for value in self._head.values())
        return np.asarray(self.encoder.target_vectors(texts, spans)[:, 0] @ weight + bias, float)

    def train(
        self,
        examples: Sequence[Example],
        epochs: int,
        learning_rate: float,
        seed: int,
        batch_size: int = BATCH_EXAMPLES,
        held_out: Sequence[Example] = (),
        patience: int = 1,
    ) -> None:
        """Stop after `patience` epochs without a gain on any `held_out` examples, and keep the best."""
        random = np.random.default_rng(seed)
        plan = [_steps(examples, batch_size, random) for _ in range(epochs)]
        self._head["head.bias"].data.fill_(fmean(example.rating for example in examples))
        groups: list[dict[str, Any]] = [
            {"params": list(self._body.values())},
            {"params": list(self._head.values()), "weight_decay": 0.0},
        ]
        optimizer, total = torch.optim.AdamW(groups, fused=True), sum(map(len, plan))

        def rates(done: int, number: int) -> list[float]:
            step = done + number
            share = min((step + 1) / max(1.0, WARM_UP_SHARE * total), 1 - step / total)
            return [learning_rate * share, HEAD_LEARNING_RATE * share]

        errors: list[float] = []
        with torch.random.fork_rng():  # dropout is seeded without touching the caller's random state
            torch.manual_seed(seed)
            for epoch, steps in enumerate(plan):
                self.encoder.model.train()
                description = f"Fine-tuning, epoch {epoch + 1} of {epochs}"
                descend(
                    optimizer,
                    steps,
                    lambda batch: [self._loss(batch)],
                    partial(rates, epoch * len(steps)),
                    description,
                )
                self.encoder.model.eval()
                if held_out:
                    errors.append(self._error(held_out))
                    log.info(
                        "Epoch %d: the mean squared error on held-out lemmas is %.3f.", epoch + 1, errors[-1]
                    )
                    if errors[-1] == min(errors):
                        best = self.weights()
                    elif epoch - np.argmin(errors) >= patience:
                        break
        if held_out:
            self.load(best)

    def _error(self, examples: Sequence[Example]) -> float:
        _, texts, spans, ratings = zip(*examples, strict=True)
        return float(np.nan_to_num(np.mean((self.predict(texts, spans) - ratings) ** 2), nan=np.inf))

    def _loss(self, batch: Sequence[Example]) -> torch.Tensor:
        _, texts, spans, ratings = zip(*batch, strict=True)
        order, pooled = self.encoder.pool(self.encoder.passages(texts, spans))
        scores = pooled[:, 0] @ self._head["head.weight"] + self._head["head.bias"]
        return torch.nn.functional.mse_loss(scores, scores.new_tensor(ratings)[order])


def _steps(examples: Sequence[Example], size: int, random: np.random.Generator) -> list[list[Example]]:
    """The batches of one epoch, in random order.

    Texts of similar length go together, to save padding. Noise on the lengths varies each epoch's batches.
    """
    order = np.argsort(
        [len(example.text) for example in examples] * random.uniform(0.75, 1.25, len(examples))
    )
    starts = random.permutation(range(0, len(order), size))
    return [[examples[position] for position in order[start : start + size]] for start in starts]
