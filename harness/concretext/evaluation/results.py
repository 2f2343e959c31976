"""Runs measured on every slice of the gold: by language, by breakdown column, and by both."""

import hashlib
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from concretext.evaluation.runfile import Fault, Run
from concretext.progress import log
from concretext.reports import Estimate
from concretext.reports.report import Record
from concretext.statistics import CONFIDENCE
from concretext.statistics.bootstrap import MIN_UNITS, Estimates, Resampling, estimate
from concretext.statistics.metrics import MIN_ITEMS, Floats, Metric
from concretext.tasks.gold import Gold
from concretext.tasks.items import Items
from concretext.tasks.task import POOLED, Task
from concretext.version import __version__

INVERTED_BELOW = -0.2

Rows = NDArray[np.intp]


class Subset(NamedTuple):
    """The items with one value of a breakdown column; with no column, all the items."""

    column: str = ""
    value: str = POOLED

    def __str__(self) -> str:
        return f"{self.column}: {self.value}" if self.column else "all items"

    def cells(self, task: Task) -> list[str]:
        """What stands under each of the task's breakdown columns in a table."""
        return [self.value if column == self.column else POOLED for column in task.breakdown]


@dataclass(frozen=True, kw_only=True)
class Result:
    """One run's figures on one subset of one language, or of several pooled.

    Attributes:
        language: A code, or `all` for pooled languages.
        subset: The breakdown column and its value.
        n: How many items were scored.
        estimates: Each metric's value and interval, by its name, in the task's order.
        note: Why a figure is missing, or what looks wrong.
    """

    track: str = ""
    team: str | None = None
    run: str
    language: str
    subset: Subset
    n: int | None = None
    estimates: Mapping[str, Estimate]
    dropped_resamples: int | None = None
    unscored: int = 0
    note: str | None = None
    is_unofficial: bool = False

    def value(self, metric: Metric) -> float | None:
        return self.estimates[metric.name].value

    def record(self, task: Task, taken: Collection[str] = ()) -> Record:
        """As an object of a JSON report. `taken` holds the keys that the caller will add to it."""
        figures: Record = {"n": self.n}
        figures |= {name: figure.value for name, figure in self.estimates.items()}
        figures |= {f"{name}_ci": figure.ends() for name, figure in self.estimates.items()}
        figures |= {"dropped_resamples": self.dropped_resamples, "note": self.note}
        figures |= {"unscored": self.unscored} if self.unscored else {}
        figures |= {"unofficial": True} if self.is_unofficial else {}
        names: Record = {"track": self.track} if self.track else {}
        names |= {"team": self.team} if self.team else {}
        names |= {"run": self.run, "language": self.language}
        return names | subset_record(task, self.subset, [*names, *figures, *taken]) | figures


@dataclass(frozen=True)
class Slice:
    """The scored items of one subset, and the estimates of the runs that cover them."""

    languages: tuple[str, ...]
    subset: Subset
    runs: list[Run]
    ratings: Floats
    scores: Floats
    estimates: Estimates
    unscored: int

    @property
    def language(self) -> str:
        return self.languages[0] if len(self.languages) == 1 else POOLED

    @property
    def is_whole_language(self) -> bool:
        return len(self.languages) == 1 and not self.subset.column

    def correlation(self, row: int) -> float:
        """A run's Pearson correlation, whether or not the task reports it; NaN if there is none."""
        if len(self.ratings) < MIN_ITEMS or not (np.ptp(self.scores[row]) and np.ptp(self.ratings)):
            return math.nan
        return float(np.corrcoef(self.scores[row], self.ratings)[0, 1])


def measure(gold: Gold, runs: Sequence[Run], resampling: Resampling) -> Iterator[Slice]:
    """Each language, then each pool of languages; within each, all items, then every subset."""
    for languages, members in _language_sets(gold, runs).items():
        parts = [gold[language].scored for language in languages]
        is_scored = np.concatenate([gold[language].is_scored for language in languages])
        ratings = np.concatenate([items.ratings for items in parts])
        scores = np.array(
            [np.concatenate([run.scores[code] for code in languages])[is_scored] for run in members]
        )
        # A lemma that two languages spell alike is two lemmas.
        targets = np.concatenate([items.target_codes * len(parts) + n for n, items in enumerate(parts)])
        for subset, rows in subsets(parts):
            estimates = estimate(ratings[rows], scores[:, rows], resampling, targets[rows], gold.task.metrics)
            unscored = 0 if subset.column else len(is_scored) - len(ratings)
            yield Slice(languages, subset, members, ratings[rows], scores[:, rows], estimates, unscored)


def subsets(parts: Sequence[Items]) -> Iterator[tuple[Subset, Rows]]:
    """Each subset with its rows, counted through the parts one after another."""
    yield Subset(), np.arange(sum(map(len, parts)))
    for column in parts[0].task.breakdown:
        labels: dict[str, str] = {}
        pieces: dict[str, list[Rows]] = {}
        offset = 0
        for items in parts:
            for value, rows in items.breakdown[column].items():
                pieces.setdefault(labels.setdefault(value.casefold(), value), []).append(rows + offset)
            offset += len(items)
        for value, found in pieces.items():
            yield Subset(column, value), np.concatenate(found)


