"""Cross-validation: every item is scored by a copy of the system that never saw its target lemma."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from concretext.errors import UsageError
from concretext.evaluation.runfile import Run
from concretext.evaluation.score import ScoreReport, score_runs
from concretext.progress import log, track
from concretext.registry.discovery import PluginFolders
from concretext.registry.loading import Parameters, SystemLike, open_system
from concretext.registry.system import System
from concretext.runner.batches import Batches, whole_frame
from concretext.runner.inputs import Sources, describe_training, read_rated
from concretext.runner.provenance import describe_outcome, describe_run
from concretext.runner.run import (
    RunResult,
    announce,
    check_run_output,
    make_run,
    split_like,
)
from concretext.statistics.bootstrap import Resampling
from concretext.statistics.metrics import Floats
from concretext.storage import PathLike
from concretext.tables.cells import text_key
from concretext.tables.table import Table, joined
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import Gold, listed
from concretext.tasks.items import Items
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import Rules

DEFAULT_FOLDS = 5

Rows = NDArray[np.intp]


@dataclass
class LemmaFolds:
    """The folds of `crossval`, for the `cv` parameter of scikit-learn. No fold splits a target lemma.

    It reads the lemmas from the items, so it needs no `groups`, and works inside a `StackingRegressor`.

    Args:
        folds: How many folds to make.
        seed: Decides which lemmas share a fold.
    """

    folds: int = DEFAULT_FOLDS
    seed: int = 0

    def split(
        self, items: pd.DataFrame, y: object = None, groups: object = None
    ) -> Iterator[tuple[Rows, Rows]]:
        """Divide the items into folds.

        Args:
            items: A DataFrame with the columns `target` and `language`.
            y: Ignored.
            groups: Ignored.

        Returns:
            For each fold, the positions of the training items and those of the held-out items.

        Raises:
            UsageError: If there are fewer than two folds, or more folds than lemmas.
        """
        fold_of_item = assign_folds(items, self.folds, self.seed)
        held_out = (fold_of_item == fold for fold in range(self.folds))
        return ((np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out)

    def get_n_splits(self, items: object = None, y: object = None, groups: object = None) -> int:
        """The number of folds. scikit-learn passes the arguments, which are ignored."""
        return self.folds


def crossval(
    system: SystemLike,
    items: Sources,
    *,
    task: TaskLike = DEFAULT_TASK,
    lang: str | None = None,
    folds: int = DEFAULT_FOLDS,
    parameters: Parameters = None,
    resamples: int = Resampling.resamples,
    resample: str = Resampling.unit,
    seed: int = Resampling.seed,
    run: PathLike | None = None,
    plugins: PluginFolders = None,
) -> ScoreReport:
    """Measure a system on rated items. Each item is scored by a copy that was fitted on the other folds.

    Args:
        system: A system's name, a saved system's folder, a `Predictor`, or a scikit-learn regressor that
            takes the same DataFrame. An object is never changed.
        items: A path, a DataFrame or the name of a split, or a list of these. They are fitted together.
        task: The name of a bundled task, or a folder that holds task.toml.
        lang: The language of files that do not state it, or the one language to take.
        folds: How many folds to make. No fold splits a target lemma.
        parameters: The system's parameters, by name.
        resamples: How many bootstrap resamples to draw; 0 gives no intervals.
        resample: What is drawn: `target` lemmas with all their items, or each `item` alone.
        seed: Seeds the folds, the system and the resamples.
        run: Where to write the scores, as a run with its record.
        plugins: A plug-in's folder, a folder of plug-ins, or a list of these.

    Returns:
        The task's metrics for the pooled scores, as `score` reports them.

    Raises:
        ConcretextError: If the items have a fault or too few lemmas, or the system fails.
    """
    resampling = Resampling(resamples, resample, seed)
    task = load_task(task)
    opened = open_system(system, plugins, parameters, seed, task.scale)
    parts = read_rated(task, items, opened.declaration.languages, lang=lang)
    if not parts:
        raise UsageError("No items were given. Name at least one rated file.")
    opened.declaration.require_languages(part.language for part in parts)
    if run is not None:
        inputs = [*listed(items), *opened.footprint(task.languages).files()]
        check_run_output(Path(run), task, inputs, [part.language for part in parts])
        if len({part.language for part in parts}) < len(parts):
            raise UsageError("A run is for one file in each language. Join the files, or leave out --run.")
    result = out_of_fold(opened, parts, folds, seed)
    if run is not None:
        result.write(run)
    scores: dict[str, list[Floats]] = {}
    for part, own in zip(parts, result.scores, strict=True):
        scores.setdefault(part.language, []).append(own)
    pooled = Run(opened.name, scores={code: np.concatenate(own) for code, own in scores.items()})
    pooled.files = dict.fromkeys(scores, opened.name)
    report = score_runs(_pooled_gold(parts), [pooled], resampling)
    report.signature += f"|folds:{folds}"
    return report


def out_of_fold(system: System, parts: Sequence[Items], folds: int, seed: int) -> RunResult:
    sets, scale = list(map(Batches.of, parts)), parts[0].task.scale
    frame = whole_frame(sets)
    splits = list(LemmaFolds(folds, seed).split(frame))
    if not system.learns:
        log.info("%s learns nothing, so it is run once, without folds.", system.name)
        return make_run(system, sets, [], seed)
    if system.is_fitted:
        log.info("Each fold fits %s again, with its parameters but without what it has learned.", system.name)
    announce(system, sets)
    record = describe_run(system, sets, seed) | {"training": describe_training(parts), "folds": folds}
    ratings, scores = np.concatenate([part.ratings for part in parts]), np.empty(len(frame))
    with system.reporting_usage():
        for training, held_out in track(splits, f"Cross-validating {system.name}"):
            copy = system.unfitted()
            copy.fit(frame.iloc[training], ratings[training], scale)
            scores[held_out] = copy.predict(frame.iloc[held_out], scale)
    return RunResult(sets, split_like(scores, sets), record | describe_outcome(system, sets))


def assign_folds(items: pd.DataFrame, folds: int, seed: int) -> Rows:
    """Each item's fold. Shuffled lemmas go to the folds in turn, so each fold gets some of every language."""
    lemmas, first_rows, lemma_of_item = np.unique(
        list(map(text_key, items["target"])), return_index=True, return_inverse=True
    )
    if not 2 <= folds <= len(lemmas):
        raise UsageError(
            f"Use from 2 folds to one for each target lemma, of which these items have {len(lemmas)}."
        )
    languages = items["language"].to_numpy(str)[first_rows]
    order = np.lexsort((np.random.default_rng(seed).permutation(len(lemmas)), languages))
    return (np.argsort(order) % folds)[lemma_of_item]


def _pooled_gold(parts: Sequence[Items]) -> Gold:
    """All the files as one gold. It has no ids, since two files may use the same ones."""
    task = replace(parts[0].task, rules=Rules())
    header = [task.column_name("target"), task.column_name("rating"), *task.breakdown]
    tables: dict[str, list[Table]] = {}
    for part in parts:
        columns = [part.cells("target"), part.rating_cells(), *map(part.table.column, task.breakdown)]
        present = dict(zip(header, (column or [""] * len(part) for column in columns), strict=True))
        table = Table(part.table.name, list(present), list(present.values()), part.table.lines)
        tables.setdefault(part.language, []).append(table)
    return Gold(task, files=[Items(task, language, joined(own)) for language, own in tables.items()])
