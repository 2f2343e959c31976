"""The three shapes of a ratings table: a row for each rating, each item or each rater."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from unicodedata import normalize

import numpy as np

from concretext.errors import InputError, quoted
from concretext.organizing.records import digest
from concretext.progress import log
from concretext.runs.faults import spans
from concretext.tables.cells import id_key, parse_number, parse_numbers, text_key
from concretext.tables.table import Table, column_key
from concretext.tasks.task import ITEM_ROLES, Task

PEOPLE = ("rater", "annotator", "participant", "worker", "subject", "judge", "respondent")
RATER_NAMES = [f"{person}{ending}" for person in PEOPLE for ending in ("", "_id", "id")]
ITEM_NAMES = ["item", "item_id", "itemid", "stimulus"]
RATING_NAMES = ["rating", "score", "response", "value", "judgment", "judgement"]
SUMMARIES = {"mean", "avg", "average", "median", "total", "sum", "std", "stdev", "count"}
BESIDE_A_SUMMARY = {"sd", "n", "min", "max"}  # on their own, these may well be raters
FEWEST_TO_TELL_A_MEAN = 5
MEAN_ROUNDING = 0.01  # of the scale
ROW_NUMBERS = {"", "unnamed:_0"}
SHAPES = "RATER, ITEM and RATING; or ITEM and a column for each rater; or RATER and a column for each item"

Cells = list[str]


@dataclass(frozen=True)
class RatingColumn:
    raters: Cells
    items: Cells
    cells: Cells
    title: str = ""
    """In a wide table."""


@dataclass(frozen=True)
class Shape:
    ratings: list[RatingColumn]
    ids: Cells
    descriptions: Mapping[str, Cells] = field(default_factory=dict)
    """Columns that say what the items of `ids` are."""


def known_columns(task: Task) -> list[str]:
    return [*RATER_NAMES, *ITEM_NAMES, *RATING_NAMES, *task.known_columns]


def find_shape(task: Task, table: Table, excluded: Collection[str]) -> Shape:
    """Goes by which of a rater, an item and a rating column the header has."""
    raters, ratings = table.column(*RATER_NAMES), table.column(*RATING_NAMES)
    named = {task.column_name(role): task.column(table, role) for role in ITEM_ROLES}
    named |= {name: table.column(name) for name in task.breakdown}
    descriptions = {name: cells for name, cells in named.items() if cells}
    ids = table.column(*ITEM_NAMES, *task.columns["id"]) or _made_ids(descriptions)
    if raters and ids and (ratings := ratings or task.column(table, "rating")):
        return Shape([RatingColumn(raters, ids, ratings)], ids, descriptions)
    if ratings or bool(raters) == bool(ids):
        raise InputError(f"{table.name}: the header has {table.describe_header()}. It needs {SHAPES}.")

    others = _wide_columns(task, table, excluded)
    numeric = {title: cells for title, cells in others.items() if _holds_numbers(cells)}
    texts = {title: cells for title, cells in others.items() if title not in numeric and any(cells)}
    if texts:
        log.warning("%s: no ratings were read from %s.", table.name, spans(list(map(quoted, texts))))
    _refuse_hidden_mean(task, table, numeric)
    if raters:
        columns = [RatingColumn(raters, [item] * len(table), cells, item) for item, cells in numeric.items()]
        return Shape(columns, list(numeric))
    columns = [RatingColumn([rater] * len(table), ids, cells, rater) for rater, cells in numeric.items()]
    return Shape(columns, ids, descriptions | texts)


def _wide_columns(task: Task, table: Table, excluded: Collection[str]) -> dict[str, Cells]:
    """The columns that have no role, less a spreadsheet's own sums."""
    if (last := table.columns[0][-1]).strip().casefold() in SUMMARIES:
        raise InputError(
            f"{table.name}, line {table.lines[-1]}: the last row, {quoted(last)}, looks like a summary of "
            "the others. Delete it or, if it holds ratings, move it up."
        )
    keys = {title: column_key(title) for title in table.header}
    summaries = SUMMARIES | {*map(column_key, task.columns["rating"])}
    if skipped := [title for title, key in keys.items() if key in summaries]:
        skipped += [title for title, key in keys.items() if key in BESIDE_A_SUMMARY]
        log.warning("%s: %s taken to be summaries, not ratings.", table.name, ", ".join(map(quoted, skipped)))
    roles = {*map(column_key, [*known_columns(task), *skipped]), *ROW_NUMBERS}
    titles = [title for title, key in keys.items() if key not in roles and id_key(title) not in excluded]
    return {title: table.require(title) for title in titles}


def _refuse_hidden_mean(task: Task, table: Table, columns: Mapping[str, Cells]) -> None:
    """A spreadsheet's mean may be headed in any language, so it is also recognised by its values."""
    if min(len(columns), len(table)) < FEWEST_TO_TELL_A_MEAN:
        return
    values = np.ma.masked_invalid([parse_numbers(cells) for cells in columns.values()])
    rounding = MEAN_ROUNDING * (task.scale.high - task.scale.low)
    places = [f"the column {quoted(title)}" for title in columns], [f"line {line}" for line in table.lines]
    for series, names in zip((values, values.T), places, strict=True):
        errors = abs(series - series.mean(axis=0)).filled(np.inf).max(axis=1)
        if len(means := np.flatnonzero(errors <= rounding)) == 1:
            raise InputError(f"{table.name}: {names[means[0]]} is the mean of the others. Delete it.")


def _made_ids(columns: Mapping[str, Cells]) -> Cells:
    """Items that have no id are told apart by their cells."""
    rows = list(zip(*columns.values(), strict=True))
    ids = {row: f"item-{digest(*map(text_key, row))[:12]}" for row in set(rows)}
    return [ids[row] for row in rows]


def _holds_numbers(cells: Cells) -> bool:
    """Full-width digits count, so that a column of them is refused instead of passed over."""
    return any(not math.isnan(parse_number(normalize("NFKC", cell))) for cell in set(cells))
