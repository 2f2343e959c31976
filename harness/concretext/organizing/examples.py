"""Made-up items and raw ratings, with which every step of a new task can be tried."""

import random
from collections.abc import Sequence
from itertools import product

from concretext.tables.table import column_key
from concretext.tables.writing import format_tsv
from concretext.tasks.task import Scale

TARGETS = ["".join(parts) for parts in product(["bl", "fr", "gl", "sn", "tw"], ["ave", "ick", "omp", "urn"])]
PLACES = ("first", "second", "third")
RATERS = 12
STEPS = 10
NOISE = 0.15


def example_files(language: str, scale: Scale, breakdown: Sequence[str]) -> tuple[str, str]:
    """An items file and a ratings file. The last rater holds the scale upside down."""
    generator = random.Random(language)
    header = ["ID", "TARGET", "POS", "INDEX", "TEXT"]
    extra = [name for name in breakdown if column_key(name) not in map(column_key, header)]
    items, ratings = [], []
    for number, (target, place) in enumerate(product(TARGETS, PLACES), 1):
        key, pos = f"example-{number:02}", "NV"[TARGETS.index(target) % 2]
        text = f"The word {target} is in its {place} made-up {language.upper()} sentence ."
        items.append([key, target, pos, 2, text, *(generator.choice("AB") for _ in extra)])
        level = generator.random()
        for rater in range(1, RATERS + 1):
            felt = generator.gauss(level if rater < RATERS else 1 - level, NOISE)
            ratings.append([f"made-up-{rater:02}", key, f"{_on_scale(felt, scale):.10g}"])
    return format_tsv([*header, *extra], items), format_tsv(["RATER", "ITEM", "RATING"], ratings)


def _on_scale(share: float, scale: Scale) -> float:
    span = scale.high - scale.low
    steps = span if span > 1 and span == int(span) else STEPS
    return scale.low + span * round(min(1, max(0, share)) * steps) / steps
