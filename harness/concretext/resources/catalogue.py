"""The registry of resources, their files and their terms."""

import csv
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from concretext.errors import unknown_name
from concretext.storage import home
from concretext.tables.sources import is_clutter


@dataclass(frozen=True)
class RemoteFile:
    path: str
    size: int
    sha256: str
    url: str


@dataclass(frozen=True)
class Supplied:
    """How a user provides a resource that has no download. With `columns`, it is one table of that shape."""

    path: str
    how: str
    rows: int = 0
    columns: list[str] = field(default_factory=list)
    ranges: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Resource:
    name: str
    summary: str
    publisher: str
    citation: str
    terms: str
    files: tuple[RemoteFile, ...] = ()
    supplied: Supplied | None = None

    @property
    def places(self) -> list[str]:
        """Its files, or its supplied file or folder, relative to CONCRETEXT_HOME."""
        return [self.supplied.path] if self.supplied else [file.path for file in self.files]

    def paths(self) -> list[Path]:
        """Where its files are, or will be once downloaded."""
        if self.supplied is None:
            return [home() / file.path for file in self.files]
        root = home() / self.supplied.path
        return [root] if root.is_file() else files_under(root)

    def is_present(self) -> bool:
        paths = self.paths()
        return bool(paths) and all(path.is_file() for path in paths)


def files_under(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not is_clutter(PurePosixPath(path.relative_to(folder).as_posix()))
    )


@cache
def catalogue() -> dict[str, Resource]:
    here = Path(__file__).parent
    files: dict[str, list[RemoteFile]] = {}
    for row in csv.DictReader((here / "files.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        remote = RemoteFile(row["path"], int(row["size"]), row["sha256"], row["url"])
        files.setdefault(row["resource"], []).append(remote)
    resources = {}
    for name, entry in tomllib.loads((here / "catalogue.toml").read_text("utf-8")).items():
        supplied = Supplied(**entry.pop("supplied")) if "supplied" in entry else None
        resources[name] = Resource(name, **entry, files=tuple(files.get(name, ())), supplied=supplied)
    return resources


def resource(name: str) -> Resource:
    if name not in catalogue():
        raise unknown_name("resource", name, catalogue())
    return catalogue()[name]
