"""Naming the columns of a file that has no header."""

import math

from concretext.tables.cells import id_key, parse_number
from concretext.tables.table import ColumnNamer
from concretext.tasks.items import NO_RATING
from concretext.tasks.task import Task

IDS_AND_SCORES = ("id", "score")


def run_namer(task: Task) -> ColumnNamer:
    """A run has the columns in `headerless`, or just ids and scores, since matching then proves the ids."""
    return lambda row: _names(task, row, task.headerless) or _names(task, row, IDS_AND_SCORES)


def items_namer(task: Task) -> ColumnNamer:
    """Items have the columns in `headerless`, with the rating in place of the score, or without either."""
    rated = tuple("rating" if role == "score" else role for role in task.headerless)
    unrated = tuple(role for role in rated if role != "rating")
    return lambda row: _names(task, row, rated) or _names(task, row, unrated)


def _names(task: Task, row: list[str], roles: tuple[str, ...]) -> list[str] | None:
    if not roles or len(row) < len(roles) or any(map(str.strip, row[len(roles) :])):
        return None
    cells = dict(zip(roles, row, strict=False))
    figures = [cells[role] for role in ("score", "rating") if role in cells]
    is_unscored = any(id_key(cells.get("id", "")) in ids for ids in task.rules.unscored.values())
    return list(map(task.column_name, roles)) if is_unscored or all(map(_is_figure, figures)) else None


def _is_figure(cell: str) -> bool:
    return cell.strip().lower() in NO_RATING - {""} or not math.isnan(parse_number(cell))
