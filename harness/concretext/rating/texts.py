"""The lines of a text or a file, with never more than a few of them in memory."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from concretext.errors import InputError, MissingError, UsageError
from concretext.tables.reading import OTHER_FORMATS
from concretext.tables.sources import ZIP_SIGNATURES, Source

SAMPLE_BYTES = 2**20
NOT_PLAIN_TEXT = (*ZIP_SIGNATURES, *OTHER_FORMATS, b"{\\rtf")
REMEDY = "Save it as plain text, in UTF-8."

Text = str | Path | IO[bytes]
"""The text itself, a file, or a stream of a file's bytes."""


@contextmanager
def open_text(source: Text) -> Iterator[IO[str]]:
    """The text, decoded, in a form that can be read twice."""
    if isinstance(source, str):
        yield io.StringIO(source, newline=None)
        return
    if not (isinstance(source, Path) or hasattr(source, "read")):
        raise UsageError(f"Give one string or a Path, not a {type(source).__name__}.")
    name = str(source) if isinstance(source, Path) else "The input"
    with ExitStack() as stack:
        file = stack.enter_context(_open_file(source)) if isinstance(source, Path) else source
        if not (isinstance(source, Path) and source.is_file()):  # a pipe can be read only once
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, copy)
            file = copy
        encoding = _encoding(name, file)
        try:
            yield stack.enter_context(io.TextIOWrapper(file, encoding))
        except UnicodeDecodeError:
            raise InputError(f"{name} starts in one encoding and goes on in another. {REMEDY}") from None


def _open_file(path: Path) -> IO[bytes]:
    if not path.exists():
        raise MissingError(f"{path}: no such file. Check its name and folder.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a text file in it.")
    return path.open("rb")


def _encoding(name: str, file: IO[bytes]) -> str:
    """Judged by the first block that is not plain ASCII."""
    file.seek(0)
    start = sample = file.read(SAMPLE_BYTES)
    while sample.isascii() and b"\0" not in sample and (block := file.read(SAMPLE_BYTES)):
        sample = block
    if len(sample) == SAMPLE_BYTES:  # don't cut a character in two
        sample += file.readline(SAMPLE_BYTES)
        sample += file.read(1) if b"\0" in sample and len(sample) % 2 else b""
    file.seek(0)
    try:
        text = Source(name, sample).open_text()
    except InputError:
        text = None
    if text is None or start.startswith(NOT_PLAIN_TEXT) or "\0" in text.read(4096):
        raise InputError(f"{name} is not plain text. {REMEDY}")
    return text.encoding  # type: ignore[attr-defined,no-any-return]
