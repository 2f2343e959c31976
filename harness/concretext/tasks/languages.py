"""Which language a file, or each of its rows, is in."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from concretext.errors import InputError, quoted, unknown_name
from concretext.tables.table import Table
from concretext.tasks.task import Task


def checked_language(task: Task, language: str | None) -> str | None:
    if language is not None and language.lower() not in task.languages:
        raise unknown_name(f"{task.name} language", language, task.languages)
    return language and language.lower()


def split_name(task: Task, path: str) -> tuple[str, str | None]:
    """A file's name without its ending and language, and that language: `run1_IT.tsv` is (`run1`, `it`)."""
    stem = PurePath(path).stem
    marks = list(re.finditer(rf"(?:^|[\W_])({'|'.join(task.languages)})(?![^\W\d_])", stem, re.IGNORECASE))
    if not marks:
        return stem, None
    last = marks[-1]
    return (stem[: last.start()] + stem[last.end() :]).strip("_-. ") or "run", last[1].lower()


def named_language(task: Task, path: str) -> str | None:
    """The language in a file's name, or in the name of its folder or archive."""
    parent = PurePath(path).parent.name.lower()
    in_archive = split_name(task, parent)[1] if parent.endswith(".zip") else None
    return split_name(task, path)[1] or (parent if parent in task.languages else in_archive)


def declared_languages(task: Task, table: Table, chosen: str | None) -> dict[str, Table]:
    """The table's rows by language, going by `chosen`, its language column or its name; else empty."""
    cells = task.column(table, "language") or []
    codes = {cell: re.split(r"[-_]", cell.strip().lower())[0] for cell in set(cells)}
    found = set(codes.values())
    if len(found) > 1 or (any(found) and not chosen):
        for row, cell in enumerate(cells):
            if codes[cell] not in task.languages:
                raise InputError(
                    f"{table.name}, line {table.lines[row]}: {task.column_name('language')} {quoted(cell)} "
                    f"is not a language of this task. Use one of: {', '.join(task.languages)}."
                )
        return rows_by_language(table, [codes[cell] for cell in cells])
    language = chosen or named_language(task, table.name)
    return {language: table} if language else {}


def rows_by_language(table: Table, languages: Sequence[str]) -> dict[str, Table]:
    found = sorted(set(languages))
    if len(found) == 1:
        return {found[0]: table}
    return {one: table.take([row for row, code in enumerate(languages) if code == one]) for one in found}


def how_to_name_language(task: Task) -> str:
    endings = " or ".join(f"_{language.upper()}" for language in task.languages)
    return f"End the file's name in {endings}, add a {task.column_name('language')} column, or pass --lang."
