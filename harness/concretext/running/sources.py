"""The items that a user names: files, DataFrames, or the name of a split."""

from collections.abc import Collection, Sequence
from pathlib import Path

from concretext.errors import MissingError, UsageError
from concretext.progress import log, working
from concretext.tables.reading import TableLike
from concretext.tasks.gold import Gold, listed, read_items
from concretext.tasks.items import Items
from concretext.tasks.languages import checked_language
from concretext.tasks.task import Task

Sources = TableLike | Sequence[TableLike]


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
    """The items by language. A split gives `lang`, or those of the `wanted` languages that can be had."""
    lang = checked_language(task, lang)
    if isinstance(source, str) and is_split(task, source):
        return _read_split(Gold(task, source), lang, wanted)
    with working("Reading items"):
        parts = [part for part in read_items(task, source, lang, fallback) if lang in (None, part.language)]
    if not parts:
        raise UsageError(f"None of the items is in {lang!r}. Check --lang.")
    return parts


def read_rated(
    task: Task,
    sources: Sources,
    wanted: Collection[str],
    lang: str | None = None,
    fallback: str | None = None,
) -> list[Items]:
    """Items to learn from, whose ratings may also be headed as scores."""
    files: list[TableLike] = listed(sources)
    parts = [part for source in files for part in read_source(task, source, wanted, lang, fallback)]
    return [Items(task, part.language, part.table, ("rating", "score")) for part in parts]


def _read_split(gold: Gold, lang: str | None, wanted: Collection[str]) -> list[Items]:
    if lang:
        return [gold[lang]]
    gold.languages = [language for language in gold.languages if language in wanted] or gold.languages
    parts = gold.available()
    for language in gold.languages:
        try:
            gold[language]
        except MissingError as error:
            log.warning("Left out %s. %s", language, error)
    return parts
