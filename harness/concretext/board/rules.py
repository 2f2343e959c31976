"""The task's rules: which valid runs may be ranked, and under which names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import PurePath
from typing import TypedDict

from concretext.board.submissions import Submission
from concretext.board.times import Arrival, Times
from concretext.errors import MissingError, UsageError
from concretext.evaluation.manifest import Manifest
from concretext.evaluation.runfile import Run, gather_runs
from concretext.progress import log
from concretext.tables.cells import name_key, natural_key, text_key
from concretext.tasks.gold import Gold
from concretext.tasks.task import Phase, Task

NEAR_NAME = 0.7  # how alike two names must be, from 0 to 1, for one to look like a misspelling
NEVER = datetime.max.replace(tzinfo=UTC)

FileKey = tuple[str | None, str]
"""A file's language and path."""


class Unranked(TypedDict):
    """A file that takes no place in the ranking."""

    file: str
    reason: str


@dataclass
class EligibleRuns:
    """The runs to score, and the files that are left out."""

    baselines: set[str]
    runs: dict[str, list[Run]]
    """By track. A task with no tracks has one, whose name is empty."""
    excluded: list[Unranked] = field(default_factory=list)
    latest: set[FileKey] = field(default_factory=set)
    """Each team's last file in each language and track."""
    unofficial: set[FileKey] = field(default_factory=set)
    """Late, replaced and excess files that are scored, but not ranked."""
    descriptions: dict[str, str] = field(default_factory=dict)
    """By file, what its team said of it."""
    entered: set[tuple[str, str | None]] = field(default_factory=set)
    """Each team, with each language in which it handed in a file, valid or not."""

    @property
    def all_runs(self) -> list[Run]:
        return [run for runs in self.runs.values() for run in runs]


