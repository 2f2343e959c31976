"""From a task's name or folder to a Task."""

import json
import math
from datetime import datetime
from pathlib import Path
from typing import Any

from concretext.errors import InputError, MissingError, unknown_name
from concretext.resources import part_path, resource
from concretext.schemas import read_settings
from concretext.statistics.metrics import DEFAULT_METRICS, METRICS, Metric
from concretext.storage import PathLike, bundled, home
from concretext.tables.cells import id_key
from concretext.tables.table import column_key
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.task import DEFAULT_COLUMNS, Phase, Rules, Scale, SplitFile, Task

RESULT_KEYS = {"team", "run", "language", "n", "metric", "rank", "cluster", "note", "p", "ci"}

TaskLike = PathLike | Task


def load_task(task: TaskLike = DEFAULT_TASK) -> Task:
    """Read a task's settings.

    Args:
        task: The name of a bundled task, or a folder that holds task.toml.

    Returns:
        The task.

    Raises:
        ConcretextError: If there is no such task, or its task.toml has faults.
    """
    if isinstance(task, Task):
        return task
    path = _find_settings(task)
    settings = read_settings(path, json.loads((Path(__file__).parent / "task.schema.json").read_bytes()))
    name = settings.get("name", path.resolve().parent.name)
    languages = tuple(dict.fromkeys(language.lower() for language in settings["languages"]))
    metrics, primary_metric = _metrics(path, settings)
    rules = _rules(path, settings.get("rules", {}), languages)
    loaded = Task(
        folder=path.parent,
        name=name,
        title=settings.get("title", name),
        notice=settings.get("notice", ""),
        description=settings.get("description", ""),
        license=settings.get("license", ""),
        public_gold=settings.get("public_gold", False),
        tracks=tuple(track.strip() for track in _names(settings.get("tracks", []))),
        languages=languages,
        scale=Scale(settings["scale"]["min"], settings["scale"]["max"]),
        metrics=metrics,
        primary_metric=primary_metric,
        breakdown=_names(settings.get("breakdown", [])),
        columns=_columns(settings.get("columns", {})),
        splits={
            split: {language.lower(): _split_file(path.parent, entry) for language, entry in files.items()}
            for split, files in settings.get("splits", {}).items()
        },
        headerless=tuple(settings.get("headerless", ())),
        rules=rules,
        phases=tuple(_phase(path, entry, rules) for entry in settings.get("phases", [])),
        published=path.parent / settings["published"] if "published" in settings else None,
        published_source=settings.get("published_source", ""),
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
    """Each role's column names: those declared, then its default and the role itself, if still free."""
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
    if "part" in entry:
        return SplitFile(part_path(owner.name, entry["part"]), owner.name, is_prepared=True)
    paths = [home() / place for place in owner.places]
    path = next((path for path in paths if path.name == entry["file"]), home() / entry["file"])
    return SplitFile(path, owner.name)


def _metrics(path: Path, settings: dict[str, Any]) -> tuple[tuple[Metric, ...], Metric]:
    """The metrics to report, and the one that ranks."""
    listed = [name.lower() for name in _names(settings.get("metrics", []))]
    names = listed or [metric.name for metric in DEFAULT_METRICS]
    primary = settings.get("primary_metric", names[0]).lower()
    for name in {*names, primary} - METRICS.keys():
        raise InputError(f"{path}: there is no metric {name!r}. Choose from: {', '.join(METRICS)}.")
    if listed and primary not in listed:
        raise InputError(f"{path}: primary_metric is {primary}, which is not in metrics. Add it there.")
    return tuple(METRICS[name] for name in dict.fromkeys([*names, primary])), METRICS[primary]


def _rules(path: Path, rules: dict[str, Any], languages: tuple[str, ...]) -> Rules:
    unscored = rules.get("unscored", {})
    if isinstance(unscored, list):
        unscored = dict.fromkeys(languages, unscored)
    return Rules(
        max_runs=int(rules["max_runs"]) if "max_runs" in rules else None,
        counts=rules.get("counts", "best"),
        resubmit=rules.get("resubmit", False),
        deadline=_moment(path, "rules", rules, "deadline"),
        withdrawn=_names(rules.get("withdrawn", [])),
        removed=_names(rules.get("removed", [])),
        baselines=_names(rules.get("baselines", [])),
        unscored={
            code.lower(): tuple(id_key(str(key)) for key in ids) for code, ids in unscored.items() if ids
        },
    )


def _phase(path: Path, entry: dict[str, Any], rules: Rules) -> Phase:
    return Phase(
        name=entry["name"].strip(),
        split=entry["split"].lower(),
        start=_moment(path, "phases", entry, "start"),
        deadline=_moment(path, "phases", entry, "deadline") or rules.deadline,
        max_runs=int(entry["max_runs"]) if "max_runs" in entry else rules.max_runs,
        skipped=_names(entry.get("skipped", [])),
    )


def _moment(path: Path, table: str, values: dict[str, Any], key: str) -> datetime | None:
    moment = parse_moment(values.get(key))
    if key in values and moment is None:
        raise InputError(f"{path}: {table}.{key} needs a time and a zone, as in 2020-10-02T23:59:59+02:00.")
    return moment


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
        if name.lower() in RESULT_KEYS | {metric.name for metric in task.metrics}
    ]
    if not -math.inf < task.scale.low < task.scale.high < math.inf:
        faults.append("scale: min must be less than max, and both finite.")
    faults += [
        f"rules.unscored.{language}: add {language!r} to languages."
        for language in task.rules.unscored
        if language not in task.languages
    ]
    faults += [
        f"phases: {phase.name} must start before its deadline."
        for phase in task.phases
        if phase.start and phase.deadline and phase.start >= phase.deadline
    ]
    if len({phase.name.casefold() for phase in task.phases}) < len(task.phases):
        faults.append("phases: two have the same name. Rename one.")
    if len({track.casefold() for track in task.tracks}) < len(task.tracks):
        faults.append("tracks: two have the same name. Rename one.")
    if task.headerless and "score" not in task.headerless:
        faults.append('headerless: add "score", at the place of the column with the predictions.')
    if {*map(column_key, task.columns["score"])} & {*map(column_key, task.columns["rating"])}:
        faults.append("columns: score and rating need different names, or a gold file would pass for a run.")
    return faults
