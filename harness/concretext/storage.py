"""Where things are kept, and how to write files so that an interruption cannot corrupt them."""

import errno
import hashlib
import io
import json
import os
import pickle
import re
import shutil
import stat
import tempfile
import weakref
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

from concretext.errors import UsageError

PathLike = str | os.PathLike[str]
Files = Mapping[str, str | bytes]
"""Contents by relative path."""
Entry = TypeVar("Entry")

RECORD_SUFFIX = ".record.json"
SPOOL_MEMORY_BYTES = 2**18
STREAM_NAME = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")
READABLE_FILE = 0o100644 << 16  # the permissions of a file in a zip archive


class Spool(Generic[Entry]):
    """A list that can only be appended to and iterated over. Once it is large, it moves to the disk."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(SPOOL_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts: list[int] = []
        for entry in entries:
            self.append(entry)

    def append(self, entry: Entry) -> None:
        self._starts.append(self._file.seek(0, io.SEEK_END))
        pickle.dump(entry, self._file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[Entry]:
        for start in self._starts:
            self._file.seek(start)
            yield pickle.load(self._file)  # only this process can have written the file

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (list(self),)


def home() -> Path:
    """The folder for downloads and built models."""
    if chosen := os.environ.get("CONCRETEXT_HOME"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("concretext")


def bundled(folder: str) -> Path:
    """A top-level folder of the project, such as `gold`: inside the wheel, or in the checkout."""
    package = Path(__file__).parent
    packed = package / "bundled"
    return (packed if packed.is_dir() else package.parent.parent) / folder


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    """A hash of JSON values and paths."""
    return hashlib.sha256(json.dumps(parts, default=os.fspath).encode()).hexdigest()


def record_path(file: Path) -> Path:
    """The file that says how a run or a gold file was made."""
    return file.with_name(file.name + RECORD_SUFFIX)


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """Yield a path at which to write a file or folder; it becomes `destination` only on success."""
    destination = destination.resolve()
    # Not `tempfile`: on Windows, what is made in its folders stays closed to other users.
    folder = destination.with_name(_staging_prefix(destination) + os.urandom(6).hex())
    folder.mkdir(parents=True)
    try:
        yield folder / destination.name
        (folder / destination.name).replace(destination)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            error.filename = str(destination)
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def is_stream(destination: PathLike) -> bool:
    """Whether this is a pipe, a device or a name such as /dev/stdout, which must never be replaced."""
    path = Path(destination)
    return (
        path.is_char_device()
        or path.is_fifo()
        or STREAM_NAME.fullmatch(path.absolute().as_posix()) is not None
    )


def check_writable(destination: PathLike) -> None:
    """Refuse a folder or a read-only file."""
    path = Path(destination)
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give the name of a file to write.")
    if (
        path.is_file()
        and not is_stream(path)
        and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))
    ):
        raise UsageError(f"{path} is read-only. Choose another name, or make it writable.")


@contextmanager
def writing(destination: PathLike) -> Iterator[IO[bytes]]:
    """A file to write to. It replaces `destination`, keeping its permissions, only if the block succeeds."""
    path = Path(destination)
    check_writable(path)
    if is_stream(path):
        with path.open("ab") as stream:  # the shell may have opened a log with >>
            yield stream
        return
    with staged(path) as draft:
        with draft.open("wb") as file:
            yield file
        if path.exists():
            shutil.copymode(path, draft)


def write_file(destination: PathLike, content: str | bytes) -> None:
    """Write all of `content`, or leave the destination as it was."""
    with writing(destination) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def zipped(files: Files) -> bytes:
    """A zip archive of the files. It holds no dates, so the same files always give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = READABLE_FILE
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


@contextmanager
def exclusive(destination: Path) -> Iterator[None]:
    """Hold a lock on `destination`, and remove any drafts of it that killed processes left."""
    from filelock import FileLock

    destination.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(destination.with_name(f".{destination.name}.lock")):
        for neighbour in destination.parent.iterdir():
            if neighbour.name.startswith(_staging_prefix(destination)):
                shutil.rmtree(neighbour)
        yield


def _staging_prefix(destination: Path) -> str:
    return f".{destination.name}.partial-"
