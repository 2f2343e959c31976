"""Finding plug-ins and reading their system.toml. None of their code is imported."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from concretext import plugins as bundled_plugins
from concretext.errors import ConcretextError, InputError, MissingError, UsageError, unknown_name
from concretext.extras import MODULES_OF_EXTRA, install_command, missing_extras
from concretext.reports import Report, Section
from concretext.reports.report import Record
from concretext.resources import catalogue
from concretext.schemas import read_settings
from concretext.storage import PathLike
from concretext.tasks.task import Scale

SETTINGS_FILE = "system.toml"
SCHEMA = json.loads(Path(__file__).with_name("system.schema.json").read_bytes())
DEFAULT_SCALE = Scale(1, 7)
ANY_LANGUAGE, TASK_SCALE = "any", "task"
BATCH_ITEMS = 4096

ENTRY_POINT_GROUP = "concretext.plugins"
USUAL_FOLDER = Path("systems")

PluginFolders = PathLike | Sequence[PathLike] | None


@dataclass(frozen=True)
class Declaration:
    """A `[[system]]` table of system.toml: what is known of a system without importing it."""

    folder: Path
    name: str
    class_name: str
    summary: str
    languages: Sequence[str]
    """Empty for a system that rates any language."""
    scale: Scale
    takes_task_scale: bool = False
    """If true, `scale` is only a default: the system scores on the scale of the task that it is run on."""
    citation: str = ""
    extras: Sequence[str] = ()
    resources: Sequence[str] = ()
    training_data: str = ""
    must_fit: bool = False
    keep_scale: bool = False
    default_for_rate: bool = False
    batch_size: int = BATCH_ITEMS
    probe: bool = True
    """Whether a few items may be scored on saving and loading, to see that the scores have not changed."""
    runtime_parameters: Sequence[str] = ()
    """Parameters that never change a score, such as a time limit."""
    command_parameters: Sequence[str] = ()
    """Parameters that hold a line for the shell, any word of which may name a file."""
    untrusted_parameters: Sequence[str] = ()
    """Parameters that a saved system never supplies, besides those of `saved.UNTRUSTED_PARAMETERS`."""
    remote: bool = False
    """Whether its model is on a server, where it may change unseen."""
    tolerance: float | None = None
    """How far a score may move between processors, in points of `scale`."""
    engine: str = ""
    """`module:class` in the folder, through which `rate` scores text without importing the predictor."""
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def rates(self, language: str) -> bool:
        return not self.languages or language in self.languages

    def require_languages(self, languages: Iterable[str]) -> None:
        if foreign := sorted({code for code in languages if not self.rates(code)}):
            raise UsageError(
                f"{self.name} rates {' and '.join(self.languages)}, not {' or '.join(foreign)}. "
                "`concretext systems` lists each system's languages."
            )

    def scale_within(self, task_scale: Scale) -> Scale:
        """The scale of its runs. That is the task's, unless it has `keep_scale` and its own fits inside."""
        fits = task_scale.low <= self.scale.low and self.scale.high <= task_scale.high
        return self.scale if self.keep_scale and fits else task_scale


@dataclass(frozen=True)
class Experiment:
    """A study that `reproduce` can run. `function` is `module:function` in the folder."""

    folder: Path
    name: str
    summary: str
    function: str
    extras: Sequence[str] = ()


Declared = TypeVar("Declared", Declaration, Experiment)


def read_plugin(folder: Path) -> tuple[list[Declaration], list[Experiment]]:
    settings = read_settings(folder / SETTINGS_FILE, SCHEMA)
    for entry in (*settings.get("system", []), *settings.get("experiment", [])):
        for kind, known in (("resource", catalogue().keys()), ("extra", MODULES_OF_EXTRA.keys())):
            for name in entry.get(f"{kind}s", []) - known:
                raise InputError(f"{folder / SETTINGS_FILE}: {unknown_name(kind, name, known)}")
    systems = [_declaration(folder, entry) for entry in settings.get("system", [])]
    experiments = [
        Experiment(folder, **entry | {"name": entry["name"].lower()})
        for entry in settings.get("experiment", [])
    ]
    if not systems and not experiments:
        raise InputError(f"{folder / SETTINGS_FILE} declares nothing. Add a [[system]] table.")
    return systems, experiments


def _declaration(folder: Path, entry: dict[str, Any]) -> Declaration:
    where = f"{folder / SETTINGS_FILE}: {entry['name']}"
    scale = entry.pop("scale", DEFAULT_SCALE)
    low, high = DEFAULT_SCALE if scale == TASK_SCALE else scale
    if not -math.inf < low < high < math.inf:
        raise InputError(f"{where}: scale needs a lower number, then a higher one, as in [1, 7].")
    class_name = entry.pop("class")
    languages = [] if entry["languages"] == ANY_LANGUAGE else entry["languages"]
    entry |= {
        "name": entry["name"].lower(),
        "languages": [language.lower() for language in languages],
        "scale": Scale(low, high),
        "takes_task_scale": scale == TASK_SCALE,
    }
    return Declaration(folder, class_name=class_name, **entry)


