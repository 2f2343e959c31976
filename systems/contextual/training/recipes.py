"""The settings behind the shipped weights. docs/contextual.md says how they were chosen."""

from dataclasses import dataclass
from functools import partial

from concretext.toolkit.hub import REVISIONS

from ..model.weights import Design
from .examples import LANGUAGES
from .optimizing import Schedule


@dataclass(frozen=True)
class Recipe:
    design: Design
    schedule: Schedule


def _pinned(encoder: str) -> str:
    return f"{encoder}@{REVISIONS[encoder]}"


_design = partial(Design, languages=LANGUAGES, lowers_capitals=True, reads_plainly=True, knows_alone=True)

LARGE = Recipe(
    _design(_pinned("FacebookAI/xlm-roberta-large"), layers=19, rank=32, rereads_from=9),
    Schedule(epochs=2, learning_rate=8e-4, batch_pieces=640),
)
SMALL = Recipe(
    _design(_pinned("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"), layers=9, rank=64),
    Schedule(epochs=3, learning_rate=1.2e-3, batch_pieces=512),
)

FUNCTION_WORD_SHARE = 0.15
"""Of the function words, how many the large rater sees in an epoch. Each costs as much as a rated word."""
