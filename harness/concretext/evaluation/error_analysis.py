"""Where a run goes wrong: on which items, and whether between lemmas or within them."""

import math
from dataclasses import dataclass

import numpy as np

from concretext.statistics.bootstrap import Resampling, estimate
from concretext.statistics.metrics import Floats
from concretext.tables.cells import parse_number
from concretext.tasks.items import Items
from concretext.toolkit.words import locate_target

WORST_ITEMS = 20
WORST_LEMMAS = 5
NOISE_DECIMALS = 10  # a mean's rounding error must not pass for a difference between contexts


@dataclass(frozen=True)
class Pairs:
    gold: Floats
    predicted: Floats

    @property
    def pearson(self) -> float | None:
        value = estimate(self.gold, self.predicted, Resampling(0)).values["pearson"][0]
        return None if math.isnan(value) else float(value)


@dataclass(frozen=True)
class WorstLemma:
    lemma: str
    items: int
    bias: float
    squared_error: float


@dataclass(frozen=True)
class LemmaErrors:
    """The mean squared error is the sum of `offset` squared, `between` and `within`."""

    offset: float
    between: float
    within: float
    means: Pairs
    """Of each lemma."""
    deviations: Pairs
    """Of each item from its lemma's mean, for the lemmas that have several items."""
    worst: list[WorstLemma]

    @property
    def total(self) -> float:
        return self.offset**2 + self.between + self.within


@dataclass(frozen=True)
class Miss:
    id: str
    target: str
    sentence: tuple[str, str, str]
    """The text before the target, the target as it is written, and the text after it."""
    gold: float
    predicted: float


def lemma_errors(items: Items, scores: Floats) -> LemmaErrors | None:
    """None unless some lemma has several items."""
    codes = items.target_codes
    sizes = np.bincount(codes)
    if sizes.max() < 2:
        return None
    both = np.stack([items.ratings, scores])
    means = np.stack([np.bincount(codes, values) / sizes for values in both]).round(NOISE_DECIMALS + 2)
    deviations = (both - means[:, codes]).round(NOISE_DECIMALS)
    biases, squared = means[1] - means[0], np.bincount(codes, (scores - items.ratings) ** 2)
    targets, first_rows = items.cells("target") or [], np.unique(codes, return_index=True)[1]
    return LemmaErrors(
        offset=float(np.mean(scores - items.ratings)),
        between=float(np.var(biases[codes])),
        within=float(np.mean((deviations[1] - deviations[0]) ** 2)),
        means=Pairs(*means),
        deviations=Pairs(*deviations[:, sizes[codes] > 1]),
        worst=[
            WorstLemma(targets[first_rows[code]], int(sizes[code]), biases[code], squared[code])
            for code in np.argsort(-squared, kind="stable")[:WORST_LEMMAS]
        ],
    )


def worst_items(items: Items, scores: Floats) -> list[Miss]:
    targets = items.cells("target") or [""] * len(items)
    return [
        Miss(items.ids[row], targets[row], marked_sentence(items, row), items.ratings[row], scores[row])
        for row in np.argsort(-np.abs(scores - items.ratings), kind="stable")[:WORST_ITEMS].tolist()
    ]


def marked_sentence(items: Items, row: int) -> tuple[str, str, str]:
    """The text before the target, the target as it is written, and the text after it."""
    text, index, target = (
        cells[row] if (cells := items.cells(role)) else "" for role in ("text", "token_index", "target")
    )
    if not text.strip():
        return "", target, ""
    number = parse_number(index)
    is_given = 0 <= number <= len(text)
    found = locate_target(text, int(number) if is_given else 0, target.strip(), items.language)
    start, end = found.span if found and (found.is_target or is_given) else (0, 0)
    return text[:start], text[start:end], text[end:]
