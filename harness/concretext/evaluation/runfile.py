"""A run, the files that it comes from, and what can be wrong with them."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from concretext.errors import InputError, MissingError
from concretext.evaluation.manifest import Manifest
from concretext.reports.section import printable
from concretext.statistics.metrics import Floats
from concretext.tables.table import Table
from concretext.tables.writing import Rows, format_rows
from concretext.tasks.items import Items
from concretext.tasks.languages import language_code, split_name
from concretext.tasks.task import Task

MAX_LISTED = 25


@dataclass(frozen=True)
class Fault:
    """Something wrong with a run file. It never quotes a gold sentence or rating, so it can be published."""

    file: str
    cause: str
    remedy: str = ""
    line: int | None = None

    @classmethod
    def of_error(cls, file: str, error: Exception) -> "Fault":
        return cls(file, str(error).removeprefix(file).lstrip(":, "))

    @property
    def explanation(self) -> str:
        place = f"line {self.line}: " if self.line else ""
        return printable(f"{place}{self.cause} {self.remedy}".strip())

    def __str__(self) -> str:
        return (
            printable(self.file) + (", " if self.explanation.startswith("line ") else ": ") + self.explanation
        )


class InvalidRunError(InputError):
    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = list(faults)


def row_faults(table: Table, rows: Sequence[int], cause: Callable[[int], str], remedy: str) -> list[Fault]:
    """A fault for each row, or one for them all when they are many."""
    if len(rows) <= MAX_LISTED:
        return [Fault(table.name, f"{cause(row)}.", remedy, table.lines[row]) for row in rows]
    others = spans([str(table.lines[row]) for row in rows[1:]])
    summary = f"{cause(rows[0])}, and {len(rows) - 1:,} more rows have this fault (lines {others})."
    return [Fault(table.name, summary, remedy, table.lines[rows[0]])]


def spans(labels: Sequence[str]) -> str:
    """`1-3, 7` for 1, 2, 3 and 7, cut short when long."""
    stretches: list[list[str]] = []
    for label in labels:
        last = stretches[-1][-1] if stretches else ""
        if re.fullmatch(r"\d{1,18}", last) and label == str(int(last) + 1):
            stretches[-1].append(label)
        elif len(stretches) < MAX_LISTED:
            stretches.append([label])
        else:
            stretches.append(["..."])
            break
    return ", ".join(f"{part[0]}-{part[-1]}" if len(part) > 2 else ", ".join(part) for part in stretches)


@dataclass
class CheckedFile:
    """One language of one file. It has `scores`, in the gold's order, only if it is valid."""

    file: str
    language: str | None = None
    scores: Floats | None = None
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)
    missing_gold: MissingError | None = None
    manifest: Manifest = field(default_factory=Manifest)


@dataclass(eq=False)
class Run:
    """One system's scores, in one language or several."""

    name: str
    team: str | None = None
    scores: dict[str, Floats] = field(default_factory=dict)
    """By language, in the gold's order. An unscored item may have NaN."""
    files: dict[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.team}/{self.name}" if self.team else self.name


def gather_runs(task: Task, files: Sequence[CheckedFile], team: str | None = None) -> list[Run]:
    """Valid files whose paths differ only by language, in their names or their folders, are one run."""
    groups: dict[tuple[PurePath, str], list[Run]] = {}
    for part in files:
        if part.language and part.scores is not None:
            alike = groups.setdefault(_without_language(task, part.file), [])
            run = next((run for run in alike if part.language not in run.scores), None)
            if run is None:
                alike.append(run := Run("", team))
            run.scores[part.language], run.files[part.language] = part.scores, part.file
    runs = [run for alike in groups.values() for run in alike]
    name_runs(task, runs)
    return runs


def _without_language(task: Task, file: str) -> tuple[PurePath, str]:
    folder = PurePath(file).parent
    return folder.parent if language_code(task, folder.name) else folder, split_name(task, file)[0]


def name_runs(task: Task, runs: Sequence[Run]) -> None:
    """Give the runs the shortest names that tell them apart."""
    options = []
    for number, run in enumerate(runs, 1):
        file = next(iter(run.files.values()))
        folder, stem = _without_language(task, file)
        # A file's own name may end in its language, which would misname the run's other languages.
        spelled = [PurePath(file).name, file] if len(run.files) == 1 else []
        whole = (folder / stem).as_posix()
        options.append([stem, f"{folder.name}/{stem}".lstrip("/"), *spelled, whole, f"{whole} ({number})"])
    while clashing := {name for name, count in Counter(names[0] for names in options).items() if count > 1}:
        for names in options:
            if names[0] in clashing and len(names) > 1:
                del names[0]
    for run, names in zip(runs, options, strict=True):
        run.name = names[0]


def format_run(task: Task, roles: Sequence[str], rows: Rows, suffix: str = "") -> Iterator[str]:
    """A run file, piece by piece: TSV, or CSV or JSON Lines if `suffix` is .csv or .jsonl."""
    format = {".csv": "csv", ".jsonl": "jsonl"}.get(suffix.lower(), "tsv")
    return format_rows(list(map(task.column_name, roles)), rows, format)


def run_text(items: Items, scores: Iterable[float]) -> str:
    """A TSV file of ids and scores. An unscored item with no score gets no row."""
    pairs = zip(items.cells("id") or items.ids, map(float, scores), strict=True)
    return "".join(
        format_run(items.task, ("id", "score"), (pair for pair in pairs if not math.isnan(pair[1])))
    )
