"""The checks that need no gold: a run's columns, and each of its cells."""

from collections.abc import Sequence

import numpy as np

from concretext.errors import quoted
from concretext.runs.faults import Fault, row_faults
from concretext.runs.schema import column_violations, run_schema
from concretext.statistics.metrics import Floats
from concretext.tables.cells import parse_numbers
from concretext.tables.reading import OVERFULL_CAUSE, OVERFULL_REMEDY
from concretext.tables.table import Table, header_matches
from concretext.tasks.task import Scale, Task

OTHER_SCALE_SHARE = 0.25
BREACHES = {"minimum": "is below {minimum:g}", "maximum": "is above {maximum:g}", "type": "is not a {kind}"}


def header_faults(task: Task, table: Table) -> list[Fault]:
    schema = run_schema(task)
    present = {task.column_name(role) for role in task.columns if task.column(table, role) is not None}
    keys = [option["required"][0] for option in schema["anyOf"]]
    if not header_matches(table.header, task.known_columns):
        cause = "no header was found, and rows are never matched to items by position alone."
        remedy = f"Start with a header, and give each row a {keys[0]} and a {task.column_name('score')}."
        return [Fault(table.name, cause, remedy)]
    if len(table.overfull_lines) == len(table):
        return shape_faults(table)
    faults = [
        Fault(
            table.name,
            f"there is no {name} column; the header has {table.describe_header()}.",
            f"Put your predictions in a column named {name}.",
        )
        for name in schema["required"]
        if name not in present
    ]
    if present.isdisjoint(keys):
        cause = (
            f"nothing says which item each {task.column_name('score')} is for, and position is never used."
        )
        faults.append(Fault(table.name, cause, f"Add the {keys[0]} column, or all the item columns."))
    return faults


def shape_faults(table: Table) -> list[Fault]:
    overfull = set(table.overfull_lines)
    rows = [row for row, line in enumerate(table.lines if overfull else ()) if line in overfull]
    return row_faults(table, rows, lambda _: f"the row has {OVERFULL_CAUSE}", OVERFULL_REMEDY)


def read_scores(task: Task, table: Table, clip: bool) -> tuple[Floats, list[Fault], int]:
    """The scores in file order, the faults of all cells, and how many scores were clipped."""
    cells = task.column(table, "score") or []
    scores = parse_numbers(cells)
    faults = _other_scale(table, scores, task.scale)
    clipped = 0
    if clip or faults:  # a run on another scale gets one fault, not one a row
        clipped = int(np.sum((scores < task.scale.low) | (scores > task.scale.high)))
        scores = scores.clip(task.scale.low, task.scale.high)
    faults += _cell_faults(task, table, "score", _as_json(scores))
    if ids := task.column(table, "id"):
        faults += _cell_faults(task, table, "id", list(map(str.strip, ids)))
    if positions := task.column(table, "token_index"):
        faults += _cell_faults(task, table, "token_index", _as_json(parse_numbers(positions)))
    return scores, faults, clipped


def _as_json(numbers: Floats) -> list[float | None]:
    values: list[float | None] = numbers.tolist()
    for row in np.flatnonzero(np.isnan(numbers)):
        values[row] = None
    return values


def _cell_faults(task: Task, table: Table, role: str, values: Sequence[object]) -> list[Fault]:
    name, cells = task.column_name(role), task.column(table, role) or []
    rule = run_schema(task)["properties"][name]
    kind = "whole number" if rule["type"] == "integer" else "number"
    faults = []
    for keyword, rows in column_violations(rule, values).items():

        def cause(row: int, keyword: str = keyword) -> str:
            if not cells[row].strip():
                return f"{name} is empty"
            return f"{name} {quoted(cells[row])} {BREACHES[keyword].format(kind=kind, **rule)}"

        clamp = " To clamp stray scores, pass --clip." if role == "score" and keyword != "type" else ""
        faults += row_faults(table, rows, cause, rule["description"] + clamp)
    return faults


def _other_scale(table: Table, scores: Floats, scale: Scale) -> list[Fault]:
    numbers = scores[~np.isnan(scores)]
    outside = int(np.sum((numbers < scale.low) | (numbers > scale.high)))
    if not outside:
        return []
    low, high = numbers.min(), numbers.max()
    if low >= 0 and high <= 1 <= scale.low:
        cause = f"the scores look like a 0-1 scale, but the task's is {scale}."
        remedy = f"Rescale them as {scale.low:g} + {scale.high - scale.low:g} * score"
    elif outside > max(2, OTHER_SCALE_SHARE * len(numbers)):
        cause = f"{outside:,} scores are outside {scale}: they run from {low:g} to {high:g}, another scale."
        remedy = f"Rescale them to {scale}"
    else:
        return []
    return [Fault(table.name, cause, f"{remedy}; --clip would destroy their order.")]
