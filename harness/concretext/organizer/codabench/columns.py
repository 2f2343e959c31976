"""The columns of the leaderboard, and a submission's value in each."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from concretext.evaluation.results import Result
from concretext.reports.report import Record
from concretext.statistics.metrics import Metric, Scorer
from concretext.tasks.items import Items
from concretext.tasks.task import Task

PRECISION = 3
UNBOUNDED_WORST = -1e6  # for R squared, which has no lowest value


def leaderboard_columns(task: Task, languages: Sequence[str]) -> list[Record]:
    """The columns of competition.yaml. The first is the one that ranks."""
    columns = [(task.primary_metric, "mean")] if len(languages) > 1 else []
    columns += [(metric, language) for metric in task.metrics_by_priority for language in languages]
    return [
        {
            "title": f"{metric.title} ({scope})",
            "key": f"{metric.name}_{scope}",
            "index": index,
            "sorting": "asc" if metric.lower_is_better else "desc",
            "precision": PRECISION,
        }
        for index, (metric, scope) in enumerate(columns)
    ]


def column_values(task: Task, tests: Mapping[str, Items], results: Sequence[Result]) -> dict[str, float]:
    """Codabench sorts a missing value first, so one that does not exist becomes the worst possible."""
    by_language = {result.language: result for result in results if not result.subset.column}
    values = {}
    for language, items in tests.items():
        for metric in task.metrics:
            value = by_language[language].value(metric) if language in by_language else None
            values[f"{metric.name}_{language}"] = _worst(metric, items) if value is None else value
    if len(tests) > 1:
        primary = task.primary_metric.name
        values[f"{primary}_mean"] = round(fmean(values[f"{primary}_{code}"] for code in tests), PRECISION)
    return values


def _worst(metric: Metric, items: Items) -> float:
    """A value at least as bad as any run's, which says nothing about the ratings."""
    if metric.is_correlation:
        return metric.worst
    size, scale = len(items.scored), items.task.scale
    farthest = Scorer(np.full(size, float(scale.low)), np.full((1, size), float(scale.high)), [metric])
    value = farthest(np.ones((size, 1), np.int64)).item()
    return value if math.isfinite(value) else UNBOUNDED_WORST
