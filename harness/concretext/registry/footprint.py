"""Which files a system reads, and whether it is the same system as before. Imports no plug-in."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from concretext.registry.discovery import Declaration
from concretext.registry.importing import folder_files
from concretext.resources import fingerprint, resource
from concretext.storage import RECORD_SUFFIX, digest, record_path
from concretext.toolkit.caches import content_hash
from concretext.toolkit.corpora import for_language
from concretext.version import __version__

COMMAND_WORD = re.compile(r"""(?:"([^"]*)"|'([^']*)'|(<secret>|[^\s=<>|;&]+))""")


@dataclass(frozen=True)
class Footprint:
    """All that decides a system's scores in some languages, apart from what it is fitted on."""

    declaration: Declaration
    parameters: Mapping[str, Any]
    """As the system gets them, secrets included. A parameter `seed` holds the seed."""
    languages: Collection[str]
    saved_in: Path | None = None

    def files(self) -> Iterator[Path]:
        """Those of the plug-in and of the saved system, and those that the parameters name."""
        named = self._named_paths(self.parameters, "")
        for path in [self.declaration.folder, *filter(None, [self.saved_in]), *named]:
            for file in folder_files(path) if path.is_dir() else filter(Path.is_file, [path]):
                is_earlier_output = file.name.endswith(RECORD_SUFFIX) or record_path(file).exists()
                if file == path or not is_earlier_output:
                    yield file

    def digest(self, *more: object) -> str | None:
        """A hash of the footprint and of `more`. None if a parameter is not a JSON value."""
        declared = self.declaration
        parameters = {
            key: one for key, one in self.parameters.items() if key not in declared.runtime_parameters
        }
        # A download's contents are fixed, so it counts the same before and after it is made.
        resources = [one.name for one in map(resource, declared.resources) if one.files or one.is_present()]
        contents = [*map(content_hash, self.files()), *map(fingerprint, resources)]
        try:
            return digest(__version__, declared.name, declared.scale, parameters, contents, more)
        except TypeError:
            return None

    def file_names(self, text: str, parameter: str) -> list[tuple[str, dict[str, Path]]]:
        """The pieces of a parameter's text, each with the file or folder that it names in each language."""
        is_command = parameter in self.declaration.command_parameters
        if is_command:
            pieces = ["".join(groups) for groups in COMMAND_WORD.findall(text)]
        else:
            pieces = [text] if self._paths(text, False) else [part.strip() for part in text.split(",")]
        return [(piece, self._paths(piece, files_only=is_command)) for piece in pieces]

    def _paths(self, name: str, files_only: bool) -> dict[str, Path]:
        # Unlike pathlib, os.path raises no error for a text that could never be a path.
        paths = {code: os.path.expanduser(for_language(name, code)) for code in sorted(self.languages)}  # noqa: PTH111
        is_separator = not name.strip("./\\~")
        exists = os.path.isfile if files_only or is_separator else os.path.exists
        return {code: Path(path) for code, path in paths.items() if exists(path)}

    def _named_paths(self, value: Any, parameter: str) -> Iterator[Path]:
        if is_estimator(value):
            value = value.get_params(deep=False)
        if isinstance(value, Mapping):
            for key, inner in value.items():
                yield from self._named_paths(inner, str(key))
        elif isinstance(value, list | tuple):
            for inner in value:
                yield from self._named_paths(inner, parameter)
        elif isinstance(value, str | os.PathLike):
            for _, paths in self.file_names(os.fspath(value), parameter):
                yield from dict.fromkeys(paths.values())


def is_estimator(value: object) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)
