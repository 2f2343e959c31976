"""The task's rules: which valid runs may be ranked, and under which names."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import TypedDict

from concretext.board.submissions import Submission
from concretext.board.times import Arrival, Times
from concretext.errors import MissingError, UsageError
from concretext.evaluation.runfile import Run, gather_runs
from concretext.progress import log
from concretext.tables.cells import name_key, natural_key
from concretext.tasks.gold import Gold
from concretext.tasks.task import Phase, Task

NEAR_NAME = 0.7  # how alike two names must be, from 0 to 1, for one to look like a misspelling
NO_ARRIVAL = Arrival(datetime.max.replace(tzinfo=UTC))


class Unranked(TypedDict):
    """A file that takes no place in the ranking."""

    file: str
    reason: str


@dataclass
class EligibleRuns:
    """The runs to score, and the files that are left out. A file is named by its language and its path."""

    baselines: set[str]
    runs: list[Run] = field(default_factory=list)
    excluded: list[Unranked] = field(default_factory=list)
    latest: set[tuple[str | None, str]] = field(default_factory=set)
    """Each team's last file in each language."""
    unofficial: set[tuple[str | None, str]] = field(default_factory=set)
    """Late and excess files that are scored, but not ranked."""


@dataclass(frozen=True)
class Referee:
    """Applies the rules of a task, or of one of its phases."""

    task: Task
    phase: Phase | None
    times: Times | None
    shows_unofficial: bool = False

    def __post_init__(self) -> None:
        if self.times is None and self._needs_times:
            rule = "counts each team's last run" if self.task.rules.counts == "last" else "has a deadline"
            raise UsageError(
                f"The task {rule}. Pass --times FILE: a table with the columns FILE and TIME, "
                "or Codabench's CSV of submissions."
            )

    def decide(self, submissions: Sequence[Submission]) -> EligibleRuns:
        rules = self.task.rules
        teams: dict[str, list[Submission]] = defaultdict(list)
        for submission in submissions:
            teams[submission.team].append(submission)
        withdrawn = _named(teams, rules.withdrawn)
        eligible = EligibleRuns(baselines=set(_named(teams, rules.baselines)))
        for team, own in teams.items():
            counted, overruled = (own, []) if team in eligible.baselines else self._admit(own)
            alias = team
            if team in withdrawn:
                alias = "withdrawn" if len(withdrawn) == 1 else f"withdrawn {withdrawn.index(team) + 1}"
                _anonymise(self.task, own, alias)
            scored = [one for one in own if not one.exclusion] + (overruled if self.shows_unofficial else [])
            eligible.runs += gather_runs(self.task, [one.checked for one in scored], alias)
            eligible.excluded += [
                Unranked(file=one.checked.file, reason=one.exclusion) for one in own if one.exclusion
            ]
            eligible.latest |= {one.checked.language: one.checked.file for one in counted}.items()
            eligible.unofficial |= {(one.checked.language, one.checked.file) for one in overruled}
        return eligible

    @property
    def _needs_times(self) -> bool:
        return self.task.period(self.phase).deadline is not None or self.task.rules.counts == "last"

    def _admit(self, submissions: list[Submission]) -> tuple[list[Submission], list[Submission]]:
        """A team's files that count, in order of arrival, and its valid ones that are late or in excess."""
        period = self.task.period(self.phase)
        timed = [
            ((self.times and self.times.of(one.checked.file, one.team)) or NO_ARRIVAL, one)
            for one in submissions
        ]
        counted: list[Submission] = []
        overruled: list[Submission] = []
        for arrival, one in sorted(
            timed, key=lambda entry: (entry[0].time, natural_key(entry[1].checked.file))
        ):
            one.exclusion = self._other_phase(arrival) or one.exclusion
            if one.exclusion:
                continue
            if arrival is NO_ARRIVAL and self._needs_times:
                one.exclusion = "the times file has no time for it."
                continue
            if period.deadline and arrival.time > period.deadline:
                came, due = arrival.time.isoformat(), period.deadline.isoformat()
                one.exclusion = f"late: it came at {came}, after the deadline of {due}."
            elif sum(other.checked.language == one.checked.language for other in counted) == period.max_runs:
                order = "time" if self.times else "name"
                one.exclusion = f"over the limit of {period.max_runs} runs a language, taken by {order}."
            (overruled if one.exclusion else counted).append(one)
        return counted, overruled

    def _other_phase(self, arrival: Arrival) -> str | None:
        phase = self.phase
        if phase and arrival.phase and name_key(arrival.phase) != name_key(phase.name):
            return f"handed in for the phase {arrival.phase!r}, not for {phase.name!r}."
        if phase and phase.start and arrival.time < phase.start:
            return f"early: it came at {arrival.time.isoformat()}, before the phase began."
        return None


def check_team_names(task: Task, teams: Collection[str]) -> None:
    """A misspelt name would publish a team that it was meant to hide, or rank a baseline."""
    rules = task.rules
    listed = {"withdrawn": rules.withdrawn, "removed": rules.removed, "baselines": rules.baselines}
    known = _named(teams, [name for names in listed.values() for name in names])
    others = [name_key(team) for team in teams if team not in known]
    for rule, names in listed.items():
        for name in (name for name in names if not _named(teams, [name])):
            message = f"No submission is from {name}."
            remedy = f"Correct rules.{rule} in task.toml."
            if rule == "baselines":  # a board need not have any
                for team in get_close_matches(name_key(name), others, n=1, cutoff=NEAR_NAME):
                    log.warning("%s If %s is meant, it is being ranked. %s", message, team, remedy)
            elif len(task.phases) < 2 or get_close_matches(name_key(name), others, cutoff=NEAR_NAME):
                raise UsageError(f"{message} {remedy}")
            else:
                log.warning("%s It is in rules.%s: check that it only skipped this phase.", message, rule)


def is_removed(task: Task, team: str) -> bool:
    return bool(_named([team], task.rules.removed))


def check_unscored_ids(gold: Gold) -> None:
    """A misspelt id would leave its item in every score."""
    listed = {key for ids in gold.task.rules.unscored.values() for key in ids}
    try:
        parts = [gold[code] for code in gold.languages if code in gold.task.rules.unscored]
    except MissingError:
        return  # the id may belong to the gold that is not here
    if unknown := listed.difference(*(items.ids for items in parts)):
        unknown = unknown.difference(*(items.ids for _, items in gold.local_splits))
    if unknown:
        raise UsageError(
            f"No item has the id {', '.join(sorted(unknown))}. Correct rules.unscored in task.toml."
        )


def _named(teams: Collection[str], names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(team for name in names for team in teams if name_key(team) == name_key(name)))


def _anonymise(task: Task, submissions: list[Submission], alias: str) -> None:
    """Replace the team's file names and the text of its faults, since both could identify it."""
    runs = gather_runs(task, [one.checked for one in submissions])
    numbers = {pair: number for number, run in enumerate(runs, 1) for pair in run.files.items()}
    for spare, one in enumerate(submissions, len(runs) + 1):
        language = one.checked.language or ""
        number = numbers.get((language, one.checked.file), spare)
        if one.checked.faults:
            one.exclusion = "not a valid run."
        one.checked = replace(one.checked, file=f"{alias}/run{number}_{language.upper()}".removesuffix("_"))