def slice_results(task: Task, part: Slice, resampling: Resampling) -> Iterator[Result]:
    """A result for each of the slice's runs, in order."""
    values, draws = part.estimates.values, part.estimates.draws
    for row, run in enumerate(part.runs):
        estimates = {
            metric.name: Estimate(defined(values[metric.name][row]), part.estimates.interval(metric, row))
            for metric in task.metrics
        }
        dropped = max(int(np.isnan(draws[metric.name][row]).sum()) for metric in task.metrics)
        notes = [_inversion(part, row), _missing_figures(part, row, estimates, dropped, resampling)]
        yield Result(
            team=run.team,
            run=run.name,
            language=part.language,
            subset=part.subset,
            n=len(part.ratings),
            estimates=estimates,
            dropped_resamples=dropped,
            unscored=part.unscored,
            note="; ".join(filter(None, notes)) or None,
        )


def subset_record(task: Task, subset: Subset, taken: Collection[str]) -> Record:
    """A key for each breakdown column: its name in lower case, with a prefix if the report uses that name."""
    keys = [
        f"breakdown_{key}" if key in {*taken, "signature"} else key for key in map(str.lower, task.breakdown)
    ]
    return dict(zip(keys, subset.cells(task), strict=True))


def defined(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def signature(gold: Gold, runs: Sequence[Run], resampling: Resampling, clip: bool) -> str:
    """Names the version, the gold and every setting that changes a number."""
    parts = [gold[code] for code in gold.languages if any(code in run.scores for run in runs)]
    unscored, scale = sum(unscored_counts(gold, runs).values()), gold.task.scale
    settings = {
        "concretext": __version__,
        "task": gold.task.name,
        "split": gold.split,
        "gold": hashlib.sha256("".join(items.scored.digest() for items in parts).encode()).hexdigest()[:12],
        **({"unscored": unscored} if unscored else {}),
        "resample": resampling.unit,
        "resamples": resampling.resamples,
        "seed": resampling.seed,
        "clip": f"{scale.low:g}-{scale.high:g}" if clip else "no",
    }
    return "|".join(f"{key}:{value}" for key, value in settings.items())


def method_note(resampling: Resampling, unscored: Mapping[str, int], notice: str = "") -> str:
    """How the intervals were made and which items were left out, then the task's notice."""
    units = "target lemmas" if resampling.unit == "target" else "items"
    method = f"Brackets are {CONFIDENCE:.0%} intervals from {resampling.resamples:,} resamples of {units}."
    counts = ", ".join(f"{count:,} in {language.upper()}" for language, count in unscored.items())
    notes = [
        method if resampling.resamples else "",
        f"Unscored items are left out: {counts}." if counts else "",
        notice,
    ]
    return " ".join(filter(None, notes))


def unscored_counts(gold: Gold, runs: Sequence[Run]) -> dict[str, int]:
    """For each language of the runs that has unscored items, how many."""
    parts = [gold[code] for code in gold.languages if any(code in run.scores for run in runs)]
    return {items.language: count for items in parts if (count := len(items) - len(items.scored))}


def _language_sets(gold: Gold, runs: Sequence[Run]) -> dict[tuple[str, ...], list[Run]]:
    """Each language, then each pool of languages, with the runs that cover it."""
    sets: dict[tuple[str, ...], list[Run]] = {(language,): [] for language in gold.languages}
    for run in runs:
        covered = tuple(language for language in gold.languages if language in run.scores)
        for languages in dict.fromkeys([*zip(covered), covered]):
            sets.setdefault(languages, []).append(run)
    return {languages: members for languages, members in sets.items() if members}


def _inversion(part: Slice, row: int) -> str | None:
    """Warn if the correlation is negative by more than two standard errors of an unrelated run."""
    limit = min(INVERTED_BELOW, -2 / math.sqrt(len(part.ratings)))
    if not (part.is_whole_language and part.correlation(row) < limit):
        return None
    note = "the scale looks inverted"
    remedy = "If higher should mean the opposite, flip the scores: minimum + maximum - score."
    log.warning("%s", Fault(part.runs[row].files[part.language], f"{note}.", remedy))
    return note


def _missing_figures(
    part: Slice, row: int, estimates: Mapping[str, Estimate], dropped: int, resampling: Resampling
) -> str | None:
    if any(figure.value is None for figure in estimates.values()):
        if len(part.ratings) < MIN_ITEMS:
            return f"no correlation: fewer than {MIN_ITEMS} items"
        return f"no correlation: the {'run' if np.ptp(part.scores[row]) == 0 else 'gold'} is constant"
    if not resampling.resamples or all(figure.interval for figure in estimates.values()):
        return None
    if not part.estimates.is_resampled:
        return too_few_units(resampling)
    return f"no interval: {dropped:,} of the {resampling.resamples:,} resamples have no value"


def too_few_units(resampling: Resampling) -> str:
    units = "lemmas" if resampling.unit == "target" else "items"
    return f"no interval or test: fewer than {MIN_UNITS} {units} to resample"
