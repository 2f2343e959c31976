"""Any supported file or DataFrame, as a table."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from concretext.errors import InputError
from concretext.storage import PathLike
from concretext.tables.delimited import read_delimited
from concretext.tables.records import read_frame, read_json, read_workbook
from concretext.tables.sources import ZIP_SIGNATURES, Source, read_sources
from concretext.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

TableLike: TypeAlias = Union[PathLike, "pd.DataFrame"]

OTHER_FORMATS = {b"\xd0\xcf\x11\xe0": "an old or protected Excel", b"\x1f\x8b": "a gzip", b"%PDF": "a PDF"}
OVERFULL_CAUSE = "more cells than the header has columns"
OVERFULL_REMEDY = (
    "Name every column (in R, write with row.names = FALSE), and quote any cell that holds the separator, "
    "such as a decimal comma."
)


def read_table(source: TableLike, known: Collection[str]) -> Table:
    """Read one well-formed table. `known` holds the column names by which its header is recognised."""
    if not isinstance(source, str | os.PathLike):
        return refuse_empty(read_frame("DataFrame", source))
    files = list(read_sources(Path(source)))
    if len(files) != 1:
        raise InputError(f"{source}: the archive holds {len(files)} files. Give just the one that is meant.")
    table = parse_table(files[0], known)
    if table.overfull_lines:
        raise InputError(f"{table.name}, line {table.overfull_lines[0]}: {OVERFULL_CAUSE}. {OVERFULL_REMEDY}")
    return table


def parse_table(source: Source, known: Collection[str]) -> Table:
    """Parse by content, since file name endings are often wrong."""
    if source.data.startswith(ZIP_SIGNATURES):
        return refuse_empty(read_workbook(source, known))
    for signature, kind in OTHER_FORMATS.items():
        if source.data.startswith(signature):
            raise InputError(f"{source.name}: this is {kind} file. Save it as TSV, CSV or xlsx.")
    text = source.open_text()
    start = text.read(4096).lstrip()
    text.seek(0)
    if "\0" in start:
        raise InputError(f"{source.name}: this is not plain text. Save it as TSV, CSV or xlsx, in UTF-8.")
    if not start:
        return refuse_empty(Table(source.name, [], [], []))
    if start.removeprefix("[").lstrip().startswith("{"):
        return refuse_empty(read_json(source.name, text))
    return refuse_empty(read_delimited(source.name, text, known))


def refuse_empty(table: Table) -> Table:
    if not len(table):
        state = "empty below its header" if table.header else "empty"
        raise InputError(f"{table.name}: the file is {state}. It needs a header, then a row for each item.")
    return table
