"""Finding plug-ins: bundled, installed, or in a user's folder. Each is just a folder from here on."""

import os
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from concretext import plugins as bundled_plugins
from concretext.errors import ConcretextError, MissingError, UsageError, unknown_name
from concretext.storage import PathLike
from concretext.systems.declarations import SETTINGS_FILE, Declaration, Experiment, read_plugin

ENTRY_POINT_GROUP = "concretext.plugins"
USUAL_FOLDER = Path("systems")

PluginFolders = PathLike | Sequence[PathLike] | None
Declared = TypeVar("Declared", Declaration, Experiment)


class Registry:
    """Every system and experiment on offer. A plug-in that cannot be read is set aside in `problems`."""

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
        # The working folder is never searched unasked, since a plug-in is code.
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