class Registry:
    """Every system and experiment that can be found. `problems` says why a plug-in could not be read."""

    def __init__(self, plugins: PluginFolders = None) -> None:
        self.systems: dict[str, Declaration] = {}
        self.experiments: dict[str, Experiment] = {}
        self.problems: list[str] = []
        self._contested: dict[str, str] = {}
        chosen = [plugins] if isinstance(plugins, str | os.PathLike) else plugins or []
        roots = [*map(Path, bundled_plugins.__path__), *self._installed(), *map(_user_root, chosen)]
        for folder in dict.fromkeys(folder.resolve() for root in roots for folder in plugin_folders(root)):
            try:
                systems, experiments = read_plugin(folder)
            except (ConcretextError, OSError) as error:
                self.problems += str(error).splitlines()
            else:
                self._add(systems, self.systems)
                self._add(experiments, self.experiments)

    def system(self, name: str) -> Declaration:
        return self._find("system", name, self.systems)

    def experiment(self, name: str, other_choices: Sequence[str] = ()) -> Experiment:
        return self._find("experiment", name, self.experiments, other_choices)

    def _add(self, found: Sequence[Declared], known: dict[str, Declared]) -> None:
        for declared in found:
            first = known.setdefault(declared.name, declared)
            if first is not declared:
                self._contested[declared.name] = (
                    f"{declared.folder / SETTINGS_FILE}: the name {declared.name!r} is already taken in "
                    f"{first.folder}. Choose another."
                )
                self.problems.append(self._contested[declared.name])

    def _find(
        self, kind: str, name: str, known: Mapping[str, Declared], other_choices: Sequence[str] = ()
    ) -> Declared:
        for spelling in (name.lower(), name.lower().replace("_", "-")):
            if spelling in self._contested:
                raise UsageError(self._contested[spelling])
            if spelling in known:
                return known[spelling]
        lines = [str(unknown_name(kind, name, [*known, *other_choices]))]
        # A plug-in is code, so the working folder is searched only when the user asks.
        if (USUAL_FOLDER / name.replace("-", "_") / SETTINGS_FILE).is_file() and not self.problems:
            lines.append(f"To use the plug-ins in ./{USUAL_FOLDER}, add --plugins {USUAL_FOLDER}")
        if self.problems:
            lines += ["These plug-ins could not be read:", *self.problems]
        raise UsageError("\n".join(lines))

    def _installed(self) -> Iterator[Path]:
        """The folder of each package that an entry point names. The package itself is not imported."""
        for entry in entry_points(group=ENTRY_POINT_GROUP):
            top, *inner = entry.value.partition(":")[0].strip().split(".")
            spec = find_spec(top) if top else None
            places = [Path(place, *inner) for place in (spec and spec.submodule_search_locations) or []]
            if not any(map(plugin_folders, places)):
                self.problems.append(
                    f"The entry point {entry.name} names {entry.value}, which is no package with a "
                    f"{SETTINGS_FILE}. Reinstall or remove the package that declares it."
                )
            yield from places


def plugin_folders(root: Path) -> list[Path]:
    """The folder itself if it is a plug-in, or else the plug-ins in it."""
    if (root / SETTINGS_FILE).is_file():
        return [root]
    return sorted(path.parent for path in root.glob(f"[!.]*/{SETTINGS_FILE}"))


def _user_root(folder: PathLike) -> Path:
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise MissingError(
            f"{folder}: no such folder of plug-ins. Make one with `concretext new-system NAME`."
        )
    return root


@dataclass(repr=False)
class SystemsReport(Report):
    """The systems and experiments that were found, with what each still needs."""

    registry: Registry

    def to_dict(self) -> Record:
        experiments = [
            {"name": one.name, "summary": one.summary} for one in self.registry.experiments.values()
        ]
        return {
            "results": [_record(declared) for declared in self.registry.systems.values()],
            "experiments": experiments,
            "problems": self.registry.problems,
        }

    def records(self) -> list[Record]:
        return [
            {
                key: " ".join(map(str, value)) if isinstance(value, list) else value
                for key, value in row.items()
            }
            for row in self.to_dict()["results"]
        ]

    def sections(self) -> list[Section]:
        rows = [
            [row["name"], row["languages"], "yes" if row["must_fit"] else "no", row["state"], row["summary"]]
            for row in self.records()
        ]
        experiments = [[one.name, one.summary] for one in self.registry.experiments.values()]
        sections = [
            Section("", ["System", "Languages", "Must be fitted", "State", "What"], rows),
            Section("For `concretext reproduce`", ["Experiment", "What"], experiments),
        ]
        return [section for section in sections if section.rows]


def list_systems(plugins: PluginFolders = None) -> SystemsReport:
    """List every system that is bundled, installed or in `plugins`. None of them is imported.

    Args:
        plugins: A plug-in's folder, a folder of plug-ins, or a list of these.

    Returns:
        A report with a row for each system. Plug-ins that cannot be read are listed under `problems`.

    Raises:
        MissingError: If a folder in `plugins` does not exist.
    """
    return SystemsReport(Registry(plugins))


def _record(declared: Declaration) -> Record:
    missing = missing_extras(declared.extras)
    return {
        "name": declared.name,
        "summary": declared.summary,
        "languages": list(declared.languages) or [ANY_LANGUAGE],
        "state": f"needs {install_command(missing)}" if missing else "ready",
        "must_fit": declared.must_fit,
        "scale": [declared.scale.low, declared.scale.high],
        "extras": list(declared.extras),
        "resources": list(declared.resources),
        "training_data": declared.training_data,
        "citation": declared.citation,
        "default_for_rate": declared.default_for_rate,
    }
