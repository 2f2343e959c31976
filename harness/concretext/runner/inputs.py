"""The items that a system scores or learns from: from files, DataFrames or a split's name."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from concretext.errors import MissingError, UsageError, counted
from concretext.progress import log, working
from concretext.registry.discovery import BATCH_ITEMS
from concretext.registry.system import System, item_keys
from concretext.reports.report import Record
from concretext.runner.batches import Batches, whole_frame
from concretext.runner.targets import target_cells
from concretext.statistics.metrics import Floats
from concretext.storage import Spool
from concretext.tables.reading import TableLike, read_batches
from concretext.tables.table import Table, joined
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import listed, obtained, read_items, read_split_file, table_items
from concretext.tasks.headerless import items_namer
from concretext.tasks.items import NO_RATING, Items
from concretext.tasks.languages import checked_language, declared_languages, rows_by_language
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import SplitFile, Task

Sources = TableLike | Sequence[TableLike]
Part = TypeVar("Part", Items, Batches)

TRAINING_SPLIT = "trial"


def is_split(task: Task, source: TableLike) -> bool:
    return (
        isinstance(source, str)
        and source.lower() in map(str.lower, task.splits)
        and not Path(source).is_file()
    )


def read_source(
    task: Task,
    source: TableLike,
    wanted: Collection[str],
    lang: str | None = None,
    fallback: str | None = None,
) -> list[Items]:
    """The items by language. A split gives `lang`, or else each `wanted` language whose file can be had."""
    lang = checked_language(task, lang)
    if isinstance(source, str) and is_split(task, source):
        return _from_split(task, source, lang, wanted, partial(read_split_file, task))
    with working("Reading items"):
        return [part for part in read_items(task, source, lang, fallback) if lang in (None, part.language)]


def stream_source(task: Task, source: TableLike, wanted: Collection[str], lang: str | None) -> list[Batches]:
    """As `read_source`, but without holding the items in memory."""
    lang = checked_language(task, lang)
    if isinstance(source, str) and is_split(task, source):
        return _from_split(
            task, source, lang, wanted, lambda code, file: _stream(task, file.fetch(), code, by_name=False)[0]
        )
    return _stream(task, source, lang, by_name=True)


def read_rated(
    task: Task,
    sources: Sources,
    wanted: Collection[str],
    lang: str | None = None,
    fallback: str | None = None,
) -> list[Items]:
    """Items to learn from. Their ratings may also be in the column for scores."""
    files: list[TableLike] = listed(sources)
    parts = [part for source in files for part in read_source(task, source, wanted, lang, fallback)]
    return [Items(task, part.language, part.table, ("rating", "score")).with_ratings() for part in parts]


def _from_split(
    task: Task, split: str, lang: str | None, wanted: Collection[str], read: Callable[[str, SplitFile], Part]
) -> list[Part]:
    files = task.split(split)
    if lang and lang not in files:
        raise MissingError(f"The split {split} has no file for {lang!r}. Give a file of items instead.")
    offered = [code for code in task.languages if code in files]
    chosen = [lang] if lang else [code for code in offered if code in wanted] or offered
    return list(obtained(lambda code: read(code, files[code]), chosen, split).values())


def _stream(task: Task, source: TableLike, lang: str | None, by_name: bool) -> list[Batches]:
    sets: dict[str, Batches] = {}
    with working("Reading items") as advance:
        batches = read_batches(source, task.known_columns, BATCH_ITEMS, items_namer(task))
        for language, batch in _with_languages(task, batches, lang, by_name):
            if lang in (None, language):
                if language not in sets:
                    sets[language] = Batches(task, language, batch.name)
                sets[language].add(batch)
                advance(len(batch))
    return [sets[language] for language in sorted(sets)]


def _with_languages(
    task: Task, batches: Iterator[Table], lang: str | None, by_name: bool
) -> Iterator[tuple[str, Table]]:
    """The batches, divided by language just as the whole file would be."""
    first = next(batches)
    rest: Iterable[Table] = chain([first], batches)
    sample = first
    if task.column(first, "language") is not None:
        # One batch may lack a language that the file has, so the column is judged on all its values.
        rest = Spool(rest)
        sample = _row_for_each_language_cell(task, rest)
    declared = declared_languages(task, sample, lang, first.name if by_name else "")
    language_of_cell = {
        cell: language for language, rows in declared.items() for cell in _language_cells(task, rows)
    }
    for batch in rest:
        if declared:
            languages = list(map(language_of_cell.get, _language_cells(task, batch)))
            yield from rows_by_language(batch, languages).items()
        else:
            yield from ((part.language, part.table) for part in table_items(task, batch))


def _row_for_each_language_cell(task: Task, batches: Iterable[Table]) -> Table:
    seen: set[str] = set()
    rows = []
    for batch in batches:
        cells = _language_cells(task, batch)
        rows.append(batch.take([cells.index(cell) for cell in dict.fromkeys(cells) if cell not in seen]))
        seen.update(cells)
    return joined(rows)


def _language_cells(task: Task, table: Table) -> list[str]:
    return task.column(table, "language") or [""] * len(table)


def load_items(
    items: TableLike, *, task: TaskLike = DEFAULT_TASK, lang: str | None = None
) -> tuple[pd.DataFrame, "pd.Series[float] | None"]:
    """Read items in the form that a predictor's `fit` and `predict` take.

    Args:
        items: A path, a DataFrame, or the name of one of the task's splits.
        task: The name of a bundled task, or a folder that holds task.toml.
        lang: The language of a file that does not state it, or the one language to take.

    Returns:
        The items, and their ratings. The ratings are None if there are none, and NaN for a row without one.

    Raises:
        ConcretextError: If the file is missing, or an item or a rating has a fault.
    """
    loaded = load_task(task)
    parts = read_source(loaded, items, loaded.languages, lang)
    frame = whole_frame(map(Batches.of, parts))
    if not all(part.is_rated for part in parts):
        return frame, None
    return frame, pd.Series(np.concatenate(list(map(_ratings_or_nan, parts))), name="rating")


def _ratings_or_nan(items: Items) -> Floats:
    ratings = np.full(len(items), np.nan)
    has_rating = [cell.strip().lower() not in NO_RATING for cell in items.rating_cells()]
    ratings[has_rating] = items.with_ratings().ratings
    return ratings


def training_items(
    system: System, task: Task, train: Sources | None, languages: Collection[str]
) -> list[Items]:
    """The items in `train`. Without it, a system that must be fitted gets the trial split."""
    if not listed(train):
        if not system.needs_fitting:
            return []
        if TRAINING_SPLIT not in map(str.lower, task.splits):
            raise UsageError(
                f"{system.name} must be fitted, and {task.name} has no trial split. Add --train FILE."
            )
        log.info("%s must be fitted, so it uses the trial split of %s.", system.name, task.name)
    elif not system.learns:
        log.warning("%s learns nothing, so --train does not change its scores.", system.name)
    fallback = next(iter(languages)) if len(languages) == 1 else None
    parts = read_rated(task, listed(train) or TRAINING_SPLIT, languages, fallback=fallback)
    system.declaration.require_languages(part.language for part in parts)
    return parts


def fit(system: System, parts: Sequence[Items]) -> None:
    if parts:
        sets = list(map(Batches.of, parts))
        for one in sets:
            one.targets.warn(one.file)
        system.fit(whole_frame(sets), np.concatenate([part.ratings for part in parts]), parts[0].task.scale)
        system.training += [one.describe(part.ratings) for one, part in zip(sets, parts, strict=True)]


def describe_training(parts: Sequence[Items]) -> list[Record]:
    return [Batches.of(part).describe(part.ratings) for part in parts]


def apart_from(scored: Sequence[Batches], training: Sequence[Items]) -> list[Items]:
    """Where one split is fitted on to score another, leave out of it any item that both have.

    The user cannot mend a task's splits, which may part "air bag" from "airbag".
    """
    files = {Path(part.file) for part in scored}
    splits = set(scored[0].task.split_files())
    if not training or not files <= splits:
        return list(training)
    keys = {key for part in scored for items in part for key in _keys(items)}
    parts = []
    for items in training:
        rows = [row for row, key in enumerate(_keys(items)) if key not in keys]
        if Path(items.table.name) in splits - files and 0 < len(rows) < len(items):
            shared = counted(len(items) - len(rows), "training item")
            log.warning(
                "Left out %s that the scored split has too, apart from case, spacing or punctuation.", shared
            )
            items = replace(items, table=items.table.take(rows))
        parts.append(items)
    return parts


def refuse_seen(system: System, training: Sequence[Items], scored: Sequence[Batches]) -> None:
    """Refuse to score items that the system was fitted on, or is about to be."""
    seen = set(system.trained_on)
    for items in training:
        seen.update(_keys(items))
    for part in scored if seen else ():
        lines = (
            line for one in part for key, line in zip(_keys(one), one.table.lines, strict=True) if key in seen
        )
        if (first := next(lines, None)) is not None:
            raise UsageError(
                f"{part.file}: {system.name} is trained on {1 + sum(1 for _ in lines):,} of these "
                f"{len(part):,} items (first on line {first}), so its scores would look too good. Train it "
                f"on other items, or measure it on these with: concretext crossval {system.name} FILE"
            )


def _keys(items: Items) -> Iterator[str]:
    return item_keys(target_cells(items), items.table.require(*items.task.columns["text"]))
