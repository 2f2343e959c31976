"""Gradient descent on the squared error of a rater's scores."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from transformers import get_linear_schedule_with_warmup

from concretext.progress import track
from concretext.toolkit.passages import Passage
from concretext.toolkit.pretrained import torch

from ..model.rater import Rater
from .lessons import Lessons

WARM_UP = 0.06
LENGTH_JITTER = 1.5


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    batch_sentences: int


def train(rater: Rater, lessons: Lessons, schedule: Schedule, seed: int) -> None:
    steps = list(_steps(rater.passages(lessons.texts, lessons.spans), schedule, np.random.default_rng(seed)))
    ratings, weights = torch.tensor([lessons.ratings, lessons.weights], device=rater.head.device)
    optimizer = torch.optim.AdamW(rater.parameters(), schedule.learning_rate, fused=True)
    warm_up = math.ceil(WARM_UP * len(steps))
    rates = get_linear_schedule_with_warmup(optimizer, warm_up, len(steps))  # type: ignore[no-untyped-call]
    rater.train()
    for batch in track(steps, f"Training on {rater.design.encoder}"):
        items, vectors = rater.vectors(batch)
        errors = weights[items] * (rater(vectors) - ratings[items]) ** 2
        (errors.sum() / weights[items].sum()).backward()
        torch.nn.utils.clip_grad_norm_(rater.parameters(), 1.0)
        optimizer.step()
        rates.step()
        optimizer.zero_grad()
    rater.finish()


def _steps(
    passages: Sequence[Passage], schedule: Schedule, random: np.random.Generator
) -> Iterator[list[Passage]]:
    """Batches of like length, which waste little on padding, yet differ from one epoch to the next."""
    lengths = np.array([len(passage.pieces) for passage in passages])
    count = math.ceil(len(passages) / schedule.batch_sentences)
    for _ in range(schedule.epochs):
        groups = np.array_split(np.argsort(random.normal(lengths, LENGTH_JITTER)), count)
        for group in random.permutation(count):
            yield [passages[row] for row in groups[group]]
