"""Attention checks: items with a known answer, which show whether a rater was reading."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from concretext.errors import counted
from concretext.organizer.annotations.read import RawRatings, by_language
from concretext.organizer.files import file_name, raw_files
from concretext.organizer.findings import Finding
from concretext.organizer.identity import raw_key
from concretext.storage import digest
from concretext.tables.cells import parse_numbers
from concretext.tables.reading import TableLike, read_table
from concretext.tables.table import Table
from concretext.tasks.items import Items
from concretext.tasks.task import RAW_FOLDER, Task

STEM, CHECK_PREFIX = "checks", "check-"
ROLES = ("target", "token_index", "text")
LOWEST, HIGHEST, EXPECTED = "MIN", "MAX", ("EXPECTED", "ANSWER", "RATING")
ROUNDING = 1e-9


def checks_path(task: Task, language: str) -> Path:
    return task.folder / RAW_FOLDER / file_name(STEM, language)


def read_checks(task: Task, given: TableLike | None, language: str | None) -> dict[str, Items]:
    """By language, the task's checks and those `given`, each with the lowest and highest pass."""
    header = [*map(task.column_name, ("id", *ROLES)), LOWEST, HIGHEST]
    rows: dict[str, dict[str, list[str]]] = {}
    fallback = language or (task.languages[0] if len(task.languages) == 1 else None)
    for source in [*raw_files(task, STEM, language), *([] if given is None else [given])]:
        table = read_table(source, [*task.known_columns, LOWEST, HIGHEST, *EXPECTED])
        for code, part in by_language(task, table, fallback).items():
            rows.setdefault(code, {}).update((raw_key(row[0]), row) for row in _rows(Items(task, code, part)))
    return {
        code: Items(
            task,
            code,
            Table(
                "The checks", header, list(map(list, zip(*own.values(), strict=True))), range(2, len(own) + 2)
            ),
        )
        for code, own in rows.items()
    }


def failed_checks(raw: RawRatings, checks: Items) -> Iterator[Finding]:
    ends = (parse_numbers(checks.table.require(name)) for name in (LOWEST, HIGHEST))
    passing = dict(zip(map(raw_key, checks.ids), zip(*ends, strict=True), strict=True))
    seen, failed = Counter[str](), Counter[str]()
    for rater, item, value in zip(raw.raters, raw.items, raw.values, strict=True):
        if item in passing:
            seen[rater] += 1
            failed[rater] += not passing[item][0] - ROUNDING <= value <= passing[item][1] + ROUNDING
    for rater, count in sorted((+failed).items()):
        detail = f"Failed {count} of {counted(seen[rater], 'attention check')}. --exclude leaves a rater out."
        yield Finding(raw.language, "failed check", [rater], detail)


def _rows(items: Items) -> Iterator[list[str]]:
    table, scale, blank = items.table, items.task.scale, [""] * len(items)
    exact = table.column(*EXPECTED, *items.task.columns["rating"]) or blank
    described = zip(*(items.cells(role) or blank for role in ROLES), strict=True)
    bounds = zip(table.column(LOWEST) or blank, table.column(HIGHEST) or blank, exact, strict=True)
    for row, (key, cells, (low, high, answer)) in enumerate(
        zip(items.cells("id") or blank, described, bounds, strict=True)
    ):
        ends = [
            low.strip() or answer.strip() or str(scale.low),
            high.strip() or answer.strip() or str(scale.high),
        ]
        if (
            not (low + high + answer).strip()
            or not (np.diff([scale.low, *parse_numbers(ends), scale.high]) >= 0).all()
        ):
            raise items.fault(
                row, f"a check needs the {EXPECTED[0]} rating, or a {LOWEST} or a {HIGHEST}, from {scale}."
            )
        name = key.strip().removeprefix(CHECK_PREFIX) or digest(*cells)[:6]
        yield [CHECK_PREFIX + name, *cells, *ends]
