"""From a task's name or folder to a Task."""

import json
import math
from datetime import datetime
from pathlib import Path
from typing import Any

from concretext.errors import InputError, MissingError, unknown_name
from concretext.resources import resource
from concretext.schemas import read_settings
from concretext.statistics import METRICS
from concretext.storage import PathLike, bundled, home
from concretext.tables.table import column_key
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.task import DEFAULT_COLUMNS, Rules, Scale, SplitFile, Task

RESULT_KEYS = {"team", "run", "language", "n", "metric", "rank", "cluster", "note", "p", "ci", *METRICS}

TaskLike = PathLike | Task


def load_task(task: TaskLike = DEFAULT_TASK) -> Task:
    if isinstance(task, Task):
        return task
    path = _find_settings(task)
    settings = read_settings(path, json.loads((Path(__file__).parent / "task.schema.json").read_bytes()))
    name = settings.get("name", path.resolve().parent.name)
    loaded = Task(
        folder=path.parent,
        name=name,
        title=settings.get("title", name),
        notice=settings.get("notice", ""),
        languages=tuple(dict.fromkeys(language.lower() for language in settings["languages"])),
        scale=Scale(settings["scale"]["min"], settings["scale"]["max"]),
        primary_metric=settings.get("primary_metric", METRICS[0]).lower(),
        breakdown=_names(settings.get("breakdown", [])),
        columns=_columns(settings.get("columns", {})),
        splits={
            split: {language.lower(): _split_file(path.parent, entry) for language, entry in files.items()}
            for split, files in settings.get("splits", {}).items()
        },
        rules=_rules(path, settings.get("rules", {})),
        published=path.parent / settings["published"] if "published" in settings else None,
    )
    if faults := _contradictions(loaded):
        raise InputError("\n".join(f"{path}: {fault}" for fault in faults))
    return loaded


def parse_moment(value: object) -> datetime | None:
    """A date and time with its time zone, or None if the value is anything less."""
    try:
        moment = datetime.fromisoformat(str(value).strip().upper().replace(" UTC", "Z"))
    except ValueError:
        return None
    return moment if moment.tzinfo else None


def _find_settings(task: PathLike) -> Path:
    given = Path(task)
    known = {path.parent.name: path for path in bundled("gold").glob("*/task.toml")}
    for candidate in (given / "task.toml", known.get(str(task).lower()), given):
        if candidate and candidate.is_file():
            return candidate
    if given.is_dir() or len(given.parts) > 1:
        raise MissingError(f"There is no {given / 'task.toml'}. Make a task with `concretext task init`.")
    raise unknown_name("task", str(task), known)


def _names(value: str | list[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _columns(declared: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    """Each role also answers to its own name, unless the task gives that name to another."""
    names = {role: _names(value) for role, value in declared.items()}
    taken = {column_key(name) for group in names.values() for name in group}
    columns = {}
    for role, default in DEFAULT_COLUMNS.items():
        spare = [name for name in (default, role) if column_key(name) not in taken]
        columns[role] = (*names.get(role, ()), *spare) or (f"item_{role}",)
    return columns


def _split_file(folder: Path, entry: str | dict[str, str]) -> SplitFile:
    if isinstance(entry, str):
        return SplitFile(folder / entry.replace("\\", "/"))
    owner = resource(entry["resource"])
    paths = [home() / place for place in owner.places]
    path = next((path for path in paths if path.name == entry["file"]), home() / entry["file"])
    return SplitFile(path, owner.name)


def _rules(path: Path, rules: dict[str, Any]) -> Rules:
    deadline = parse_moment(rules.get("deadline"))
    if "deadline" in rules and deadline is None:
        raise InputError(f"{path}: rules.deadline needs a time and a zone, as in 2020-10-02T23:59:59+02:00.")
    return Rules(
        max_runs=int(rules["max_runs"]) if "max_runs" in rules else None,
        counts=rules.get("counts", "best"),
        deadline=deadline,
        withdrawn=_names(rules.get("withdrawn", [])),
        baselines=_names(rules.get("baselines", [])),
    )


def _contradictions(task: Task) -> list[str]:
    faults = [
        f"splits.{split}.{language}: add {language!r} to languages."
        for split, files in task.splits.items()
        for language in files
        if language not in task.languages
    ]
    faults += [
        f"breakdown: {name!r} is a word that reports use for something else. Rename the column."
        for name in task.breakdown
        if name.lower() in RESULT_KEYS
    ]
    if not -math.inf < task.scale.low < task.scale.high < math.inf:
        faults.append("scale: min must be less than max, and both finite.")
    if task.primary_metric not in METRICS:
        faults.append(f"primary_metric: choose from {', '.join(METRICS)}.")
    if {*map(column_key, task.columns["score"])} & {*map(column_key, task.columns["rating"])}:
        faults.append("columns: score and rating need different names, or a gold file would pass for a run.")
    return faults
