"""The study: choosing its sets and systems, and measuring each system on each set."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from concretext.errors import ConcretextError, UsageError, unknown_name
from concretext.progress import log
from concretext.reports import Estimate
from concretext.statistics.bootstrap import Resampling, estimate
from concretext.statistics.metrics import METRICS
from concretext.tables.cells import text_key

from .entrants import Entrant, Plugins
from .report import ALL, LOOK_UP, UNSEEN, BenchmarkReport, Failure, Figure
from .sets import RatedSet, rated_sets
from .words import is_unseen, looked_up

CORRELATIONS = (METRICS["spearman"], METRICS["pearson"])
SPLITS = ("test", "trial")

Names = str | Sequence[str]


def study(
    folder: Path,
    *,
    resamples: int,
    seed: int,
    systems: Names = ("contextual", "contextual-fast"),
    plugins: Plugins = None,
    lang: str | None = None,
    fresh: bool = False,
    tasks: Names = (),
    split: str = "test",
    sample: int = 1_000,
    **parameters: Any,
) -> BenchmarkReport:
    """Score systems on the human-rated sets. docs/human-ratings.md describes the settings."""
    if split not in SPLITS:
        raise unknown_name("benchmark split", split, SPLITS)
    if sample < 0:
        raise UsageError("Set sample to a number of items, or to 0 for all of them.")
    sets = _chosen_sets(_names(tasks), lang)
    entrants = _entrants(_names(systems), parameters, seed, plugins)
    report = BenchmarkReport(sets, [entrant.name for entrant in entrants], split, sample, seed)
    measurer = Measurer(report, folder, Resampling(resamples, seed=seed), fresh)
    for rated in sets:
        measurer.measure(
            rated,
            [entrant for entrant in entrants if not entrant.languages or rated.language in entrant.languages],
        )
    return report


def _names(given: Names) -> list[str]:
    """A list, or names with commas between them."""
    names = given.split(",") if isinstance(given, str) else np.atleast_1d(given).tolist()
    return list(dict.fromkeys(filter(None, (str(name).strip() for name in names))))


def _chosen_sets(names: list[str], lang: str | None) -> list[RatedSet]:
    known = rated_sets()
    for name in names:
        if name.lower() not in known:
            raise unknown_name("benchmark task", name, known)
    chosen = [known[name.lower()] for name in names or known]
    languages = {rated.language for rated in chosen}
    if lang and lang.lower() not in languages:
        raise unknown_name("benchmark language", lang, languages)
    return [rated for rated in chosen if not lang or rated.language == lang.lower()]


def _entrants(sources: list[str], settings: Mapping[str, Any], seed: int, plugins: Plugins) -> list[Entrant]:
    """Each system with the settings that are written as SYSTEM.KEY."""
    prefixes = {source: _setting_name(Path(source).name) for source in sources}
    if len({*prefixes.values(), _setting_name(LOOK_UP)}) <= len(sources):
        raise UsageError(f"Each system needs a name of its own, other than {LOOK_UP}. Rename a saved folder.")
    parameters: dict[str, dict[str, Any]] = {prefix: {} for prefix in prefixes.values()}
    for setting, value in settings.items():
        system, _, key = setting.rpartition(".")
        if _setting_name(system) not in parameters:
            raise UsageError(
                f"The benchmark has no setting {setting!r}. It takes tasks, split and sample, "
                f"and SYSTEM.KEY for a parameter of one of its systems: {', '.join(sources)}."
            )
        parameters[_setting_name(system)][key] = value
    return [Entrant.find(source, parameters[prefixes[source]], seed, plugins) for source in sources]


def _setting_name(system: str) -> str:
    return system.lower().replace("-", "_")


@dataclass
class Measurer:
    """Adds figures to a report. A set or a system that fails is listed there, and the rest go on."""

    report: BenchmarkReport
    folder: Path
    resampling: Resampling
    fresh: bool

    def measure(self, rated: RatedSet, entrants: Sequence[Entrant]) -> None:
        try:
            items = rated.sample(self.report.split, self.report.sample, self.report.seed)
        except ConcretextError as error:
            self._fail(rated, "all", error)
            return
        for entrant in (*entrants, None):
            name = entrant.name if entrant else LOOK_UP
            try:
                scores, note = self._run(entrant, rated, items) if entrant else looked_up(rated, items)
            except ConcretextError as error:
                self._fail(rated, name, error)
                continue
            uses_norms = entrant is not None and rated.name in entrant.resources
            if uses_norms:
                note = (
                    f"It uses these very norms, so the figure does not measure its accuracy. {note}".strip()
                )
            self.report.figures += [
                Figure(rated.name, rated.language, name, subset, size, spearman, pearson, uses_norms, note)
                for subset, size, (spearman, pearson) in self._correlations(rated, items, scores)
            ]

    def _run(self, entrant: Entrant, rated: RatedSet, items: pd.DataFrame) -> tuple[NDArray[np.float64], str]:
        """The system's scores, and a note on how it was fitted."""
        training, note = None, ""
        if entrant.must_fit:
            if self.report.split == "trial":
                raise UsageError(
                    f"{entrant.name} must be fitted on the trial split. To measure it there, run: "
                    f"concretext crossval {entrant.name} trial --task {rated.name}"
                )
            training = rated.sample("trial", self.report.sample, self.report.seed)
            tested = set(map(text_key, rated.sample("test", 0, 0)["TEXT"]))  # "air bag" is also "airbag"
            training = training[~training["TEXT"].map(text_key).isin(tested)]
            note = f"Fitted on {len(training):,} items of the trial split."
        path = self.folder / f"{rated.name}-{self.report.split}" / f"{entrant.name}.tsv"
        return entrant.scores(rated, items, training, path, self.fresh), note

    def _correlations(
        self, rated: RatedSet, items: pd.DataFrame, scores: NDArray[np.float64]
    ) -> Iterator[tuple[str, int, list[Estimate]]]:
        subsets = {ALL: np.ones(len(items), bool)}
        if not rated.rates_sentences and (unseen := is_unseen(rated, items)).any():
            subsets[UNSEEN] = unseen
        for subset, rows in subsets.items():
            targets = pd.factorize(items["TARGET"][rows].str.casefold())[0]
            found = estimate(items["MEAN"][rows], scores[rows], self.resampling, targets, CORRELATIONS)
            values = [float(found.values[metric.name][0]) for metric in CORRELATIONS]
            estimates = [
                Estimate(None if math.isnan(value) else value, found.interval(metric, 0))
                for metric, value in zip(CORRELATIONS, values, strict=True)
            ]
            yield subset, int(rows.sum()), estimates

    def _fail(self, rated: RatedSet, system: str, error: ConcretextError) -> None:
        log.warning("Left out %s on %s: %s", system, rated.name, error)
        self.report.failures.append(Failure(rated.name, system, error))
