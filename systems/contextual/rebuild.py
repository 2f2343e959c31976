"""`concretext reproduce contextual`: the shipped weights, from the training sets."""

from pathlib import Path
from random import Random

import numpy as np
import pandas as pd

from concretext.reports import Cell, Report, Section, TableReport
from concretext.storage import write_file
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.loading import load_task
from concretext.toolkit.words import target_spans

from .engine import LARGE_FILE, SMALL_FILE, load_rater
from .model.rater import SCORE
from .model.weights import Weights
from .training.augmenting import thinned
from .training.building import trained
from .training.curriculum import TrainingSet
from .training.labelled import FIRST_LANGUAGES, rated_items
from .training.recipes import FUNCTION_WORD_SHARE, LARGE, SMALL


def rebuild(folder: Path, *, resamples: int, seed: int) -> Report:
    trial, labelled = trial_sets(), TrainingSet.read()
    large, small = large_weights(labelled, seed), small_weights(labelled, seed)
    rows: list[list[Cell]] = []
    for name, weights in {LARGE_FILE: large, SMALL_FILE: small}.items():
        shift = _shortfall(name, weights, trial)
        bias = weights.tensor("bias")
        bias[SCORE] += shift
        final = Weights.of(weights.design, weights.tensors | {"bias": bias})
        write_file(folder / name, final.content)
        rows.append([name, len(final.content), shift, final.digest[:16]])
    note = f"To use them, give either system --set weights={folder}"
    return TableReport(
        [Section("Rebuilt weights", ["File", "Bytes", "Shift of level", "SHA-256"], rows, note)]
    )


def trial_sets() -> dict[str, pd.DataFrame]:
    trial = load_task(DEFAULT_TASK).split("trial")
    return {language: rated_items(trial[language].fetch(), language) for language in FIRST_LANGUAGES}


def large_weights(labelled: TrainingSet, seed: int) -> Weights:
    """Encoding a text costs far more than learning from it, so every epoch has the same contexts."""
    random = Random(seed)
    examples = labelled.varied(random)
    epochs = [thinned(examples, FUNCTION_WORD_SHARE, random) for _ in range(LARGE.schedule.epochs)]
    return trained(LARGE, epochs, seed)


def small_weights(labelled: TrainingSet, seed: int) -> Weights:
    random = Random(seed)
    return trained(SMALL, [labelled.varied(random) for _ in range(SMALL.schedule.epochs)], seed)


def _shortfall(name: str, weights: Weights, trial: dict[str, pd.DataFrame]) -> float:
    """How much lower than people a rater rates, on average. No other human rating enters the weights."""
    rater = load_rater(name, weights)
    errors = [
        items["rating"] - rater.read(items["text"].tolist(), target_spans(items), language)[:, SCORE]
        for language, items in trial.items()
    ]
    return float(np.concatenate(errors).mean())
