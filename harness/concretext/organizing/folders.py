"""Sets of files, as folders and archives."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from concretext.errors import UsageError
from concretext.storage import staged, write_file

Files = Mapping[str, str | bytes]
"""Contents by relative path."""

READABLE_FILE = 0o100644 << 16


def zipped(files: Files) -> bytes:
    """The same files always give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = READABLE_FILE
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def holds(path: Path, content: str | bytes) -> bool:
    return path.is_file() and path.read_bytes() == (content.encode() if isinstance(content, str) else content)


def is_free(path: Path) -> bool:
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def taken(path: Path) -> UsageError:
    return UsageError(f"{path} is already there, with other contents. Choose another name.")


def write_new(destination: Path, files: Files) -> None:
    """Write a folder, or an archive if the name ends in .zip. Nothing that differs is ever replaced."""
    if destination.suffix.lower() == ".zip":
        if destination.exists() and not holds(destination, zipped(files)):
            raise taken(destination)
        write_file(destination, zipped(files))
    elif not destination.exists():
        with staged(destination) as draft:
            _fill(draft, files)
    elif is_free(destination):  # it may be the working folder, which cannot be swapped for another
        _fill(destination, files)
    elif not all(holds(destination / name, content) for name, content in files.items()):
        raise taken(destination)


def _fill(folder: Path, files: Files) -> None:
    for name, content in files.items():
        write_file(folder / name, content)
