"""Gradient descent on the squared error of the scores, plus the cross-entropy of the content words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from concretext.toolkit.descent import descend
from concretext.toolkit.passages import Passage, Target, batches
from concretext.toolkit.pretrained import torch

from ..model.network import Network
from ..model.rater import CONTENT, SCORE
from .examples import LANGUAGES, Example, Label

WARM_UP = 0.04
UNKNOWN_LANGUAGE_SHARE = 0.1
"""How often a text is shown without its language, so that the rater also works when none is given."""
PARTS_OF_A_STEP = 2
"""A step adds up batches of different lengths. One batch may hold only words alone, or only sentences."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    batch_pieces: int


class Tokenized(NamedTuple):
    """The item number of a target is its position in the other lists."""

    passages: list[Passage]
    labels: list[Label]
    languages: list[str]
    is_alone: list[bool]


def tokenized(network: Network, examples: Sequence[Example]) -> Tokenized:
    result = Tokenized([], [], [], [])
    for language in LANGUAGES:
        own = [(one.text, label) for one in examples if one.language == language for label in one.labels]
        found = network.passages([text for text, _ in own], [label[:2] for _, label in own], language)
        for is_alone, passages in found.items():
            for passage in passages:
                first = len(result.labels)
                targets = [Target(item, *target[1:]) for item, target in enumerate(passage.targets, first)]
                result.passages.append(Passage(passage.pieces, targets))
                result.labels.extend(own[target.item][1] for target in passage.targets)
                result.languages.extend([language] * len(targets))
                result.is_alone.extend([is_alone] * len(targets))
    return result


def train_epoch(
    network: Network,
    optimizer: torch.optim.Optimizer,
    data: Tokenized,
    schedule: Schedule,
    epoch: int,
    random: Random,
) -> None:
    """One pass over the data. Over the whole schedule, the learning rate rises briefly, then falls to 0."""
    parts = list(batches(random.sample(data.passages, len(data.passages)), schedule.batch_pieces))
    random.shuffle(parts)
    steps = [parts[first : first + PARTS_OF_A_STEP] for first in range(0, len(parts), PARTS_OF_A_STEP)]
    labels = torch.tensor([label[2:] for label in data.labels], device=network.head.device)
    labels_a_step = len(labels) / len(steps)

    def rates(number: int) -> list[float]:
        done = (epoch + (number + 0.5) / len(steps)) / schedule.epochs
        return [schedule.learning_rate * min(done / WARM_UP, 1 - done)]

    def losses(step: list[list[Passage]]) -> Iterator[torch.Tensor]:
        for batch in step:
            rows = []
            for item in (passage.targets[0].item for passage in batch):
                language = "" if random.random() < UNKNOWN_LANGUAGE_SHARE else data.languages[item]
                rows.append(network.design.language_row(language, data.is_alone[item]))
            items, outputs, _ = network(batch, rows)
            yield _loss(outputs, labels[items]) / labels_a_step

    network.train()
    descend(
        optimizer, steps, losses, rates, f"Training, epoch {epoch + 1} of {schedule.epochs}", max_norm=1.0
    )
    network.eval()


def _loss(outputs: torch.Tensor, labels: torch.Tensor) -> Any:
    ratings, rating_weights, contents, content_weights = labels.T
    cross_entropy = torch.nn.functional.binary_cross_entropy_with_logits(
        outputs[:, CONTENT], contents, content_weights, reduction="sum"
    )
    return (rating_weights * (outputs[:, SCORE] - ratings) ** 2).sum() + cross_entropy