@dataclass(frozen=True)
class Referee:
    """Applies the rules of a task, or of one of its phases."""

    task: Task
    phase: Phase | None
    times: Times | None
    shows_unofficial: bool = False

    def __post_init__(self) -> None:
        if self.times is None and self._needs_times:
            raise UsageError(
                "The task's deadline or rules depend on when each run came in. Pass --times FILE: a table "
                "with the columns FILE and TIME, or Codabench's CSV of submissions."
            )

    def decide(self, submissions: Sequence[Submission]) -> EligibleRuns:
        rules = self.task.rules
        teams: dict[str, list[Submission]] = defaultdict(list)
        for submission in submissions:
            teams[submission.team].append(submission)
        self._check_team_names(teams)
        withdrawn = _named(teams, rules.withdrawn)
        tracks: dict[str, list[Run]] = {track: [] for track in self.task.tracks or [""]}
        eligible = EligibleRuns(set(_named(teams, rules.baselines)), tracks)
        for team in [team for team in teams if not _named([team], rules.removed)]:
            own, alias, is_baseline = teams[team], team, team in eligible.baselines
            counted, overruled = (own, []) if is_baseline else self._admit(own)
            if team in withdrawn:
                alias = "withdrawn" if len(withdrawn) == 1 else f"withdrawn {withdrawn.index(team) + 1}"
                _anonymise(self.task, own, alias)
            scored = [one for one in own if not one.exclusion] + (overruled if self.shows_unofficial else [])
            for track, runs in tracks.items():
                files = [one.checked for one in scored if is_baseline or one.track == track]
                runs += gather_runs(self.task, files, alias)
            eligible.excluded += [
                Unranked(file=one.checked.file, reason=one.exclusion) for one in own if one.exclusion
            ]
            last = {(one.checked.language, one.track): one for one in counted}
            eligible.latest |= {(one.checked.language, one.checked.file) for one in last.values()}
            eligible.unofficial |= {(one.checked.language, one.checked.file) for one in overruled}
            eligible.descriptions |= {one.checked.file: one.checked.manifest.description for one in own}
            eligible.entered |= {
                (alias, one.checked.language) for one in own if one.arrival.is_for(self.phase)
            }
        return eligible

    @property
    def _needs_times(self) -> bool:
        rules = self.task.rules
        return self.task.period(self.phase).deadline is not None or rules.counts == "last" or rules.resubmit

    def _admit(self, submissions: list[Submission]) -> tuple[list[Submission], list[Submission]]:
        """A team's files that count, in order of arrival, and its valid ones that a rule overrules."""
        period = self.task.period(self.phase)
        contests: dict[tuple[str | None, str], list[Submission]] = defaultdict(list)
        for one in sorted(submissions, key=lambda one: (_time(one), natural_key(one.checked.file))):
            one.exclusion = self._not_handed_in(one.arrival) or one.exclusion or self._enter_track(one)
            if not one.exclusion and one.arrival.time is None and self._needs_times:
                one.exclusion = "it is not known when it came."
            rivals = contests[one.checked.language, one.track]
            if any(_is_copy(one, other) for other in rivals):
                one.exclusion = "a second copy of one of the team's files."
            if not one.exclusion:
                rivals.append(one)
        for valid in contests.values():
            self._overrule(valid, period)
        entered = [one for valid in contests.values() for one in valid]
        return [one for one in entered if not one.exclusion], [one for one in entered if one.exclusion]

    def _overrule(self, valid: list[Submission], period: Phase) -> None:
        """Exclude those of a team's runs in one language and track that are late, replaced or in excess."""
        in_time = [one for one in valid if not period.deadline or _time(one) <= period.deadline]
        for one in valid[len(in_time) :]:
            came, due = _time(one).isoformat(), (period.deadline or NEVER).isoformat()
            one.exclusion = f"late: it came at {came}, after the deadline of {due}."
        replaced = [one for one in in_time if self.task.rules.resubmit and _time(one) < _time(in_time[-1])]
        for one in replaced:
            one.exclusion = "replaced by the team's later upload."
        for one in in_time[len(replaced) :][period.max_runs or len(in_time) :]:
            order = "time" if one.arrival.time else "name"
            one.exclusion = f"over the limit of {period.max_runs} runs a language, taken by {order}."

    def _not_handed_in(self, arrival: Arrival) -> str | None:
        phase = self.phase
        if phase and not arrival.is_for(phase):
            return f"handed in for the phase {arrival.phase!r}, not for {phase.name!r}."
        if phase and phase.start and arrival.time and arrival.time < phase.start:
            return f"early: it came at {arrival.time.isoformat()}, before the phase began."
        return f"Codabench did not accept it: its status is {arrival.failure}." if arrival.failure else None

    def _enter_track(self, one: Submission) -> str | None:
        """Set the file's track, or say why it has none. The organizer's word beats the team's."""
        try:
            one.track = (
                self.task.track(one.arrival.track or one.checked.manifest.track) if self.task.tracks else ""
            )
        except UsageError:
            return f"it is for none of the tracks: {', '.join(self.task.tracks)}."
        return None

    def _check_team_names(self, teams: Collection[str]) -> None:
        """A misspelt name would publish a team that it was meant to hide, or rank a baseline."""
        rules = self.task.rules
        elsewhere = [*self.task.period(self.phase).skipped]
        elsewhere += self.times.teams_of_other_phases(self.phase) if self.times else []
        for rule, names in {"withdrawn": rules.withdrawn, "removed": rules.removed}.items():
            for name in (name for name in names if not _named([*teams, *elsewhere], [name])):
                skipping = f' If it skipped this phase, give the phase skipped = ["{name}"].'
                raise UsageError(
                    f"No submission is from {name}. Correct rules.{rule} in task.toml."
                    + (skipping if len(self.task.phases) > 1 else "")
                )
        ranked = [name_key(team) for team in teams if not _named([team], rules.baselines)]
        for name in (name for name in rules.baselines if not _named(teams, [name])):  # a board needs none
            for team in get_close_matches(name_key(name), ranked, n=1, cutoff=NEAR_NAME):
                remedy = "Correct rules.baselines in task.toml."
                log.warning("No submission is from %s. If %s is meant, it is ranked. %s", name, team, remedy)
        for pair in near_namesakes(teams):
            log.warning("If %s and %s are one team, say so in a TEAM column of the times file.", *pair)


def near_namesakes(teams: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Teams that may be one, such as `juliet` and the second download `juliet (1)`."""
    first_with: dict[str, str] = {}
    for team in sorted(teams, key=len):
        letters = text_key(re.sub(r"\(\d+\)", "", team))
        stem = re.sub(r"(v?\d+|copy|final|new)$", "", letters)
        if other := first_with.get(letters) or first_with.get(stem):
            yield other, team
        first_with.setdefault(letters, team)


def _time(one: Submission) -> datetime:
    return one.arrival.time or NEVER


def _is_copy(one: Submission, other: Submission) -> bool:
    """Whether they are one file twice, as in an archive and in the folder that it was unpacked to."""
    ours, theirs = one.checked, other.checked
    if one.exclusion or ours.scores is None or theirs.scores is None or _time(one) != _time(other):
        return False
    is_namesake = PurePath(ours.file).name == PurePath(theirs.file).name
    is_unpacked = (".zip/" in ours.file.lower()) != (".zip/" in theirs.file.lower())
    return is_namesake and is_unpacked and ours.scores.tobytes() == theirs.scores.tobytes()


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
    """Replace the team's file names, description and the text of its faults, since each could identify it."""
    runs = gather_runs(task, [one.checked for one in submissions])
    numbers = {pair: number for number, run in enumerate(runs, 1) for pair in run.files.items()}
    for spare, one in enumerate(submissions, len(runs) + 1):
        language = one.checked.language or ""
        number = numbers.get((language, one.checked.file), spare)
        if one.checked.faults:
            one.exclusion = "not a valid run."
        name = f"{alias}/run{number}_{language.upper()}".removesuffix("_")
        one.checked = replace(one.checked, file=name, manifest=Manifest())
