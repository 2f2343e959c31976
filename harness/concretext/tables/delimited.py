"""TSV, CSV and their relatives."""

import csv
from collections.abc import Collection
from itertools import accumulate, islice
from typing import IO, Literal

from concretext.errors import InputError
from concretext.tables.sources import MAX_HEADER_LINE
from concretext.tables.table import Table, TableBuilder, header_matches

SEPARATORS = "\t;,|"
BATCH_ROWS = 500  # few enough lists at a time not to wake the garbage collector


def read_delimited(name: str, text: IO[str], known: Collection[str]) -> Table:
    try:
        header_line, separator, header = _find_header(list(islice(text, MAX_HEADER_LINE)), known)
        try:
            return _read_rows(name, text, header_line, separator, header, csv.QUOTE_MINIMAL)
        except csv.Error:
            # Tab-separated files are often written with no quoting, so a quote mark is just text.
            return _read_rows(name, text, header_line, separator, header, csv.QUOTE_NONE)
    except csv.Error as error:
        raise InputError(f"{name}: this is not a table ({error}). Save it as TSV, CSV or xlsx.") from None


def _find_header(lines: list[str], known: Collection[str]) -> tuple[int, str, list[str]]:
    """The line and separator that give the most known column names; failing any, the first row."""
    wanted = {name.casefold()[:2] for name in known}
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    likely = filled[:1] + [entry for entry in filled[1:] if any(w in entry[1].casefold() for w in wanted)]
    candidates = [
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in likely
        for separator in SEPARATORS + " "
        if separator in line or separator == "\t"
    ]

    def merit(candidate: tuple[int, str, list[str]]) -> tuple[int, ...]:
        number, separator, cells = candidate
        matches = header_matches(cells, known)
        if separator == " " and matches < len([cell for cell in cells if cell]):
            return (-1,)  # a title that merely mentions a column
        return matches, matches and len(cells) > 1, -number, len(cells)

    return max(candidates, key=merit)


def _read_rows(
    name: str, text: IO[str], header_line: int, separator: str, header: list[str], quoting: Literal[0, 3]
) -> Table:
    text.seek(0)
    lines = islice(text, header_line, None)
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=separator != "\t"
    )
    builder = TableBuilder(name, header)
    first = header_line + 1
    while rows := list(islice(reader, BATCH_ROWS)):
        end = header_line + reader.line_num + 1
        if end - first == len(rows):
            builder.add(rows, range(first, end))
        else:
            _refuse_swallowed_rows(rows, separator, len(header))
            heights = [1 + "".join(row).count("\n") for row in rows]
            builder.add(rows, list(accumulate(heights[:-1], initial=first)))
        first = end
    return builder.table


def _refuse_swallowed_rows(rows: list[list[str]], separator: str, width: int) -> None:
    if any("\n" in cell and cell.count(separator) >= width - 1 for row in rows for cell in row):
        raise csv.Error("two stray quote marks enclose whole rows")
