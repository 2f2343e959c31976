"""The settings behind the shipped weights, chosen on held-out lemmas and the trial sets."""

from dataclasses import dataclass

from ..model.design import Design
from .optimizing import Schedule


@dataclass(frozen=True)
class Recipe:
    design: Design
    schedule: Schedule


LARGE = Recipe(
    Design("FacebookAI/xlm-roberta-large", layers=19, rank=8, rereads_from=9),
    Schedule(epochs=3, learning_rate=1e-3, batch_sentences=48),
)
SMALL = Recipe(
    Design("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", layers=9, rank=32),
    Schedule(epochs=4, learning_rate=1.5e-3, batch_sentences=32),
)
