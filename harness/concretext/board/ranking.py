"""The teams of one language, in order and in significance clusters."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from concretext.board.rules import Field
from concretext.evaluation.slices import Slice
from concretext.reports.report import Record
from concretext.statistics import LOWER_IS_BETTER
from concretext.statistics.metrics import Floats
from concretext.statistics.significance import ALPHA, ROUNDING_ERROR, clusters, holm, paired_p_values
from concretext.tasks.task import Task


@dataclass(frozen=True)
class Standings:
    ranking: list[Record]
    p_values: Floats
    """Holm-adjusted, between the teams in ranking order; NaN without resamples."""
    unranked: list[Record]


def rank_teams(task: Task, part: Slice, field: Field) -> Standings:
    metric = task.primary_metric
    values, draws = part.estimates.values[metric], part.estimates.draws[metric]
    counted: dict[str | None, int] = {}
    unranked = []
    for row in np.argsort(values if metric in LOWER_IS_BETTER else -values, kind="stable").tolist():
        run = part.runs[row]
        file = run.files[part.language]
        if math.isnan(values[row]):
            culprit = "run" if np.ptp(part.scores[row]) == 0 else "gold"
            reason = f"its correlation is undefined: the {culprit} is constant, or has too few items."
            unranked.append({"file": file, "reason": reason})
        elif run.team in field.baselines:
            unranked.append({"file": file, "reason": "a baseline: shown, but not ranked."})
        elif task.rules.counts == "best" or (part.language, file) in field.latest:
            counted.setdefault(run.team, row)
        else:
            unranked.append({"file": file, "reason": "shown, but only the team's last run is ranked."})

    rows = list(counted.values())
    p_values = holm(paired_p_values(values[rows], draws[rows]))
    numbers = clusters(p_values < ALPHA) if draws.shape[1] else [None] * len(rows)
    ranking = [
        {
            "language": part.language,
            "rank": rank,
            "team": part.runs[row].team,
            "run": part.runs[row].name,
            "metric": metric,
            "value": float(values[row]),
            "cluster": cluster,
        }
        for row, rank, cluster in zip(rows, _shared_ranks(values[rows]), numbers, strict=True)
    ]
    return Standings(ranking, p_values, unranked)


def _shared_ranks(ordered: Floats) -> Iterator[int]:
    rank = 1
    for position, value in enumerate(ordered, 1):
        if abs(value - ordered[rank - 1]) >= ROUNDING_ERROR:
            rank = position
        yield rank
