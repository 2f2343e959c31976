"""Files and archive members as bytes and text, within the limits. Archives are never extracted."""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, TextIO

from charset_normalizer import from_bytes

from concretext.errors import InputError, MissingError, UsageError

MAX_ROWS = 2_000_000
MAX_BYTES = 512 * 2**20
MAX_MEMBERS = 1_000
MAX_LINE_BYTES = 8 * 2**20
MAX_HEADER_LINE = 100
SAMPLE_BYTES = 2**20

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
OTHER_FORMATS = {
    ZIP_SIGNATURES: "a zip archive or an office document",
    (b"\xd0\xcf\x11\xe0",): "an old or protected Excel or Word file",
    (b"\x1f\x8b",): "a gzip file",
    (b"%PDF",): "a PDF file",
    (b"{\\rtf",): "an RTF file",
}
CLUTTER = re.compile(
    r"(?i)__MACOSX|thumbs\.db|desktop\.ini|(\._|~\$|\.~lock).*"
    r"|\.(DS_Store|git|gitkeep|gitignore|gitattributes|ipynb_checkpoints)"
)


@dataclass(frozen=True)
class Source:
    """One file, open for reading. `member` is its path inside the archive at `path`, if it came from one."""

    path: str
    file: IO[bytes]
    member: str = ""

    @property
    def name(self) -> str:
        return f"{self.path}/{self.member}" if self.member else self.path

    def starts_with(self, signatures: tuple[bytes, ...]) -> bool:
        self.file.seek(0)
        return self.file.read(8).startswith(signatures)

    @contextmanager
    def open_text(
        self, remedy: str = "Save it as plain text, in UTF-8.", *, keeps_line_ends: bool = False
    ) -> Iterator[TextIO]:
        """The file as text with Unix line ends, decoded as it is read. `remedy` ends any error's message."""
        for signatures, kind in OTHER_FORMATS.items():
            if self.starts_with(signatures):
                raise InputError(f"{self.name}: this is {kind}, not plain text. {remedy}")
        sample = self._sample()
        # Only the old Macintosh formats end lines with CR alone. Their bytes look like Windows's.
        encodings = ["utf_8", "utf_16", "mac_roman" if b"\r" in sample and b"\n" not in sample else "cp1252"]
        match = from_bytes(sample, cp_isolation=encodings, threshold=100, preemptive_behaviour=False).best()
        if match is None or "\0" in str(match)[:4096]:
            raise InputError(f"{self.name}: this is not plain text in a known encoding. {remedy}")
        self.file.seek(0)
        encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
        text = io.TextIOWrapper(self.file, encoding, newline="" if keeps_line_ends else None)
        try:
            yield text
        except UnicodeError:
            raise InputError(
                f"{self.name}: it starts in one encoding and goes on in another. {remedy}"
            ) from None
        finally:
            if not self.file.closed:
                text.detach()  # the file belongs to whoever opened it

    def read_text(self) -> str:
        with self.open_text() as text:
            return text.read()

    def _sample(self) -> bytes:
        """The first block that tells the encodings apart, ending where no character is cut in two."""
        self.file.seek(0)
        sample = self.file.read(SAMPLE_BYTES)
        while sample.isascii() and b"\0" not in sample and (block := self.file.read(SAMPLE_BYTES)):
            sample = block
        sample += self.file.readline(MAX_LINE_BYTES)
        return sample + self.file.read(len(sample) % 2 if b"\0" in sample else 0)


@contextmanager
def open_source(source: Path | IO[bytes]) -> Iterator[Source]:
    """A file or a stream. A pipe is copied to a temporary file, since readers go through it twice."""
    if not isinstance(source, Path):
        with _spooled(source) as copy:
            yield Source("The input", copy)
        return
    if not source.exists():
        raise MissingError(f"{source}: no such file. Check its name and folder.")
    if source.is_dir():
        raise UsageError(f"{source} is a folder. Name the files in it.")
    with source.open("rb") as file:
        if source.is_file():
            yield Source(str(source), file)
        else:
            with _spooled(file, str(source)) as copy:
                yield Source(str(source), copy)


def read_text(path: Path) -> str:
    """The whole text of a file, with Unix line ends."""
    with open_source(path) as source:
        _check_size(source)
        return source.read_text()


def read_sources(path: Path | IO[bytes]) -> Iterator[Source]:
    """The file itself or, for a zip archive that is not a workbook, each file in it."""
    with open_source(path) as source:
        _check_size(source)
        for part in _members(source) if _is_archive(source) else [source]:
            check_lines(part)
            yield part


def is_clutter(relative: PurePosixPath) -> bool:
    """Whether this is one of the files that operating systems and editors leave behind."""
    return any(map(CLUTTER.fullmatch, relative.parts))


@contextmanager
def open_archive(source: Source) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(source.file) as archive:
            if len(archive.infolist()) > MAX_MEMBERS:
                raise past_limit(source.name, f"{MAX_MEMBERS:,} archive members")
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise past_limit(source.name, f"{MAX_BYTES >> 20} MB unpacked")
            yield archive
    except InputError:
        raise
    except Exception as error:  # each compression method raises errors of its own
        raise InputError(
            f"{source.name}: the archive cannot be read ({error}). Make it again, without a password."
        ) from None


def archive_files(archive: zipfile.ZipFile) -> list[tuple[PurePosixPath, zipfile.ZipInfo]]:
    """Each member that is neither a folder nor clutter, with its path."""
    files = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    paths = [PurePosixPath(member.filename.replace("\\", "/")) for member in files]
    return [(path, member) for path, member in zip(paths, files, strict=True) if not is_clutter(path)]


def check_lines(source: Source) -> None:
    """Refuse a file with too many lines, or too long a one, before any of it is parsed."""
    source.file.seek(0)
    lines = unfinished = 0
    while block := source.file.read(SAMPLE_BYTES):
        line_end = b"\n" if b"\n" in block else b"\r"
        lines += block.count(line_end)
        if lines > MAX_ROWS + MAX_HEADER_LINE:
            raise past_limit(source.name, f"{MAX_ROWS:,} rows")
        first, last = block.find(line_end), block.rfind(line_end)
        unfinished += len(block) if first < 0 else first
        if unfinished > MAX_LINE_BYTES:
            raise past_limit(source.name, f"{MAX_LINE_BYTES >> 20} MB a line")
        if last >= 0:
            unfinished = len(block) - last - 1


def past_limit(name: str, limit: str) -> InputError:
    return InputError(f"{name}: past the limit of {limit}. Check that it is the right file, or split it.")


@contextmanager
def _spooled(stream: IO[bytes], name: str = "The input") -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as copy:
        while block := stream.read(SAMPLE_BYTES):
            copy.write(block)
            if copy.tell() > MAX_BYTES:
                raise past_limit(name, f"{MAX_BYTES >> 20} MB")
        yield copy


def _check_size(source: Source) -> None:
    if source.file.seek(0, io.SEEK_END) > MAX_BYTES:
        raise past_limit(source.name, f"{MAX_BYTES >> 20} MB")


def _is_archive(source: Source) -> bool:
    if not source.starts_with(ZIP_SIGNATURES):
        return False
    with open_archive(source) as archive:
        return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())


def _members(source: Source) -> Iterator[Source]:
    with open_archive(source) as archive:
        files = archive_files(archive)
        for path, member in files:
            inner = Source(source.name, io.BytesIO(archive.read(member)), str(path))
            # Upload forms zip what is already zipped. Deeper nesting could multiply the size limit.
            if len(files) == 1 and not source.member and _is_archive(inner):
                yield from _members(inner)
            else:
                yield inner
