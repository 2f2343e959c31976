"""A fitted system as a folder. It holds only data; the code stays in the plug-in."""

import hashlib
import inspect
import io
import json
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import SafetensorError

from concretext.errors import ConcretextError, InputError, UsageError
from concretext.progress import log
from concretext.registry.discovery import Declaration
from concretext.registry.probes import probe_items
from concretext.registry.secrets import HIDDEN, secrets_in, without_secrets
from concretext.registry.state import Codec, is_learned, learned
from concretext.registry.system import ITEM_COLUMNS, System, predictor_class
from concretext.statistics.metrics import Floats
from concretext.storage import exclusive, write_file
from concretext.tables.sources import read_text
from concretext.version import __version__

FORMAT = 2
"""Format 2 added estimators, modules and tensors to the values that format 1 can hold."""
MANIFEST = "saved-system.json"
ARRAYS = "saved-arrays-{}.npz"

TRIED_ITEMS = 16
TOLERANCE = 0.05 / 6
"""How far a score may move at reduced precision, as a share of the scale: 0.05 on a scale from 1 to 7."""
UNTRUSTED_PARAMETERS = ("command", "base_url", "extra_body")
"""These can run a program or direct a request. A folder may come from anyone, so it never sets them."""
SHORTEST_SECRET = 8  # a shorter text could be in the learned attributes by chance
DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    EOFError,
    OSError,
    ImportError,
    RuntimeError,
    SafetensorError,
    zipfile.BadZipFile,
)


@dataclass(frozen=True)
class _Contents:
    declaration: Declaration
    parameters: dict[str, Any]
    learned: dict[str, Any]
    trained_on: set[str]
    training: list[dict[str, Any]]
    probes: pd.DataFrame
    """The item columns and `score`. Empty if the system was saved without probes."""


def check_saveable(system: System, folder: Path) -> None:
    """Call before the work, so that a system which could not be saved is not fitted."""
    if not system.has_plugin:
        raise UsageError(
            f"No system.toml declares {system.name}, so it cannot be saved. See `concretext new-system`."
        )
    if system.saved_in and folder.exists() and folder.samefile(system.saved_in):
        raise UsageError(f"{folder} is an input of this command. Save the system under another name.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. A system is saved as a folder: choose another name.")


def refuse_lost_learning(system: System, items: pd.DataFrame) -> None:
    """Check that the attributes which are saved are enough to give the same scores."""
    if not system.declaration.probe or items.empty:
        return
    copy, scale, items = system.unfitted(), system.declaration.scale, items[:TRIED_ITEMS]
    copy.predictor.__dict__.update(learned(system.predictor))
    expected = system.predict(items, scale)
    with suppress(InputError):
        if agree(system, copy.predict(items, scale), expected):
            return
    raise InputError(
        f"{system.name} would score differently once saved. Keep all that fit learns in attributes "
        "whose names end in an underscore."
    )


def agree(system: System, scores: Floats, expected: Floats, tolerance: float | None = None) -> bool:
    """Whether two sets of scores on the system's own scale differ by no more than rounding."""
    low, high = system.declaration.scale
    return bool(np.abs(scores - expected).max() <= (tolerance or TOLERANCE * (high - low)))


