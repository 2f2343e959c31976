"""A task: its languages, columns, scale, splits and rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from concretext import resources
from concretext.errors import MissingError, UsageError, counted, unknown_name
from concretext.tables.table import Table

if TYPE_CHECKING:
    from concretext.statistics.metrics import Floats, Metric

Number = TypeVar("Number", float, "Floats")

DEFAULT_COLUMNS = {
    "id": "ID",
    "target": "TARGET",
    "pos": "POS",
    "token_index": "INDEX",
    "text": "TEXT",
    "language": "LANG",
    "rating": "MEAN",
    "score": "SCORE",
}
ITEM_ROLES = ("target", "pos", "token_index", "text")
POOLED = "all"
RAW_FOLDER, GOLD_FOLDER = "raw", "gold"
COPIES = Path(GOLD_FOLDER, "released")
"""Holds each pool as it was last released, by which a refresh tells a correction from a hand edit."""


class Scale(NamedTuple):
    """The lowest and the highest rating."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"


def rescale(value: Number, source: tuple[float, float], destination: tuple[float, float]) -> Number:
    """Map a number, or an array of them, linearly from one scale to another.

    Args:
        value: What to map.
        source: The lowest and highest value of its scale.
        destination: The same for the scale to map it to.

    Returns:
        The value on the destination scale.
    """
    if source == destination:
        return value * 1.0  # a copy, with no rounding error
    return destination[0] + (value - source[0]) * (destination[1] - destination[0]) / (source[1] - source[0])


@dataclass(frozen=True)
class Rules:
    """The `[rules]` of task.toml. See docs/leaderboard.md."""

    max_runs: int | None = None
    counts: str = "best"
    resubmit: bool = False
    deadline: datetime | None = None
    withdrawn: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    baselines: tuple[str, ...] = ()
    unscored: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By language, the ids of the items that are left out of every score."""


@dataclass(frozen=True)
class Phase:
    """A period in which teams hand in runs for one split. Its deadline and limit default to the rules'."""

    name: str
    split: str
    start: datetime | None = None
    deadline: datetime | None = None
    max_runs: int | None = None
    skipped: tuple[str, ...] = ()
    """Teams that the rules name, but that handed in nothing in this phase."""


@dataclass(frozen=True)
class SplitFile:
    """One language of a split: a file of the task's folder, or of a resource."""

    path: Path
    resource: str | None = None
    is_prepared: bool = False
    """Whether the file is made from the resource's download, rather than being that download."""

    def fetch(self) -> Path:
        if self.resource and self.is_prepared:
            resources.prepare(self.resource)
        elif self.resource and not resources.fetch(self.resource, only=self.path.name):
            raise MissingError(f"The resource {self.resource} has no {self.path.name}. Correct task.toml.")
        return self.path


@dataclass(frozen=True)
class Task:
    """What a task.toml declares. See docs/tasks.md."""

    folder: Path
    name: str
    title: str
    notice: str
    description: str
    license: str
    public_gold: bool
    tracks: tuple[str, ...]
    languages: tuple[str, ...]
    scale: Scale
    metrics: tuple["Metric", ...]
    primary_metric: "Metric"
    breakdown: tuple[str, ...]
    columns: Mapping[str, tuple[str, ...]]
    """For each role, the names that its column may have; the first is the one to write."""
    splits: Mapping[str, Mapping[str, SplitFile]]
    headerless: tuple[str, ...]
    """The roles, in order, of the columns of a file with no header."""
    rules: Rules
    phases: tuple[Phase, ...]
    published: Path | None
    published_source: str

    @property
    def known_columns(self) -> list[str]:
        return [name for names in self.columns.values() for name in names] + list(self.breakdown)

    @property
    def metrics_by_priority(self) -> list["Metric"]:
        """The primary metric, then the others."""
        return sorted(self.metrics, key=lambda metric: metric is not self.primary_metric)

    @property
    def default_split(self) -> str:
        """`test`, or in the kit of an earlier phase, which has no test split, that phase's."""
        declared = [name.lower() for name in self.splits]
        in_use = [phase.split for phase in self.phases if phase.split in declared]
        return in_use[-1] if in_use and "test" not in declared else "test"

    def phase(self, name: str | None, split: str = "test") -> Phase | None:
        """The phase with this name or, without a name, the one that uses `split`; None if none does."""
        if name is not None:
            for phase in self.phases:
                if phase.name.casefold() == name.casefold():
                    return phase
            raise unknown_name(f"{self.name} phase", name, [phase.name for phase in self.phases])
        found = [phase for phase in self.phases if phase.split.casefold() == split.casefold()]
        if len(found) > 1:
            names = " or ".join(phase.name for phase in found)
            raise UsageError(f"Several phases use the {split} split. Choose one with --phase: {names}.")
        return found[0] if found else None

    def period(self, phase: Phase | None) -> Phase:
        """The dates and the run limit that apply: the phase's or, in a task without one, the rules'."""
        return phase or Phase("Evaluation", "test", None, self.rules.deadline, self.rules.max_runs)

    @property
    def is_open(self) -> bool:
        """Whether runs can still come in, so that nothing may reveal a rating."""
        deadlines = [period.deadline for period in self.phases or [self.period(None)]]
        return not self.public_gold and not all(end and end < datetime.now(UTC) for end in deadlines)

    def counting_rule(self, phase: Phase | None) -> str:
        """Which of a team's runs ranks it, in words for kits and leaderboards."""
        limit, each = self.period(phase).max_runs, "language and track" if self.tracks else "language"
        if self.rules.resubmit:
            most = f" It may hold {counted(limit, 'run')}." if limit else ""
            choice = f" Its {self.rules.counts} run counts." if limit != 1 else ""
            return f"In each {each}, a team's latest valid upload replaces its earlier ones.{most}{choice}"
        if limit == 1:
            return f"In each {each}, only a team's first valid run counts."
        among = f", among its first {limit} valid runs" if limit else ""
        return f"In each {each}, a team's {self.rules.counts} run counts{among}."

    def track(self, name: str) -> str:
        """A track's name as task.toml spells it. A task with one track, or none, needs no name."""
        if not name.strip() and len(self.tracks) < 2:
            return "".join(self.tracks)
        for track in self.tracks:
            if track.casefold() == name.strip().casefold():
                return track
        raise unknown_name(f"{self.name} track", name, self.tracks)

    def column_name(self, role: str) -> str:
        return self.columns[role][0]

    def column(self, table: Table, role: str) -> list[str] | None:
        return table.column(*self.columns[role])

    def split(self, name: str) -> Mapping[str, SplitFile]:
        for known, files in self.splits.items():
            if known.casefold() == name.casefold():
                return files
        raise unknown_name(f"{self.name} split", name, self.splits)

    def split_files(self) -> list[Path]:
        return [file.path for files in self.splits.values() for file in files.values()]
