"""A slice's estimates as the rows of a report."""

import math
from collections.abc import Iterator

import numpy as np

from concretext.evaluation.slices import Slice
from concretext.progress import log
from concretext.reports import Cell, Estimate
from concretext.reports.report import Record
from concretext.runs.faults import Fault
from concretext.statistics import METRICS
from concretext.statistics.bootstrap import CONFIDENCE, MIN_UNITS, Resampling, interval
from concretext.statistics.metrics import MIN_ITEMS
from concretext.tasks.task import POOLED, Task

METRIC_TITLES = [metric.capitalize() for metric in METRICS]
INVERTED_BELOW = -0.2


def defined(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def result_records(part: Slice, resampling: Resampling) -> Iterator[Record]:
    values, draws = part.estimates.values, part.estimates.draws
    for row, run in enumerate(part.runs):
        record: Record = {"team": run.team} if run.team else {}
        record |= {"run": run.name, "language": part.language, **part.groups, "n": len(part.ratings)}
        record |= {metric: defined(values[metric][row]) for metric in METRICS}
        record |= {f"{metric}_ci": list(interval(draws[metric][row]) or ()) or None for metric in METRICS}
        record["dropped_resamples"] = int(np.isnan(draws["spearman"][row]).sum())
        record["note"] = _note(part, row, record, resampling)
        if record["note"] and record["spearman"] is not None and _looks_inverted(part, row):
            remedy = "If higher should mean the opposite, flip the scores: minimum + maximum - score."
            log.warning("%s", Fault(run.files[part.language], f"{record['note']}.", remedy))
        yield record


def metric_cells(record: Record) -> list[Cell]:
    return [Estimate(record[metric], record.get(f"{metric}_ci")) for metric in METRICS]


def method_note(task: Task, resampling: Resampling) -> str:
    units = "target lemmas" if resampling.unit == "target" else "items"
    method = f"Brackets are {CONFIDENCE:.0%} intervals from {resampling.resamples:,} resamples of {units}."
    return f"{method if resampling.resamples else ''} {task.notice}".strip()


def _looks_inverted(part: Slice, row: int) -> bool:
    """Clearly negative, and by more than two standard errors of an unrelated run."""
    limit = min(INVERTED_BELOW, -2 / math.sqrt(len(part.ratings)))
    return part.is_whole and part.language != POOLED and part.estimates.values["spearman"][row] < limit


def _note(part: Slice, row: int, record: Record, resampling: Resampling) -> str | None:
    if record["spearman"] is None:
        if len(part.ratings) < MIN_ITEMS:
            return f"no correlation: fewer than {MIN_ITEMS} items"
        return f"no correlation: the {'run' if np.ptp(part.scores[row]) == 0 else 'gold'} is constant"
    if _looks_inverted(part, row):
        return "the scale looks inverted"
    if resampling.resamples and record["euclidean_ci"] is None:
        return f"no interval: fewer than {MIN_UNITS} {resampling.unit}s to resample"
    if resampling.resamples and record["spearman_ci"] is None:
        return f"no interval: {record['dropped_resamples']:,} resamples have no correlation"
    return None
