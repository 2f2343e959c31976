"""Figures that a leaderboard must not show, because gold ratings follow from them."""

from concretext.reports.report import Record
from concretext.statistics.metrics import MIN_ITEMS
from concretext.tasks.task import POOLED, Task


def withhold_distances(task: Task, results: list[Record]) -> None:
    """A distance on one item gives its rating to the team, and so does the whole less the other subsets."""
    for column in task.breakdown:
        subsets = [record for record in results if record[column.lower()] != POOLED]
        if any(record["n"] < MIN_ITEMS for record in subsets):
            reason = f"no distance: a value of {column} has so few items that it would reveal their ratings"
            for record in subsets:
                note = "; ".join(filter(None, [record["note"], reason]))
                record.update(euclidean=None, euclidean_ci=None, note=note)