def write_system(system: System, folder: Path, languages: Iterable[str]) -> None:
    """Save a system, with its scores for the probe items in `languages`.

    The manifest names its arrays by their hash and is written last, so an interruption damages nothing.
    """
    codec = Codec(system.declaration)
    manifest = {
        "format": FORMAT,
        "concretext": __version__,
        "system": system.name,
        "parameters": codec.encode_attributes(_stored_parameters(system)),
        "training": system.training,
        "learned": codec.encode_attributes(learned(system.predictor)),
        "probes": _probe_scores(system, languages),
        "trained_on": sorted(system.trained_on),
    }
    packed = io.BytesIO()
    np.savez(packed, **codec.arrays)  # type: ignore[arg-type]
    _refuse_learned_secrets(system, json.dumps(manifest["learned"]).encode() + packed.getvalue())
    manifest["arrays"] = digest = hashlib.sha256(packed.getbuffer()).hexdigest()[:16]
    with exclusive(folder / MANIFEST):
        write_file(folder / ARRAYS.format(digest), packed.getvalue())
        write_file(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")
        for older in set(folder.glob(ARRAYS.format("*"))) - {folder / ARRAYS.format(digest)}:
            older.unlink()


def read_system(folder: Path, find: Callable[[str], Declaration], given: Mapping[str, Any]) -> System:
    """Load a saved system. `find` gives a name's declaration; `given` holds what the user set again."""
    saved = _read_contents(folder, find)
    declaration = saved.declaration
    for name in sorted(given.keys() - set(declaration.runtime_parameters)):
        if not any(is_given_again(declaration, name, one.get(name)) for one in (given, saved.parameters)):
            raise UsageError(
                f"{folder} keeps the parameters that it was fitted with. To change {name}, fit it again."
            )
    defaults = _defaults(declaration)
    for name, value in saved.parameters.items():
        is_withheld = _is_untrusted(declaration, name) or HIDDEN in repr(value)
        if is_withheld and name not in given and value != defaults.get(name):
            raise UsageError(
                f"{folder} was saved with {name}={value!r:.200}. A saved command, address or secret is "
                f"used only when you give it again. Add --set {name}=..., with a value that you trust."
            )
    system = System.create(declaration, saved.parameters | dict(given), seed=0)
    system.predictor.__dict__.update(saved.learned)
    system.trained_on, system.training, system.saved_in = saved.trained_on, saved.training, folder
    system.adopt_scale(None)
    _check_probes(system, saved.probes, folder)
    return system


def is_given_again(declaration: Declaration, name: str, value: object) -> bool:
    """Whether a saved system takes this parameter from the user who loads it."""
    return _is_untrusted(declaration, name) or any(secrets_in(value, name))


def _is_untrusted(declaration: Declaration, name: str) -> bool:
    return name in (*UNTRUSTED_PARAMETERS, *declaration.untrusted_parameters, *declaration.command_parameters)


def _defaults(declaration: Declaration) -> dict[str, Any]:
    declared = inspect.signature(predictor_class(declaration)).parameters
    return {name: parameter.default for name, parameter in declared.items()} | dict(declaration.parameters)


def _stored_parameters(system: System) -> dict[str, Any]:
    """Secrets are hidden. One that is the plug-in's own default is left out, and need not be given again."""
    defaults = _defaults(system.declaration)
    return {
        name: without_secrets(value, name)
        for name, value in system.parameters.items()
        if not any(secrets_in(value, name)) or value != defaults.get(name)
    }


def _refuse_learned_secrets(system: System, stored: bytes) -> None:
    for name, value in system.parameters.items():
        secrets = [secret for secret in secrets_in(value, name) if len(secret) >= SHORTEST_SECRET]
        if any(json.dumps(secret)[1:-1].encode() in stored for secret in secrets):
            raise InputError(
                f"{system.name} cannot be saved: an attribute whose name ends in an underscore holds the "
                f"secret from {name}. Read the parameter where it is needed, and keep no copy of it."
            )


def _probe_scores(system: System, languages: Iterable[str]) -> list[dict[Any, Any]]:
    items = probe_items(languages if system.declaration.probe else ())
    try:
        return items.assign(score=system.predict(items, system.declaration.scale)).to_dict("records")
    except InputError as error:
        log.warning("The saved system cannot notice changes to its plug-in: a probe item failed. %s", error)
        return []


def _check_probes(system: System, probes: pd.DataFrame, folder: Path) -> None:
    if probes.empty or not system.declaration.probe:
        return
    changed = (
        f"{folder} no longer scores as it did when it was saved, so the plug-in {system.name} or a file "
        "that it reads has changed. Fit it again, or restore the earlier version."
    )
    try:
        scores, expected = system.predict(probes, system.declaration.scale), probes["score"].to_numpy()
    except InputError as error:
        raise InputError(f"{changed}\n{error}") from error
    if not agree(system, scores, expected, system.declaration.tolerance):
        row = int(np.abs(scores - expected).argmax())
        example = f"{probes['target'].iloc[row]!r} had {expected[row]:.2f}, and now has {scores[row]:.2f}."
        raise InputError(f"{changed} For example, {example}")


def _read_contents(folder: Path, find: Callable[[str], Declaration]) -> _Contents:
    try:
        manifest = json.loads(read_text(folder / MANIFEST))
        if manifest["format"] not in range(1, FORMAT + 1):
            raise InputError(
                f"{folder} is saved in format {manifest['format']}, and this version reads up to {FORMAT}. "
                "Upgrade concretext, or fit the system again."
            )
        try:
            declaration = find(str(manifest["system"]))
        except UsageError as error:
            remedy = f"needs the plug-in of {manifest['system']}: give it with --plugins DIR."
            raise UsageError(f"{folder} {remedy}\n{error}") from None
        with np.load(folder / ARRAYS.format(manifest["arrays"]), allow_pickle=False) as arrays:
            codec = Codec(declaration, dict(arrays))
        parameters, state = (
            {name: codec.decode(value) for name, value in manifest[part].items()}
            for part in ("parameters", "learned")
        )
        for name in state:
            if not is_learned(name):  # it could replace a parameter, such as `command`
                raise ValueError(f"{name!r} is not a learned attribute")
        return _Contents(
            declaration,
            parameters,
            state,
            set(manifest["trained_on"]),
            list(manifest["training"]),
            pd.DataFrame(manifest.get("probes", []), columns=[*ITEM_COLUMNS, "score"]).astype(
                {"score": float}
            ),
        )
    except ConcretextError:
        raise
    except DAMAGE as error:
        raise InputError(
            f"{folder} is damaged ({type(error).__name__}: {error}). Copy all of it again, or fit it again."
        ) from None
