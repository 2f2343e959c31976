"""A leaderboard's figures, exact or as they may be published."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NotRequired, TypedDict

import numpy as np

from concretext.board.ranking import Flag, Place
from concretext.board.rules import Unranked
from concretext.evaluation.published import published_note
from concretext.evaluation.results import Result, method_note
from concretext.evaluation.withholding import WITHHELD, public_results, rounded, with_live_metrics
from concretext.reports.section import DECIMALS, in_utc
from concretext.statistics.bootstrap import Resampling
from concretext.statistics.metrics import Floats
from concretext.tasks.gold import Gold
from concretext.tasks.task import POOLED, Phase, Task

PRIVATE_NOTICE = "Private: these exact figures can reveal gold ratings. Do not publish them."
OPEN_NOTICE = (
    "The task is still open, and errors could reveal ratings. So an error metric is shown only if it ranks "
    "the teams, and then only for their ranked runs, on all items."
)
POOLING = (
    "Pooled figures are for the items of several languages taken together, and rank nobody. A run has them "
    "if its files have the same name in those languages."
)


def contest(track: str, language: str) -> str:
    """The name of one ranking."""
    return f"{track}/{language}" if track else language


class TeamRow(TypedDict):
    """A team's counted figure in each language. Only a team that is ranked in all of them has a mean."""

    team: str
    values: dict[str, float | None]
    mean: float | None
    track: NotRequired[str]


class Spread(TypedDict):
    """A run's primary metric for each value of a breakdown column, and the widest gap between them."""

    team: str | None
    run: str
    language: str
    column: str
    values: dict[str, float | None]
    difference: float | None


@dataclass(repr=False)
class Leaderboard:
    """Every figure of a leaderboard. It holds no gold rating or sentence."""

    task: Task
    phase: Phase | None
    resampling: Resampling
    signature: str
    unscored: dict[str, int]
    published: Sequence[Result]
    unranked: list[Unranked]
    results: list[Result] = field(default_factory=list)
    """For each language and subset, in the order of the runs' figures on all items."""
    ranking: list[Place] = field(default_factory=list)
    teams: list[TeamRow] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    p_values: dict[str, Floats] = field(default_factory=dict)
    """By `contest`: Holm-adjusted, between the teams in ranking order."""
    entered: set[tuple[str, str | None]] = field(default_factory=set)
    """Each team, with each language in which it handed in a file."""
    is_exact: bool = True
    hides_errors: bool = False
    track: str = ""
    """Set in a board that holds just one of the task's tracks."""

    def by_track(self) -> list["Leaderboard"]:
        return [
            replace(
                self,
                track=track,
                results=[result for result in self.results if result.track == track],
                ranking=[place for place in self.ranking if place.get("track", "") == track],
                teams=[row for row in self.teams if row.get("track", "") == track],
            )
            for track in self.task.tracks or [""]
        ]

    @property
    def title(self) -> str:
        return f"{self.task.title}: {self.phase.name}" if self.phase else self.task.title

    def notice(self) -> str:
        """What a reader must know before looking at the figures."""
        notes = [PRIVATE_NOTICE if self.is_exact else "", self.task.notice]
        notes.append(OPEN_NOTICE if self.hides_errors else "")
        notes.append(published_note(self.task) if self.published else "")
        return " ".join(filter(None, notes))

    def method(self) -> str:
        has_intervals = any(figure.interval for one in self.results for figure in one.estimates.values())
        return method_note(self.resampling if has_intervals else Resampling(0), self.unscored)

    def introduction(self) -> str:
        """What is rated, and when runs were taken."""
        period = self.task.period(self.phase)
        dates = [
            f"{word} {in_utc(time)}"
            for word, time in (("from", period.start), ("until", period.deadline))
            if time
        ]
        when = f"Runs count {' '.join(dates)}." if dates else ""
        return f"{self.task.description} {when}".strip()

    def rule(self) -> str:
        return f"Ranked by {self.task.primary_metric.title}. {self.task.counting_rule(self.phase)}"

    def absence(self, team: str, language: str) -> str:
        """Why a team has no figure in a language."""
        return "not ranked" if (team, language) in self.entered else "no run"

    def pooling_note(self) -> str:
        pooled = {result.team for result in self.results if result.language == POOLED}
        missing = ", ".join(sorted({str(one.team) for one in self.results if one.team not in pooled}))
        return POOLING + (f" These teams have no such run: {missing}." if missing else "")

    def languages(self) -> list[str]:
        found = {result.language for result in [*self.results, *self.published]}
        return [language for language in (*self.task.languages, POOLED) if language in found]

    def overall(self, results: Sequence[Result], language: str) -> list[Result]:
        """The results that cover all of a language's items, best first."""
        metric = self.task.primary_metric
        whole = [result for result in results if result.language == language and not result.subset.column]
        return sorted(whole, key=lambda result: metric.sort_key(result.value(metric)))

    def spreads(self, results: Sequence[Result], language: str, column: str) -> list[Spread]:
        """How each run's primary metric varies over a breakdown column, the widest gap first."""
        if self.hides_errors and not self.task.primary_metric.is_correlation:
            return []
        runs: dict[tuple[str | None, str], dict[str, float | None]] = defaultdict(dict)
        for result in results:
            if result.language == language and result.subset.column == column:
                runs[result.team, result.run][result.subset.value] = result.value(self.task.primary_metric)
        found = []
        for (team, run), values in runs.items():
            known = [value for value in values.values() if value is not None]
            difference = self._derived(max(known) - min(known)) if len(known) > 1 else None
            found.append(
                Spread(
                    team=team,
                    run=run,
                    language=language,
                    column=column.lower(),
                    values=values,
                    difference=difference,
                )
            )
        return sorted(found, key=lambda spread: -(spread["difference"] or 0))

    def withheld(self, language: str, column: str) -> list[str]:
        """The values of a breakdown column whose figures are not shown."""
        hidden = (one for one in self.results if one.note == WITHHELD and one.language == language)
        return sorted({one.subset.value for one in hidden if one.subset.column == column})

    def correlation_gap(self, language: str) -> float | None:
        """The runs' mean absolute difference between Spearman and Pearson, if the task has both."""
        gaps = []
        for result in self.overall(self.results, language):
            first, second = (result.estimates.get(name) for name in ("spearman", "pearson"))
            if (
                first
                and second
                and first.value is not None
                and second.value is not None
                and not result.is_unofficial
            ):
                gaps.append(abs(first.value - second.value))
        return self._derived(fmean(gaps)) if gaps else None

    def _derived(self, value: float) -> float | None:
        return value if self.is_exact else rounded(value)


