"""The runs and the gold that a user names, read and checked."""

import os
from collections.abc import Mapping, Sequence

from concretext.errors import UsageError
from concretext.progress import log, working
from concretext.runs.checking import RunChecker, RunFile
from concretext.runs.faults import InvalidRunError
from concretext.runs.run import Run, gather_runs
from concretext.tables.reading import TableLike
from concretext.tasks.gold import Gold, listed
from concretext.tasks.languages import named_language
from concretext.tasks.loading import TaskLike, load_task

GoldFiles = TableLike | Sequence[TableLike] | None
RunSources = TableLike | Sequence[TableLike] | Mapping[str, TableLike]


def open_gold(task: TaskLike, split: str, files: GoldFiles, lang: str | None, runs: Sequence[object]) -> Gold:
    """A gold file that states no language takes the one on which the runs' names agree."""
    loaded = load_task(task)
    named = {named_language(loaded, str(run)) for run in runs if isinstance(run, str | os.PathLike)} - {None}
    with working("Reading the gold"):
        return Gold(loaded, split, files, lang, fallback=named.pop() if len(named) == 1 else None)


def named_sources(runs: RunSources) -> list[tuple[str, TableLike]]:
    """Each source with the name that it takes if it is a DataFrame."""
    if isinstance(runs, Mapping):
        return list(runs.items())
    sources: list[TableLike] = listed(runs)
    if not sources:
        raise UsageError("No run was given. Name at least one file.")
    return [(f"run{n}" if len(sources) > 1 else "run", source) for n, source in enumerate(sources, 1)]


def check_runs(
    runs: RunSources, task: TaskLike, split: str, files: GoldFiles, lang: str | None, clip: bool
) -> tuple[Gold, list[RunFile]]:
    sources = named_sources(runs)
    gold = open_gold(task, split, files, lang, [source for _, source in sources])
    return gold, check_sources(sources, gold, clip)


def check_sources(sources: Sequence[tuple[str, TableLike]], gold: Gold, clip: bool) -> list[RunFile]:
    checker = RunChecker(gold, gold.language, clip)
    with working("Checking runs"):
        checked = [part for name, source in sources for part in checker.check(source, name)]
    for part in checked:
        if part.missing_gold:
            raise part.missing_gold
    return checked


def valid_runs(gold: Gold, checked: Sequence[RunFile]) -> list[Run]:
    """The runs, or an error with the faults of all of them."""
    if faults := [fault for part in checked for fault in part.faults]:
        raise InvalidRunError(faults)
    for part in checked:
        for warning in part.warnings:
            log.warning("%s", warning)
    return gather_runs(gold.task, checked)
