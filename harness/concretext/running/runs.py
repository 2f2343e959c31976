"""Scoring items with a system."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from concretext.errors import UsageError
from concretext.progress import log, working
from concretext.running.frames import ItemFrames
from concretext.running.provenance import describe_run, paths_among
from concretext.running.results import RunResult, check_output
from concretext.running.sources import Sources, is_split, read_source
from concretext.running.training import fit, refuse_seen, training_items
from concretext.statistics.metrics import Floats
from concretext.storage import PathLike, refuse_overwrite
from concretext.systems.loading import Parameters, open_system
from concretext.systems.registry import PluginFolders
from concretext.systems.saving import PROBE_ITEMS, refuse_foreign_folder, refuse_unsaveable, write_system
from concretext.systems.system import BATCH_ITEMS, System
from concretext.tables.reading import TableLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import listed
from concretext.tasks.items import Items
from concretext.tasks.languages import named_language
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import Task

COVERAGE_ITEMS = 2_000


def run(
    system: PathLike,
    items: TableLike,
    output: PathLike | None = None,
    *,
    task: TaskLike = DEFAULT_TASK,
    lang: str | None = None,
    train: Sources | None = None,
    parameters: Parameters = None,
    seed: int = 0,
    save: PathLike | None = None,
    plugins: PluginFolders = None,
) -> RunResult:
    """Score a file, a DataFrame or a split of the task, and write the run and its record to `output`."""
    rules = load_task(task)
    opened = open_system(system, plugins, parameters, seed)
    if output is not None:
        given: list[object] = [items, *listed(train)]
        check_output(Path(output), [*rules.protected_files(), *files_of(opened, system), *paths_among(given)])
    if save is not None:
        refuse_foreign_folder(Path(save))
        refuse_overwrite(save, [system])

    if output and not lang and is_split(rules, items):
        lang = named_language(rules, Path(output).name)
    parts = read_source(rules, items, opened.declaration.languages, lang)
    languages = [part.language for part in parts]
    if output and named_language(rules, Path(output).name) not in (None, *languages):
        raise UsageError(f"The items are in {', '.join(languages)}, but {output} names another language.")
    opened.require_languages(languages)
    result = make_run(opened, parts, training_items(opened, rules, train, languages), seed, save)
    if output is not None:
        result.write(output)
    return result


def make_run(
    system: System, parts: Sequence[Items], training: Sequence[Items], seed: int, save: PathLike | None = None
) -> RunResult:
    frames = list(map(ItemFrames, parts))
    for part in frames:
        part.check_ids()
    refuse_seen(system, training, frames)
    announce_scale(system, parts[0].task)
    fit(system, training)
    if save is not None:
        refuse_unsaveable(system, frames[0].frame(slice(PROBE_ITEMS)))
        write_system(system, Path(save))
    scores = _scores(system, frames)
    record = describe_run(system, parts, seed) | {
        "training": system.training,
        "coverage": _coverage(system, frames),
    }
    return RunResult(parts, scores, record)


def announce_scale(system: System, task: Task) -> None:
    own = system.declaration.scale
    if own != task.scale:
        kept = system.declaration.scale_within(task.scale) == own
        how = "keeps that scale" if kept else "is mapped linearly"
        log.info("%s scores from %s, and %s for a task scored from %s.", system.name, own, how, task.scale)


def files_of(system: System, source: PathLike) -> list[Path]:
    """The plug-in's files, a saved system's, and those that its parameters name."""
    named = paths_among(system.predictor.get_params(deep=False).values())
    return [*system.declaration.folder.glob("*.*"), *Path(source).glob("saved-*"), *named]


def _scores(system: System, frames: Sequence[ItemFrames]) -> list[Floats]:
    scores = []
    with working(f"Scoring with {system.name}", sum(len(part.items) for part in frames)) as advance:
        for part in frames:
            batches = []
            for batch in part.batches(BATCH_ITEMS):
                batches.append(system.predict(batch, part.items.task.scale))
                advance(len(batch))
            scores.append(np.concatenate(batches))
    return scores


def _coverage(system: System, frames: Sequence[ItemFrames]) -> dict[str, float]:
    """Measured on evenly spaced items of a large file, which would otherwise be read twice."""
    samples = [part.frame(slice(None, None, math.ceil(len(part.items) / COVERAGE_ITEMS))) for part in frames]
    coverage = system.coverage(pd.concat(samples))
    if coverage:
        log.info("Coverage: %s", "; ".join(f"{name} {share:.1%}" for name, share in coverage.items()))
    return coverage
