"""Caches that are used only while they match the files that they were made from."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from concretext.errors import InputError
from concretext.progress import log
from concretext.resources.catalogue import files_under
from concretext.storage import exclusive, file_hash, home, staged, write_file

CHECKSUMS = "checksums.json"


class FileState(NamedTuple):
    """What the file system says about a file. It changes whenever the file is written or replaced."""

    path: Path
    size: int
    inode: int
    modified: int
    changed: int


def file_states(paths: Iterable[Path]) -> tuple[FileState, ...]:
    """Make a key for a cache in memory, without reading the files.

    Args:
        paths: The files that the cached value is made from. Those that do not exist are left out.

    Returns:
        A value that changes whenever one of the files does.
    """
    found = ((path.resolve(), path.stat()) for path in paths if path.is_file())
    return tuple(
        FileState(path, stat.st_size, stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in found
    )


def require_unchanged(states: Iterable[FileState]) -> None:
    for state in states:
        if file_states([state.path]) != (state,):
            raise InputError(f"{state.path} changed while it was in use. Run again once it is fully written.")


def content_hash(path: Path) -> str:
    """A file's sha256. A process reads the file again only if it has changed."""
    return _content_hash(path, file_states([path]))


@lru_cache(maxsize=1024)
def _content_hash(path: Path, _state: tuple[FileState, ...]) -> str:
    return file_hash(path)


def cached_build(
    kind: str,
    inputs: object,
    build: Callable[[Path], object],
    sources: Sequence[FileState] = (),
    keep_unchecked: Callable[[Path], bool] | None = None,
) -> Path:
    """Build a folder of files once, and build it again if any of them is later damaged.

    Args:
        kind: The start of the folder's name in CONCRETEXT_HOME/models.
        inputs: A JSON value that holds all that the result depends on, such as settings and files' hashes.
        build: Writes the files in the folder that it is given.
        sources: The `file_states` of the files that `build` reads, taken before they were hashed.
        keep_unchecked: Says whether a folder without checksums is sound. By default it is built again.

    Returns:
        The folder.

    Raises:
        InputError: If one of the sources changes during the build. Nothing is kept then.
    """
    key = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]
    folder = home() / "models" / f"{kind}-{key}"
    if keep_unchecked and not (folder / CHECKSUMS).exists() and keep_unchecked(folder):
        write_file(folder / CHECKSUMS, _checksums(folder))
    if _is_whole(folder):
        return folder
    with exclusive(folder):
        if not _is_whole(folder):  # another process may have built it while this one waited
            if folder.exists():
                log.warning("%s does not match its checksums, so it is built again.", folder)
                shutil.rmtree(folder)
            with staged(folder) as draft:
                draft.mkdir()
                build(draft)
                require_unchanged(sources)
                write_file(draft / CHECKSUMS, _checksums(draft))
    return folder


checked_build = cached_build
"""The same function. Plug-ins may import it by either name."""


def _is_whole(folder: Path) -> bool:
    return (folder / CHECKSUMS).is_file() and (folder / CHECKSUMS).read_bytes() == _checksums(folder)


def _checksums(folder: Path) -> bytes:
    files = [path for path in files_under(folder) if path.name != CHECKSUMS]
    return json.dumps({path.relative_to(folder).as_posix(): content_hash(path) for path in files}).encode()
