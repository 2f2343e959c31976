"""Runs measured on every slice of the gold: by language, by breakdown column, and by both."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from concretext.runs.run import Run
from concretext.statistics.bootstrap import Estimates, Resampling, estimate
from concretext.statistics.metrics import Floats
from concretext.tasks.gold import Gold
from concretext.tasks.items import Items
from concretext.tasks.task import POOLED
from concretext.version import __version__


@dataclass(frozen=True)
class Slice:
    language: str
    groups: dict[str, str]
    """The value of each breakdown column, by its name in lower case."""
    runs: list[Run]
    ratings: Floats
    scores: Floats
    estimates: Estimates

    @property
    def is_whole(self) -> bool:
        return all(value == POOLED for value in self.groups.values())


def measure(gold: Gold, runs: Sequence[Run], resampling: Resampling) -> Iterator[Slice]:
    for languages, members in _language_sets(gold, runs).items():
        parts = [gold[language] for language in languages]
        ratings = np.concatenate([items.ratings for items in parts])
        scores = np.array([np.concatenate([run.scores[code] for code in languages]) for run in members])
        # A lemma that two languages spell alike is two lemmas.
        targets = np.concatenate([items.target_codes * len(parts) + n for n, items in enumerate(parts)])
        for groups, rows in _breakdown(parts):
            estimates = estimate(ratings[rows], scores[:, rows], resampling, targets[rows])
            language = languages[0] if len(languages) == 1 else POOLED
            yield Slice(language, groups, members, ratings[rows], scores[:, rows], estimates)


def signature(gold: Gold, runs: Sequence[Run], resampling: Resampling, clip: bool) -> str:
    """Names the version, the gold and every setting that changes a number."""
    digests = [gold[code].digest() for code in gold.languages if any(code in run.scores for run in runs)]
    scale = gold.task.scale
    settings = {
        "concretext": __version__,
        "task": gold.task.name,
        "split": gold.split,
        "gold": hashlib.sha256("".join(digests).encode()).hexdigest()[:12],
        "resample": resampling.unit,
        "resamples": resampling.resamples,
        "seed": resampling.seed,
        "clip": f"{scale.low:g}-{scale.high:g}" if clip else "no",
    }
    return "|".join(f"{key}:{value}" for key, value in settings.items())


def _language_sets(gold: Gold, runs: Sequence[Run]) -> dict[tuple[str, ...], list[Run]]:
    """Each language, then each pool of languages, with the runs that cover it."""
    sets: dict[tuple[str, ...], list[Run]] = {(language,): [] for language in gold.languages}
    for run in runs:
        covered = tuple(language for language in gold.languages if language in run.scores)
        for languages in dict.fromkeys([*zip(covered), covered]):
            sets.setdefault(languages, []).append(run)
    return {languages: members for languages, members in sets.items() if members}


def _breakdown(parts: Sequence[Items]) -> Iterator[tuple[dict[str, str], NDArray[np.intp]]]:
    columns = parts[0].task.breakdown
    whole = {column.lower(): POOLED for column in columns}
    yield whole, np.arange(sum(map(len, parts)))
    for column in columns:
        labels: dict[str, str] = {}
        pieces: dict[str, list[NDArray[np.intp]]] = {}
        offset = 0
        for items in parts:
            for value, rows in items.breakdown[column].items():
                pieces.setdefault(labels.setdefault(value.casefold(), value), []).append(rows + offset)
            offset += len(items)
        for value, found in pieces.items():
            yield whole | {column.lower(): value}, np.concatenate(found)
