"""The one rule for what may be published: rounded figures, and none that would give away ratings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from concretext.evaluation.results import Result, Rows, Subset, subsets
from concretext.reports import Estimate
from concretext.reports.section import DECIMALS
from concretext.statistics.metrics import Floats
from concretext.tasks.gold import Gold
from concretext.tasks.items import Items
from concretext.tasks.task import POOLED, Task

MIN_PUBLIC_ITEMS = 10
NEGLIGIBLE = 1e-9
WITHHELD = (
    f"withheld: alone or subtracted from the others, it could single out fewer than {MIN_PUBLIC_ITEMS} items"
)


def public_results(
    gold: Gold, results: Iterable[Result], is_counted: Callable[[Result], bool] = lambda _: True
) -> list[Result]:
    """The results as anyone may see them. `is_counted` says which are of the runs that rank their teams."""
    task, results = gold.task, list(results)
    languages = {result.language for result in results} - {POOLED}
    hidden = {language: set(map(_key, unsafe_subsets(gold[language].scored))) for language in languages}
    # A pooled figure, less those of the other languages, would give the one that is hidden.
    hidden[POOLED] = set().union(*hidden.values())
    errors = {metric.name for metric in task.metrics if task.is_open and not metric.is_correlation}

    def shown(result: Result) -> Result:
        if _key(result.subset) in hidden[result.language]:
            return replace(_without(result, result.estimates), dropped_resamples=None, note=WITHHELD)
        ranks = result.language != POOLED and not result.subset.column and is_counted(result)
        return _without(_rounded(result), errors - {task.primary_metric.name} if ranks else errors)

    return list(map(shown, results))


def with_live_metrics(task: Task) -> Task:
    """The task with only the metrics that a board may have while runs can still come in.

    An error metric is an equation in the ratings: two runs that differ in one score give that item's rating.
    """
    shown = [metric for metric in task.metrics if metric.is_correlation or metric is task.primary_metric]
    return replace(task, metrics=tuple(shown))


def rounded(value: float | None) -> float | None:
    """As the tables print it."""
    return None if value is None else round(value, DECIMALS) + 0.0  # adding 0 turns -0.0 into 0.0


def unsafe_subsets(items: Items) -> Iterator[Subset]:
    """The subsets to withhold. They are considered column by column, the largest first.

    An error metric is a sum over items, so published subsets can be added and subtracted. If some combination
    covers only a few items, the leverages of those items add up to at least 1. So a subset is shown only if
    the nine highest leverages then stay below 1.
    """
    columns = ["", *items.task.breakdown]
    candidates = sorted(subsets([items]), key=lambda entry: (columns.index(entry[0].column), -len(entry[1])))
    cell_of_item, sizes = _cells(items)
    basis: Floats = np.empty((0, len(sizes)))
    leverage: Floats = np.zeros(len(sizes))
    for subset, rows in candidates:
        if len(rows) < MIN_PUBLIC_ITEMS:
            yield subset
            continue
        # What this subset adds to those already shown (a step of Gram-Schmidt).
        new = np.bincount(cell_of_item[rows], minlength=len(sizes)) / np.sqrt(sizes)
        new -= basis.T @ (basis @ new)
        if (length := np.linalg.norm(new)) < np.sqrt(NEGLIGIBLE):
            continue
        wider = leverage + (new / length) ** 2 / sizes
        each_item = np.repeat(wider, sizes.clip(max=MIN_PUBLIC_ITEMS))
        if np.sort(each_item)[1 - MIN_PUBLIC_ITEMS :].sum() > 1 - NEGLIGIBLE:
            yield subset
        else:
            basis, leverage = np.vstack([basis, new / length]), wider


def _cells(items: Items) -> tuple[Rows, Rows]:
    """Each item's cell, and the cells' sizes. The items of a cell agree in every breakdown column."""
    cell_of_item = np.zeros(len(items), np.intp)
    for groups in items.breakdown.values():
        cell_of_item *= len(groups) + 1
        for number, rows in enumerate(groups.values(), 1):
            cell_of_item[rows] += number
        cell_of_item = np.unique(cell_of_item, return_inverse=True)[1]
    return cell_of_item, np.bincount(cell_of_item)


def _key(subset: Subset) -> tuple[str, str]:
    return subset.column, subset.value.casefold()


def _without(result: Result, metrics: Iterable[str]) -> Result:
    return replace(result, estimates={**result.estimates, **dict.fromkeys(metrics, Estimate(None))})


def _rounded(result: Result) -> Result:
    estimates = {
        name: Estimate(
            rounded(figure.value), figure.interval and [round(end, DECIMALS) + 0.0 for end in figure.interval]
        )
        for name, figure in result.estimates.items()
    }
    return replace(result, estimates=estimates)
