"""`concretext reproduce contextual-study`: the measurements by which the raters' settings are chosen."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from concretext.reports import Cell, Report, Section, TableReport
from concretext.toolkit.words import Span

from .engine import SCALE, Engine, Floats, blended
from .model.rater import SCORE
from .probes import Scorer, differences, sense_pairs, suite, topic_pairs
from .rebuild import trial_sets
from .training.examples import Example
from .training.labelled import examples_of
from .training.published_text import labelled_sentences

SMALL_SHARES = {"contextual": None, "contextual-fast": 1.0, "Large alone": 0.0, "Half of each": 0.5}
NOTE = (
    "The choosing labels are a model's, on treebank sentences; people rated the trial sets. "
    "\"Within forms\" is Pearson's r after each lower-cased form's mean is taken out. Shifts are mean "
    "absolute differences between the two sides of minimal pairs, in points."
)


def study(folder: Path, *, resamples: int, seed: int, weights: str = "latest") -> Report:
    @cache
    def outputs(small_share: float, texts: tuple[str, ...], spans: tuple[Span, ...], language: str) -> Floats:
        return Engine(small_share, weights).read(texts, spans, language)

    def score(share: float | None, texts: Sequence[str], spans: Sequence[Span], language: str) -> Floats:
        large, small = (outputs(own, tuple(texts), tuple(spans), language) for own in (0, 1))
        return blended(large, small, share, texts, spans)[:, SCORE].clip(*SCALE)

    columns = [measures(partial(score, share)) for share in SMALL_SHARES.values()]
    rows: list[list[Cell]] = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return TableReport([Section("The contextual raters", ["Measure", *SMALL_SHARES], rows, NOTE)])


def measures(score: Scorer) -> dict[str, float]:
    found = {}
    for language, trial in trial_sets().items():
        code = language.upper()
        labels = _scored(score, list(labelled_sentences("choosing", language).values()))
        within = labels - labels.groupby("form").transform("mean")
        found[f"Choosing labels {code}, Spearman"] = labels.corr("spearman").to_numpy()[0, 1]
        found[f"Choosing labels {code}, within forms"] = within.corr().to_numpy()[0, 1]
        found[f"Trial set {code}, Spearman"] = (
            _scored(score, examples_of(trial)).corr("spearman").to_numpy()[0, 1]
        )
    for name, pairs in {**suite(), "topic, in frames": topic_pairs()}.items():
        found[f"Shift: {name}"] = np.abs(differences(score, pairs)).mean()
    return found | {"Gap between senses": differences(score, sense_pairs()).mean()}


def _scored(score: Scorer, examples: Sequence[Example]) -> pd.DataFrame:
    """Each label's rating and score, under its lower-cased form."""
    texts, labels = zip(*((one.text, label) for one in examples for label in one.labels), strict=True)
    forms = [text[label.start : label.end].lower() for text, label in zip(texts, labels, strict=True)]
    scores = score(texts, [label[:2] for label in labels], examples[0].language)
    return pd.DataFrame(
        {"rating": [one.rating for one in labels], "score": scores}, pd.Index(forms, name="form")
    )
