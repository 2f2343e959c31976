"""The results that were published for a task."""

import math
from typing import Any

from concretext.errors import UsageError
from concretext.statistics import METRICS
from concretext.tables.cells import parse_number
from concretext.tables.reading import read_table
from concretext.tasks.task import POOLED, Task

REQUIRED = ("split", "language", "team", "run")


def published_results(task: Task, split: str = "test") -> list[dict[str, Any]]:
    """Records shaped like a leaderboard's results. `system` names the plug-in that reproduces the run."""
    if task.published is None:
        raise UsageError(f"The task {task.name} has no published results. Leave out --published.")
    table = read_table(task.published, [*REQUIRED, *METRICS])
    blank = [""] * len(table)
    columns = {name: table.require(name) for name in REQUIRED}
    columns |= {name.lower(): table.column(name) or blank for name in (*task.breakdown, *METRICS, "system")}
    records = []
    for cells in zip(*columns.values(), strict=True):
        record: dict[str, Any] = dict(zip(columns, map(str.strip, cells), strict=True))
        if record.pop("split").lower() == split.lower():
            record["language"] = record["language"].lower()
            record |= {name.lower(): record[name.lower()] or POOLED for name in task.breakdown}
            numbers = {metric: parse_number(record[metric]) for metric in METRICS}
            records.append(record | {key: None if math.isnan(n) else n for key, n in numbers.items()})
    return records
