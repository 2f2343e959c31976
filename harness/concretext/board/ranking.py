"""The teams of one language in order, and the runs that an organizer should look into."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np

from concretext.board.rules import EligibleRuns, Unranked, near_namesakes
from concretext.evaluation.results import Slice
from concretext.evaluation.runfile import Run
from concretext.statistics.metrics import Floats
from concretext.statistics.significance import ALPHA, ROUNDING_ERROR, clusters, holm
from concretext.tasks.task import Task

COPY_CORRELATION = 0.999  # rounding or rescaling the gold stays above this; human raters stay far below


class Place(TypedDict):
    """A team's place in one language, with the run that earned it."""

    language: str
    rank: int
    team: str
    run: str
    metric: str
    value: float | None
    cluster: int | None
    track: NotRequired[str]
    description: NotRequired[str]


class Flag(TypedDict):
    """Runs for the organizer to look into. They are still ranked."""

    language: str
    runs: list[str]
    reason: str


@dataclass(frozen=True)
class Standings:
    ranking: list[Place]
    p_values: Floats
    """Holm-adjusted, between the teams in ranking order; NaN without resamples."""
    unranked: list[Unranked]


def rank_teams(task: Task, track: str, part: Slice, eligible: EligibleRuns) -> Standings:
    metric = task.primary_metric
    values = part.estimates.values[metric.name]
    counted: dict[str, int] = {}
    unranked = []
    for row in np.argsort(values if metric.lower_is_better else -values, kind="stable").tolist():
        run = part.runs[row]
        file = run.files[part.language]
        if (part.language, file) in eligible.unofficial:
            continue  # already listed, with the rule that it broke
        if math.isnan(values[row]):
            culprit = "run" if metric.is_correlation and np.ptp(part.scores[row]) == 0 else "gold"
            reason = f"its {metric.title} is undefined: the {culprit} is constant, or has too few items."
            unranked.append(Unranked(file=file, reason=reason))
        elif run.team in eligible.baselines:
            unranked.append(Unranked(file=file, reason="a baseline: shown, but not ranked."))
        elif task.rules.counts == "best" or (part.language, file) in eligible.latest:
            counted.setdefault(run.team or "", row)
        else:
            unranked.append(Unranked(file=file, reason="shown, but only the team's last run is ranked."))

    rows = list(counted.values())
    p_values = holm(part.estimates.p_values(metric, rows))
    numbers = clusters(p_values < ALPHA) if part.estimates.is_resampled else [None] * len(rows)
    ranking = [
        Place(
            language=part.language,
            rank=rank,
            team=team,
            run=part.runs[row].name,
            metric=metric.name,
            value=float(values[row]),
            cluster=cluster,
        )
        for (team, row), rank, cluster in zip(
            counted.items(), _shared_ranks(values[rows]), numbers, strict=True
        )
    ]
    for place, row in zip(ranking, rows, strict=True):
        if track:
            place["track"] = track
        if description := eligible.descriptions[part.runs[row].files[part.language]]:
            place["description"] = description
    return Standings(ranking, p_values, unranked)


def suspicious_runs(task: Task, part: Slice) -> Iterator[Flag]:
    def flag(runs: list[Run], reason: str) -> Flag:
        return Flag(language=part.language, runs=[run.label for run in runs], reason=reason)

    alike: dict[bytes, list[Run]] = defaultdict(list)
    reported = [part.estimates.values[metric.name] for metric in task.metrics if metric.is_correlation]
    for row, (run, scores) in enumerate(zip(part.runs, part.scores, strict=True)):
        alike[scores.tobytes()].append(run)
        if np.allclose(scores, part.ratings):
            yield flag([run], "equals the gold")
        elif any(
            one > COPY_CORRELATION for one in (part.correlation(row), *(each[row] for each in reported))
        ):
            yield flag([run], "almost equals the gold, apart from its scale")
    for runs in alike.values():
        if len({run.team for run in runs}) > 1:
            yield flag(runs, "identical runs from different teams")
    for pair in near_namesakes(dict.fromkeys(run.team or "" for run in part.runs)):
        yield flag([run for run in part.runs if run.team in pair], "teams with nearly the same name")


def _shared_ranks(ordered: Floats) -> Iterator[int]:
    rank = 1
    for position, value in enumerate(ordered, 1):
        if abs(value - ordered[rank - 1]) >= ROUNDING_ERROR:
            rank = position
        yield rank