def team_rows(task: Task, ranking: Sequence[Place]) -> list[TeamRow]:
    """The table of teams by languages: track by track, the best mean first."""
    languages = list(dict.fromkeys(place["language"] for place in ranking))
    teams: dict[tuple[str, str], dict[str, float | None]] = defaultdict(lambda: dict.fromkeys(languages))
    for place in ranking:
        teams[place.get("track", ""), place["team"]][place["language"]] = place["value"]
    rows = []
    for (track, team), values in teams.items():
        known = [value for value in values.values() if value is not None]
        rows.append(
            TeamRow(team=team, values=values, mean=fmean(known) if len(known) == len(values) else None)
        )
        if track:
            rows[-1]["track"] = track
    return sorted(rows, key=lambda row: (row.get("track", ""), task.primary_metric.sort_key(row["mean"])))


def run_key(row: Result | Place) -> tuple[str, str, str | None, str]:
    """What a result shares with the place that it earned."""
    if isinstance(row, Result):
        return row.track, row.language, row.team, row.run
    return row.get("track", ""), row["language"], row["team"], row["run"]


def public_board(board: Leaderboard, gold: Gold) -> Leaderboard:
    """The board as anyone may see it. Its order and ranks stay those of the exact figures."""
    task, counted = (
        with_live_metrics(board.task) if board.task.is_open else board.task,
        set(map(run_key, board.ranking)),
    )

    def narrowed(results: Sequence[Result]) -> list[Result]:
        return [
            replace(one, estimates={m.name: one.estimates[m.name] for m in task.metrics}) for one in results
        ]

    results = narrowed(public_results(gold, board.results, lambda result: run_key(result) in counted))
    shown = {run_key(one): one.value(task.primary_metric) for one in results if not one.subset.column}
    ranking: list[Place] = [{**place, "value": shown[run_key(place)]} for place in board.ranking]
    public = {(row.get("track"), row["team"]): row for row in team_rows(task, ranking)}
    teams = [public[row.get("track"), row["team"]] for row in board.teams]
    for row, exact in zip(teams, board.teams, strict=True):
        row["mean"] = None if row["mean"] is None else rounded(exact["mean"])
    return replace(
        board,
        task=task,
        results=results,
        published=narrowed(board.published),
        ranking=ranking,
        teams=teams,
        # Rounded down, so that a p-value just under the threshold is still under it.
        p_values={name: np.floor(p * 10**DECIMALS) / 10**DECIMALS for name, p in board.p_values.items()},
        is_exact=False,
        hides_errors=task.is_open and not all(metric.is_correlation for metric in board.task.metrics),
    )
