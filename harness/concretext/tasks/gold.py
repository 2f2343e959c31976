"""The items against which runs are checked: a task's split, or files that replace it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from concretext.errors import ConcretextError, MissingError, UsageError
from concretext.progress import log
from concretext.tables.cells import text_key
from concretext.tables.reading import TableLike, read_table
from concretext.tables.table import Table
from concretext.tasks.headerless import items_namer
from concretext.tasks.items import Items
from concretext.tasks.languages import (
    checked_language,
    declared_languages,
    how_to_name_language,
    rows_by_language,
)
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import SplitFile, Task

Key = TypeVar("Key")
Part = TypeVar("Part")


class Gold:
    """The items of a split, by language. Each loads on first use, so one may be missing."""

    def __init__(
        self,
        task: TaskLike,
        split: str | None = None,
        files: TableLike | Sequence[TableLike | Items] | None = None,
        language: str | None = None,
        fallback: str | None = None,
    ) -> None:
        """A file that states no language is taken to be in `language`, or else in `fallback`."""
        self.task = load_task(task)
        self.language = checked_language(self.task, language)
        self._loaded: dict[str, Items | ConcretextError] = {}
        for source in listed(files):
            is_read = isinstance(source, Items)
            for items in (
                [source] if is_read else read_items(self.task, source, fallback=self.language or fallback)
            ):
                if self._loaded.setdefault(items.language, items) is not items:
                    raise UsageError(f"Two gold files hold {items.language!r} items. Give one a language.")
        split = split or self.task.default_split
        self.split = "custom" if self._loaded else split.lower()
        self._files = {} if self._loaded else self.task.split(split)
        self.languages = [code for code in self.task.languages if code in self._loaded or code in self._files]

    def __getitem__(self, language: str) -> Items:
        if language not in self.languages:
            raise MissingError(f"There is no gold for {language!r}. Add it with --gold FILE.")
        if language not in self._loaded:
            try:
                self._loaded[language] = read_split_file(self.task, language, self._files[language])
            except MissingError as error:
                self._loaded[language] = error
        if isinstance(loaded := self._loaded[language], ConcretextError):
            raise loaded
        return loaded

    def available(self) -> list[Items]:
        """The languages that can be had. If none can, the error says how to get each."""
        return list(obtained(self.__getitem__, self.languages, self.split, warns=False).values())

    @cached_property
    def local_splits(self) -> list[tuple[str, Items]]:
        return list(local_splits(self.task))


def obtained(
    read: Callable[[Key], Part], keys: Iterable[Key], split: str, warns: bool = True
) -> dict[Key, Part]:
    """What `read` gives for each key whose file can be had. If none can, the error says how to get each."""
    found, missing = {}, []
    for key in keys:
        try:
            found[key] = read(key)
        except MissingError as error:
            missing.append(str(error))
    if not found:
        remedy = f"Declare [splits.{split}] in task.toml, or have `concretext task release` draw them."
        raise MissingError("\n".join(missing) or f"There are no {split} items. {remedy}")
    for reason in missing if warns else ():
        log.warning("Some items are left out. %s", reason)
    return found


def listed(sources: Any) -> list[Any]:
    """One path or DataFrame, or several, as a list."""
    if sources is None:
        return []
    if isinstance(sources, str | os.PathLike) or hasattr(sources, "columns"):
        return [sources]
    return list(sources)


def read_items(
    task: Task, source: TableLike, language: str | None = None, fallback: str | None = None
) -> list[Items]:
    """A file's items by language. It must agree with `language`; `fallback` serves if it states none."""
    return table_items(task, read_table(source, task.known_columns, items_namer(task)), language, fallback)


def table_items(
    task: Task, table: Table, language: str | None = None, fallback: str | None = None
) -> list[Items]:
    """As `read_items`, for a table that has been read."""
    parts = declared_languages(task, table, checked_language(task, language), table.name)
    if not parts and (fallback or len(task.languages) == 1):
        parts = {fallback or task.languages[0]: table}
    if not parts:
        languages = sentence_languages(task, table, [items for _, items in local_splits(task)])
        parts = rows_by_language(table, languages) if all(languages) else {}
    if not parts:
        raise UsageError(f"{table.name}: its language is not stated. {how_to_name_language(task)}")
    return [Items(task, code, part) for code, part in parts.items()]


def read_split_file(task: Task, language: str, file: SplitFile) -> Items:
    """task.toml has declared the file's language, so its name is not consulted."""
    table = read_table(file.fetch(), task.known_columns, items_namer(task))
    return Items(task, language, declared_languages(task, table, language, path="")[language])


def local_splits(task: Task) -> Iterator[tuple[str, Items]]:
    """Every split and language that can be read without a download."""
    for split, files in task.splits.items():
        for language, file in files.items():
            with suppress(ConcretextError):
                yield split, read_split_file(task, language, SplitFile(file.path))


def sentence_languages(task: Task, table: Table, known: Sequence[Items]) -> list[str | None]:
    """For each row, the language of the known items that have its sentence. Empty if it has no sentences."""
    language_of = {key: items.language for items in known for key in items.sentence_keys}
    return [language_of.get(text_key(text)) for text in task.column(table, "text") or []]
