"""Files and archive members as bytes and text, within the limits. Archives are never extracted."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from charset_normalizer import from_bytes

from concretext.errors import InputError, MissingError, UsageError

MAX_ROWS = 2_000_000
MAX_BYTES = 512 * 2**20
MAX_MEMBERS = 1_000
MAX_LINE_BYTES = 8 * 2**20
MAX_HEADER_LINE = 100

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
# RuntimeError covers encrypted members and unknown compression methods.
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


@dataclass(frozen=True)
class Source:
    """One file's bytes. `member` is its path inside the archive at `path`, if it came from one."""

    path: str
    data: bytes
    member: str = ""

    @property
    def name(self) -> str:
        return f"{self.path}/{self.member}" if self.member else self.path

    def open_text(self) -> IO[str]:
        match = from_bytes(
            self.data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
        ).best()
        if match is None:
            raise InputError(f"{self.name}: this is not text in a known encoding. Save it in UTF-8.")
        encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
        return io.TextIOWrapper(io.BytesIO(self.data), encoding, errors="replace")


def read_text(path: Path) -> str:
    """The text of a file in any ordinary encoding, with Unix line ends."""
    _check_file(path)
    return Source(str(path), path.read_bytes()).open_text().read()


def read_sources(path: Path) -> Iterator[Source]:
    """The file itself or, for a zip archive that is not a workbook, each file in it."""
    _check_file(path)
    if path.is_file() and _is_archive(path):
        yield from _members(path)
    else:
        with path.open("rb") as file:
            yield Source(str(path), _read_within_limits(str(path), file))


def is_clutter(relative: PurePosixPath) -> bool:
    """Whether this is one of the files that operating systems and editors leave about."""
    return any(
        part == "__MACOSX"
        or part.lower() in ("thumbs.db", "desktop.ini")
        or (part.startswith((".", "~$")) and part != "..")
        for part in relative.parts
    )


@contextmanager
def open_archive(name: str, file: Path | IO[bytes]) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            if len(archive.infolist()) > MAX_MEMBERS:
                raise past_limit(name, f"{MAX_MEMBERS:,} archive members")
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise past_limit(name, f"{MAX_BYTES >> 20} MB unpacked")
            yield archive
    except InputError:
        raise
    except ARCHIVE_ERRORS as error:
        raise InputError(
            f"{name}: the archive cannot be read ({error}). Make it again, without a password."
        ) from None


def past_limit(name: str, limit: str) -> InputError:
    return InputError(f"{name}: past the limit of {limit}. Check that it is the right file, or split it.")


def _check_file(path: Path) -> None:
    if not path.exists():
        raise MissingError(f"{path}: no such file. Check its name and folder.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name the files in it.")
    if path.stat().st_size > MAX_BYTES:
        raise past_limit(str(path), f"{MAX_BYTES >> 20} MB")


def _is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(4) not in ZIP_SIGNATURES:
            return False
    with open_archive(str(path), path) as archive:
        return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())


def _members(path: Path) -> Iterator[Source]:
    with open_archive(str(path), path) as archive:
        for member in archive.infolist():
            relative = PurePosixPath(member.filename.replace("\\", "/"))
            if not member.filename.endswith(("/", "\\")) and not is_clutter(relative):
                with archive.open(member) as file:
                    yield Source(str(path), _read_within_limits(f"{path}/{relative}", file), str(relative))


def _read_within_limits(name: str, file: IO[bytes]) -> bytes:
    data = io.BytesIO()
    lines = 0
    while block := file.read(MAX_LINE_BYTES):
        data.write(block)
        line_ends = block.count(b"\n") or block.count(b"\r")
        lines += line_ends
        if lines > MAX_ROWS + MAX_HEADER_LINE:
            raise past_limit(name, f"{MAX_ROWS:,} rows")
        if data.tell() > MAX_BYTES:
            raise past_limit(name, f"{MAX_BYTES >> 20} MB")
        if len(block) == MAX_LINE_BYTES and not line_ends:
            raise past_limit(name, f"{MAX_LINE_BYTES >> 20} MB a line")
    return data.getvalue()
