"""`concretext reproduce contextual-study`: what more items, the adapters and the teacher each bring."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from concretext.reports import Cell, Report, Section, TableReport
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.loading import load_task

from .model.weights import load_rater, new_rater
from .training.building import Workshop
from .training.labelled import LANGUAGES, labelled_items, lemma_parts, lessons_of, rated_items
from .training.lessons import Lessons
from .training.recipes import LARGE, SMALL, Recipe

CURVE_TENTHS = (1, 3, 9)
SMALL_TENTHS = 3
RIDGE_PENALTIES = np.logspace(2, 4, 5)


def study(folder: Path, *, resamples: int, seed: int, epochs: int = 2) -> Report:
    items, trial = labelled_items(), load_task(DEFAULT_TASK).split("trial")
    held_out = items[lemma_parts(items) == 0]
    sets = {f"Held out {code}": held_out[held_out["language"] == code] for code in LANGUAGES}
    sets |= {f"Trial {code}": rated_items(trial[code].fetch(), code) for code in LANGUAGES}
    rows = list(_Study(Workshop(items, seed), list(sets.values()), epochs).rows())
    note = f"Spearman after {epochs} epochs. Held-out lemmas are model-labelled; people rated the trial sets."
    return TableReport([Section("Learning curve and ablation", ["Model", "Items", *sets], rows, note)])


@dataclass
class _Study:
    workshop: Workshop
    sets: list[pd.DataFrame]
    epochs: int

    def rows(self) -> Iterator[list[Cell]]:
        items = self.workshop.items
        parts = {tenths: lemma_parts(items).between(1, tenths).to_numpy() for tenths in CURVE_TENTHS}
        vectors, *others = self._frozen_vectors([items, *self.sets])
        for rows in parts.values():
            ridge = make_pipeline(StandardScaler(), RidgeCV(RIDGE_PENALTIES))
            ridge.fit(vectors[rows], items["rating"][rows])
            yield self._row("large, frozen, ridge", int(rows.sum()), list(map(ridge.predict, others)))
        large = {}
        for tenths, rows in parts.items():
            large[tenths] = self._trained(LARGE, lessons_of(items[rows]))
            yield self._row("large, rereading", int(rows.sum()), self._scores(large[tenths]))
        some = items[parts[SMALL_TENTHS]]
        labels, taught = lessons_of(some), self.workshop.taught_by(large[SMALL_TENTHS], some)
        for name, lessons in {"small, labels alone": labels, "small, taught": labels + taught}.items():
            yield self._row(name, len(some), self._scores(self._trained(SMALL, lessons)))

    def _trained(self, recipe: Recipe, lessons: Lessons) -> Path:
        shorter = replace(recipe, schedule=replace(recipe.schedule, epochs=self.epochs))
        return self.workshop.trained(shorter, lessons)

    def _scores(self, weights: Path) -> list[NDArray[np.float64]]:
        rater = self.workshop.with_states(load_rater(weights))
        return [rater.scores(lessons.texts, lessons.spans) for lessons in map(lessons_of, self.sets)]

    def _frozen_vectors(self, frames: list[pd.DataFrame]) -> list[NDArray[np.float64]]:
        rater = self.workshop.with_states(new_rater(LARGE.design).eval())
        return [rater.features(lessons.texts, lessons.spans)[:, 1:] for lessons in map(lessons_of, frames)]

    def _row(self, name: str, size: int, scores: list[NDArray[np.float64]]) -> list[Cell]:
        pairs = zip(self.sets, scores, strict=True)
        return [
            name,
            size,
            *(one["rating"].corr(pd.Series(own, one.index), "spearman") for one, own in pairs),
        ]
