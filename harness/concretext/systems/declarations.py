"""What a plug-in says of itself in system.toml."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from concretext.errors import InputError, unknown_name
from concretext.extras import MODULES_OF_EXTRA
from concretext.resources import catalogue
from concretext.schemas import read_settings
from concretext.tasks.task import Scale

SETTINGS_FILE = "system.toml"
SCHEMA = json.loads(Path(__file__).with_name("system.schema.json").read_bytes())
DEFAULT_SCALE = (1, 7)


@dataclass(frozen=True)
class Declaration:
    """A system, known without importing it."""

    folder: Path
    name: str
    class_name: str
    summary: str
    languages: Sequence[str]
    scale: Scale
    citation: str = ""
    extras: Sequence[str] = ()
    resources: Sequence[str] = ()
    training_data: str = ""
    must_fit: bool = False
    keep_scale: bool = False
    default_for_rate: bool = False
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def scale_within(self, task_scale: Scale) -> Scale:
        """The scale of its runs: the task's, unless it keeps its own and that fits inside."""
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
    low, high = entry.pop("scale", DEFAULT_SCALE)
    if not -math.inf < low < high < math.inf:
        raise InputError(f"{where}: scale needs a lower number, then a higher one, as in [1, 7].")
    class_name = entry.pop("class")
    entry |= {
        "name": entry["name"].lower(),
        "languages": [language.lower() for language in entry["languages"]],
        "scale": Scale(low, high),
    }
    return Declaration(folder, class_name=class_name, **entry)
