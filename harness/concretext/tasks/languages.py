"""Which language a file, or each of its rows, is in. Where two sources disagree, neither is believed."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path, PurePath

from concretext.errors import InputError, quoted, unknown_name
from concretext.tables.cells import name_key
from concretext.tables.table import Table
from concretext.tasks.task import Task

LAST_WORD = re.compile(r"(.*?)[\W_]*([^\W_]+)")


def language_code(task: Task, word: str) -> str | None:
    """The task's code for a language's code or name: `it` for IT, ita, Italian or italiano."""
    key = name_key(word)
    if key in task.languages:
        return key
    return next((code for code in task.languages if key in _spellings(code)), None)


def checked_language(task: Task, language: str | None) -> str | None:
    """The code of a language that the user chose, which must be one of the task's."""
    if language is None:
        return None
    if code := language_code(task, language):
        return code
    raise unknown_name(f"{task.name} language", language, task.languages)


def split_name(task: Task, path: str) -> tuple[str, str | None]:
    """A file's name without its ending and its language, and that language: `run1_IT.tsv` is (`run1`, `it`).

    Only the last word of a name counts. Elsewhere "it" or "en" is as likely to be part of a team's name.
    """
    stem = PurePath(path).stem
    words = LAST_WORD.fullmatch(stem)
    language = words and language_code(task, words[2])
    return (words[1] or "run", language) if words and language else (stem, None)


def mentioned_languages(task: Task, path: str) -> set[str]:
    """The languages of which a file's name has a word, anywhere."""
    return {
        code for word in re.split(r"[\W\d_]+", PurePath(path).stem) if (code := language_code(task, word))
    }


def named_languages(task: Task, path: str) -> set[str]:
    """The language that ends a file's name, or that its folder is named for. Several make it ambiguous."""
    stated = {split_name(task, path)[1], language_code(task, PurePath(path).parent.name)}
    return {code for code in stated if code} | mentioned_languages(task, path) if any(stated) else set()


def named_language(task: Task, path: str) -> str | None:
    """The language that a file's name or folder gives, unless it can be read two ways."""
    named = named_languages(task, path)
    return named.pop() if len(named) == 1 else None


def declared_languages(task: Task, table: Table, chosen: str | None, path: str) -> dict[str, Table]:
    """The table's rows by language, as its language column, the user's choice and its `path` say.

    The result is empty if none of them says anything. Rows in a language that the task lacks are left out.
    """
    parts, named = _by_column(task, table), named_languages(task, path)
    column = f"its {task.column_name('language')} column says {_listed(parts)}"
    if parts and chosen and chosen not in parts:
        raise InputError(f"{table.name}: {column}, but {chosen!r} was asked for. Correct one of them.")
    if not parts and chosen:
        parts, column = {chosen: table}, f"--lang says {chosen!r}"
    if parts and named and named.isdisjoint(parts):
        raise InputError(f"{table.name}: its name says {_listed(named)}, but {column}. Correct one of them.")
    if not parts and len(named) > 1:
        raise InputError(
            f"{table.name}: its name can be read as {_listed(named)}. "
            f"Rename it, add a {task.column_name('language')} column, or pass --lang."
        )
    return parts or dict.fromkeys(named, table)


def rows_by_language(table: Table, languages: Sequence[str | None]) -> dict[str, Table]:
    found = set(languages)
    return {
        one: table.take([row for row, code in enumerate(languages) if code == one])
        if len(found) > 1
        else table
        for one in sorted(filter(None, found))
    }


def how_to_name_language(task: Task) -> str:
    endings = " or ".join(f"_{language.upper()}" for language in task.languages)
    return f"End the file's name in {endings}, add a {task.column_name('language')} column, or pass --lang."


def _by_column(task: Task, table: Table) -> dict[str, Table]:
    cells = task.column(table, "language") or []
    words = {cell: re.split(r"[-_]", cell)[0] for cell in dict.fromkeys(cells)}  # en-GB is English
    if not any(map(str.strip, words.values())):
        return {}
    codes = {cell: language_code(task, word) for cell, word in words.items()}
    for cell, code in codes.items():
        if not code and not (any(codes.values()) and _is_a_language(words[cell])):
            raise InputError(
                f"{table.name}, line {table.lines[cells.index(cell)]}: {task.column_name('language')} "
                f"{quoted(cell)} is not a language of this task. Use one of: {', '.join(task.languages)}."
            )
    return rows_by_language(table, list(map(codes.__getitem__, cells)))


def _listed(languages: Collection[str]) -> str:
    return " or ".join(map(repr, sorted(languages)))


def _is_a_language(word: str) -> bool:
    return bool(codes_of(word))


def codes_of(word: str) -> list[str]:
    """The codes of the language with this name or code, shortest first."""
    return sorted((code for code in _known_languages() if name_key(word) in _spellings(code)), key=len)


def language_name(code: str) -> str:
    """The language's English name, or else its code."""
    return _known_languages().get(code, [code])[0]


@cache
def _spellings(code: str) -> set[str]:
    return set(map(name_key, _known_languages().get(code, ())))


@cache
def _known_languages() -> dict[str, list[str]]:
    """Under each of a language's codes: its English name, its own name, and its codes."""
    lines = Path(__file__).with_name("language_names.tsv").read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return {code: row for row in sorted(rows, key=len) for code in row[2:]}  # tl is Filipino's code too
