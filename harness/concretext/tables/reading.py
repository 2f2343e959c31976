"""Any supported file or DataFrame, as a table."""

import os
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias, Union

from concretext.errors import InputError
from concretext.progress import log
from concretext.storage import PathLike
from concretext.tables.delimited import read_delimited
from concretext.tables.records import read_frame, read_json
from concretext.tables.sources import ZIP_SIGNATURES, Source, read_sources
from concretext.tables.table import PART_ROWS, ColumnNamer, Expected, Table, check_size, joined
from concretext.tables.workbooks import read_workbook

if TYPE_CHECKING:
    import pandas as pd

TableLike: TypeAlias = Union[PathLike, "pd.DataFrame"]

OVERFULL_CAUSE = "more cells than the header has columns"
OVERFULL_REMEDY = (
    "Name every column (in R, write with row.names = FALSE), and quote any cell that holds the separator, "
    "such as a decimal comma."
)


def read_table(source: TableLike, known: Collection[str], namer: ColumnNamer | None = None) -> Table:
    """Read one well-formed table: TSV, CSV, JSON, xlsx, a zip of one of these, or a DataFrame.

    Args:
        source: A path or a DataFrame.
        known: The column names by which the header is recognised.
        namer: Names the columns of a file that has no header.

    Returns:
        The table, with every cell as text.

    Raises:
        ConcretextError: If the file is missing, empty, malformed or past a limit.
    """
    return joined(_checked_parts(source, Expected(known, namer)))


def read_batches(
    source: TableLike | IO[bytes],
    known: Collection[str],
    rows: int,
    namer: ColumnNamer | None = None,
    *,
    verbatim: bool = False,
) -> Iterator[Table]:
    """As `read_table`, but about `rows` rows at a time, in memory that does not grow with the file.

    With `verbatim`, no row is left out, and the caller reports any lines above the header.
    """
    parts = _checked_parts(source, Expected(known, namer, verbatim))
    for first in parts:
        yield joined(chain([first], islice(parts, max(0, rows // PART_ROWS - 1))), saves_memory=False)


def parse_table(source: Source, known: Collection[str], namer: ColumnNamer | None = None) -> Table:
    """Read an open file. Rows with too many cells are listed in the table, and not refused."""
    return joined(_parts(source, Expected(known, namer)))


def frame_table(name: str, frame: "pd.DataFrame") -> Table:
    table = read_frame(name, frame)
    if not len(table):
        raise _empty(name, table.header)
    return table


def _checked_parts(source: TableLike | IO[bytes], expected: Expected) -> Iterator[Table]:
    if isinstance(source, str | os.PathLike):
        files = read_sources(Path(source))
    elif hasattr(source, "columns") or not hasattr(source, "read"):
        table = frame_table("DataFrame", source)  # type: ignore[arg-type]
        for start in range(0, len(table), PART_ROWS):
            yield table.take(range(start, min(start + PART_ROWS, len(table))))
        return
    else:
        files = read_sources(source)
    file = next(files, None)
    if file is None or (file.member and next(files, None)):
        raise InputError(f"{source}: the archive must hold just one file. Give the one that is meant.")
    for part in _parts(file, expected):
        if part.overfull_lines:
            raise InputError(
                f"{part.name}, line {part.overfull_lines[0]}: {OVERFULL_CAUSE}. {OVERFULL_REMEDY}"
            )
        yield part


def _parts(source: Source, expected: Expected) -> Iterator[Table]:
    """The parts that have rows, of which there is at least one."""
    header, rows = list[str](), 0
    for part in _parse(source, expected):
        if part.lines_above and not header and not expected.verbatim:
            log.warning("%s", part.describe_lines_above())
        header, rows = part.header, rows + len(part)
        check_size(source.name, rows, len(header))
        if len(part):
            yield part
    if not rows:
        raise _empty(source.name, header)


def _parse(source: Source, expected: Expected) -> Iterator[Table]:
    """The content decides the format, since the endings of file names are often wrong."""
    if source.starts_with(ZIP_SIGNATURES):
        yield from read_workbook(source, expected)
        return
    with source.open_text(
        "Save it as TSV, CSV or xlsx, in UTF-8.", keeps_line_ends=expected.verbatim
    ) as text:
        start = next((line for line in text if line.strip()), "") + text.read(4096)
        text.seek(0)
        if start.lstrip().removeprefix("[").lstrip().startswith("{"):
            yield from read_json(source.name, text)
        elif start:
            yield from read_delimited(source.name, text, expected)


def _empty(name: str, header: list[str]) -> InputError:
    state = "empty below its header" if header else "empty"
    return InputError(f"{name}: the file is {state}. It needs a header, then a row for each item.")
