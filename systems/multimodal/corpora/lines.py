"""The lines of a corpus file, compressed or not, one at a time."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from concretext.errors import InputError, MissingError

LONGEST_PIECE = 2**20
OPENERS: dict[bytes, Callable[..., IO[Any]]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


def bad_line(path: Path, number: int, fault: str) -> InputError:
    return InputError(f"{path}, line {number:,}: {fault}")


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line, with its line end. A very long one comes in pieces, so that memory stays bounded."""
    number = 1
    with _open(path) as file:
        try:
            while line := file.readline(LONGEST_PIECE):
                if "\0" in line or not (line.isascii() or _is_valid(line)):
                    raise bad_line(path, number, "this is not UTF-8 text. Save the file as plain UTF-8.")
                yield number, line
                number += line[-1] == "\n"
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise bad_line(path, number, f"the file is cut off or damaged ({error}). Get it again.") from None


def _open(path: Path) -> IO[str]:
    try:
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise MissingError(f"{path}: {error.strerror}. Check its name and folder.") from None
    opener = next((opener for signature, opener in OPENERS.items() if start.startswith(signature)), open)
    # A strict decoder fails a whole buffer ahead of the bad line. Escapes are found on the line itself.
    return opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape")


def _is_valid(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return False
    return True
