"""How a run was made. Files are recorded by name and hash, never by path, and secrets are left out."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from concretext import resources
from concretext.registry.footprint import Footprint, is_estimator
from concretext.registry.importing import folder_hash
from concretext.registry.secrets import without_secrets
from concretext.registry.system import System
from concretext.reports.report import Record
from concretext.runner.batches import Batches
from concretext.toolkit.caches import content_hash
from concretext.version import __version__

FORMAT = 1


def describe_run(system: System, parts: Sequence[Batches], seed: int) -> Record:
    """Call before scoring, so that an edit during a long run is not taken for what ran."""
    declared, task = system.declaration, parts[0].task
    parameters = _portable(system.parameters, "", system.footprint({part.language for part in parts}))
    return {
        "format": FORMAT,
        "concretext": __version__,
        "system": system.name,
        "plugin_sha256": system.plugin_sha256,
        "parameters": parameters,
        "seed": parameters.get("seed", seed),
        "scale": list(declared.scale),
        "task": task.name,
        "run_scale": list(declared.scale_within(task.scale)),
        "items": [part.describe() for part in parts],
    }


def describe_outcome(system: System, parts: Sequence[Batches]) -> Record:
    """The entries that are known only after scoring, which may have downloaded files."""
    present = [name for name in system.declaration.resources if resources.resource(name).is_present()]
    return {
        "resources": {name: resources.fingerprint(name) for name in present},
        "models": system.hub_revisions(),
        "doubtful_indexes": sum(part.targets.doubtful for part in parts),
        "usage": dict(system.usage),
    }


def _portable(value: Any, name: str, footprint: Footprint) -> Any:
    """A parameter's value as JSON that can be shared."""
    value = without_secrets(value, name)
    if is_estimator(value):
        return {type(value).__name__: _portable(value.get_params(deep=False), "", footprint)}
    if isinstance(value, Mapping):
        return {str(key): _portable(inner, str(key), footprint) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_portable(inner, name, footprint) for inner in value]
    if not isinstance(value, str | os.PathLike):
        return json.loads(json.dumps(value, default=lambda other: type(other).__name__), parse_constant=str)
    described = [_portable_path(*piece) for piece in footprint.file_names(os.fspath(value), name)]
    if all(isinstance(piece, str) for piece in described):
        return os.fspath(value)
    return described if len(described) > 1 else described[0]


def _portable_path(text: str, paths: Mapping[str, Path]) -> str | Record:
    """A file or folder by its name and hash. Any other text is returned as it is."""
    is_absolute = Path(text).is_absolute() and len(text.split()) == 1 and Path(text).name
    if not paths and not is_absolute:
        return text
    hashes = {
        code: content_hash(path) if path.is_file() else folder_hash(path) for code, path in paths.items()
    }
    by_language = "{language}" in text and hashes
    return {"file": Path(text).name, "sha256": by_language or next(iter(hashes.values()), None)}
