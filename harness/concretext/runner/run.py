"""Scoring items with a system, and writing the run with its record."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from concretext.errors import UsageError
from concretext.evaluation.runfile import format_run
from concretext.outputs import RUN, check_output
from concretext.progress import log, working
from concretext.registry.discovery import PluginFolders
from concretext.registry.loading import Parameters, SystemLike, open_system
from concretext.registry.saved import check_saveable, refuse_lost_learning, write_system
from concretext.registry.system import System
from concretext.reports.formats import as_json
from concretext.reports.report import Record
from concretext.runner.batches import Batches
from concretext.runner.inputs import (
    Sources,
    apart_from,
    fit,
    is_split,
    refuse_seen,
    stream_source,
    training_items,
)
from concretext.runner.provenance import describe_outcome, describe_run
from concretext.runner.resume import Checkpoints
from concretext.statistics.metrics import Floats
from concretext.storage import PathLike, check_writable, home, is_stream, record_path, write_file, writing
from concretext.tables.reading import TableLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import listed
from concretext.tasks.items import Items
from concretext.tasks.languages import named_language, named_languages
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import Task

UNWRITTEN_SUFFIXES = (".xlsx", ".xls", ".zip", ".json", ".gz")
COVERAGE_ITEMS = 2_000


@dataclass(repr=False)
class RunResult:
    """A system's scores for some items.

    Attributes:
        parts: The items of each language.
        scores: An array of scores for each part, in the order of the file.
        record: How the run was made, as it is written beside the run.
    """

    parts: Sequence[Batches]
    scores: Sequence[Floats]
    record: Record

    def to_frame(self) -> pd.DataFrame:
        """Give the run as a table.

        Returns:
            Ids, languages and scores, as `concretext.score` takes them.
        """
        roles = self._roles()
        return pd.DataFrame(self._rows(roles), columns=list(map(self.parts[0].task.column_name, roles)))

    def write(self, output: PathLike) -> None:
        """Write the run, and its record beside it.

        Args:
            output: The file to write. It is TSV, unless its name ends in `.csv` or `.jsonl`.

        Raises:
            UsageError: If it would replace an input, or its name gives another language than the items'.
        """
        path, task = Path(output), self.parts[0].task
        languages = [part.language for part in self.parts]
        check_run_output(path, task, [part.file for part in self.parts], languages)
        is_named = all(
            {named_language(task, name)} == set(languages) for name in (path.name, str(path.absolute()))
        )
        roles = [role for role in self._roles() if role != "language" or not is_named]
        digest = hashlib.sha256()
        with writing(path) as file:
            for content in map(str.encode, format_run(task, roles, self._rows(roles), path.suffix)):
                digest.update(content)
                file.write(content)
        if not is_stream(path):
            write_file(record_path(path), as_json(self.record | {"run_sha256": digest.hexdigest()}))

    def __repr__(self) -> str:
        return repr(self.to_frame())

    def _roles(self) -> list[str]:
        """No sentence is among the columns, so a run can be shared where its items cannot."""
        return ["id", "language", *["target"] * any(map(_needs_targets, self.parts)), "score"]

    def _rows(self, roles: Sequence[str]) -> Iterator[tuple[object, ...]]:
        for part, scores in zip(self.parts, self.scores, strict=True):
            end = 0
            for items in part:
                start, end = end, end + len(items)
                columns: dict[str, Iterable[object]] = {
                    "id": items.cells("id") or map(str, range(start + 1, end + 1)),
                    "language": [part.language] * len(items),
                    "target": map(str.strip, items.cells("target") or ()),
                    "score": scores[start:end].tolist(),
                }
                yield from zip(*(columns[role] for role in roles), strict=True)


def _needs_targets(part: Batches) -> bool:
    """Without targets, row numbers could be taken for the ids of a split whose items are in another order."""
    items = next(iter(part))
    return (
        items.cells("id") is None
        and bool(items.cells("target"))
        and Path(part.file) not in part.task.split_files()
    )


def run(
    system: SystemLike,
    items: TableLike,
    output: PathLike | None = None,
    *,
    task: TaskLike = DEFAULT_TASK,
    lang: str | None = None,
    train: Sources | None = None,
    parameters: Parameters = None,
    seed: int = 0,
    save: PathLike | None = None,
    fresh: bool = False,
    keep_scores: PathLike | None = None,
    plugins: PluginFolders = None,
) -> RunResult:
    """Score items with a system. After a failure, the same call keeps the batches that were finished.

    Args:
        system: A system's name, a saved system's folder, a `Predictor`, or a scikit-learn regressor that
            takes the same DataFrame. An object is never changed: a copy of it is fitted.
        items: A path, a DataFrame, or the name of one of the task's splits.
        output: Where to write the run. Its record is written beside it.
        task: The name of a bundled task, or a folder that holds task.toml.
        lang: The language of a file that does not state it, or the one language to take.
        train: Rated items to fit on, in any form that `items` takes, or a list of these. Without them, a
            system that must be fitted uses the trial split.
        parameters: The system's parameters, by name.
        seed: The value of the system's parameter `seed`, if it has one.
        save: A folder in which to keep the fitted system.
        fresh: Score every item, even if an interrupted run has left scores for some.
        keep_scores: A folder in which each item's score is kept for later calls, which then score only
            the items that are new. Any change to the system starts afresh.
        plugins: A plug-in's folder, a folder of plug-ins, or a list of these.

    Returns:
        The scores, and the record of how they were made.

    Raises:
        ConcretextError: If an item has a fault or was trained on, or the system fails or gives an invalid
            score. No run is written then.
    """
    task = load_task(task)
    opened = open_system(system, plugins, parameters, seed, task.scale)
    path = None if output is None else Path(output)
    if path and not lang and is_split(task, items):
        lang = named_language(task, path.name)
    if save is not None:
        check_saveable(opened, Path(save))
    parts = stream_source(task, items, opened.declaration.languages, lang)
    languages = [part.language for part in parts]
    if path:
        inputs = chain([items], listed(train), opened.footprint(task.languages).files())
        check_run_output(path, task, inputs, languages)
    opened.declaration.require_languages(languages)
    training = apart_from(parts, training_items(opened, task, train, languages))
    return make_run(
        opened, parts, training, seed, output=path, save=save, fresh=fresh, keep_scores=keep_scores
    )


def check_run_output(output: Path, task: Task, inputs: Iterable[object], languages: Sequence[str]) -> None:
    """Refuse also a name from which `score` could not read the run, or would take another language."""
    if output.suffix.lower() in UNWRITTEN_SUFFIXES:
        raise UsageError(f"A run is not written as {output.suffix}. End its name in .tsv, .csv or .jsonl.")
    check_output(output, task, inputs, writes=RUN)
    check_writable(record_path(output))
    for path in (output.name, str(output)):
        named = named_languages(task, path)
        if named and named.isdisjoint(languages):
            raise UsageError(
                f"The items are in {', '.join(languages)}, but {output} names another language, by the end "
                "of its name or by its folder. Choose another name."
            )
    output.parent.mkdir(parents=True, exist_ok=True)


def make_run(
    system: System,
    parts: Sequence[Batches],
    training: Sequence[Items],
    seed: int,
    *,
    output: Path | None = None,
    save: PathLike | None = None,
    fresh: bool = False,
    keep_scores: PathLike | None = None,
) -> RunResult:
    for part in parts:
        part.check_ids()
    refuse_seen(system, training, parts)
    announce(system, parts)
    with system.reporting_usage():
        fit(system, training)
        record = describe_run(system, parts, seed) | {"training": system.training}
        # A system may read files of the working folder that it does not name.
        purpose = [] if keep_scores else [record["items"], Path.cwd()]
        key = system.digest(
            {part.language for part in parts}, record["run_scale"], system.training, seed, purpose
        )
        checkpoints = Checkpoints(Path(keep_scores or home() / "unfinished", key[:32]) if key else None)
        if fresh:
            checkpoints.clear()
        try:
            scores, sample = _score(system, parts, checkpoints)
            record |= {"coverage": _coverage(system, sample)} | describe_outcome(system, parts)
            result = RunResult(parts, scores, record)
            if output:
                result.write(output)
        finally:  # neither the scores nor the fitting are lost if the other fails
            if save is not None:
                refuse_lost_learning(system, next(parts[0].frames()))
                write_system(system, Path(save), [part.language for part in training or parts])
    if not keep_scores:
        checkpoints.clear()
    return result


def announce(system: System, parts: Sequence[Batches]) -> None:
    """Tell the user what they might not expect of this system on these items."""
    declared, task = system.declaration, parts[0].task
    for part in parts:
        part.targets.warn(part.file)
    if declared.scale != task.scale:
        how = (
            "keeps that scale"
            if declared.scale_within(task.scale) == declared.scale
            else "is mapped linearly"
        )
        log.info(
            "%s scores from %s, and %s for a task scored from %s.",
            system.name,
            declared.scale,
            how,
            task.scale,
        )
    gold_resources = {file.resource for files in task.splits.values() for file in files.values()}
    for name in sorted(name for name in declared.resources if name in gold_resources):
        log.warning(
            "%s uses the resource %s, which holds this task's ratings. Its scores do not show its accuracy.",
            system.name,
            name,
        )


def _score(
    system: System, parts: Sequence[Batches], checkpoints: Checkpoints
) -> tuple[list[Floats], pd.DataFrame]:
    """The scores of each part, and a sample of evenly spaced items on which to measure coverage."""
    scores, samples = np.empty(sum(map(len, parts))), []
    done, size = 0, system.declaration.batch_size
    predict = partial(system.predict, scale=parts[0].task.scale)
    with working(f"Scoring with {system.name}", len(scores)) as advance:
        for part in parts:
            first, step = done, math.ceil(len(part) / COVERAGE_ITEMS)
            for frame in part.frames():
                samples.append(frame.take(range((first - done) % step, len(frame), step)))
                for start in range(0, len(frame), size):
                    batch = frame.iloc[start : start + size]
                    scores[done : done + len(batch)] = checkpoints.scores(batch, predict)
                    done += len(batch)
                    advance(len(batch))
    return split_like(scores, parts), pd.concat(samples)


def split_like(scores: Floats, parts: Sequence[Batches]) -> list[Floats]:
    return np.split(scores, np.cumsum(list(map(len, parts)))[:-1])


def _coverage(system: System, sample: pd.DataFrame) -> dict[str, float]:
    coverage = system.coverage(sample)
    if coverage:
        log.info("Coverage: %s", "; ".join(f"{name} {share:.1%}" for name, share in coverage.items()))
    return coverage
