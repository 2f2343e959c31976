"""TSV, CSV and their relatives."""

import csv
import re
from collections.abc import Collection
from itertools import chain, islice
from typing import IO, Literal

from concretext.errors import InputError
from concretext.tables.sources import MAX_HEADER_LINE
from concretext.tables.table import Table, TableBuilder, column_key, header_matches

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
    first_words = "|".join(re.escape(column_key(name).split("_")[0]) for name in known)
    mentions = re.compile(rf"(?<![^\W_])({first_words})(?![^\W_])").search
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    likely = filled[:1] + [entry for entry in filled[1:] if mentions(entry[1].casefold())]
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
        return matches, matches and len(cells) > 1, -number, separator != " ", len(cells)

    return max(candidates, key=merit)


def _read_rows(
    name: str, text: IO[str], header_line: int, separator: str, header: list[str], quoting: Literal[0, 3]
) -> Table:
    text.seek(0)
    lines = islice(text, header_line, None)
    builder = TableBuilder(name, header)
    done = header_line
    while batch := list(islice(lines, BATCH_ROWS)):
        if columns := _plain_columns(batch, separator, len(header)):
            builder.add_columns(columns, range(done + 1, done + 1 + len(batch)))
            done += len(batch)
            continue
        # A quoted cell may run on past the batch.
        reader = csv.reader(
            chain(batch, lines),
            delimiter=separator,
            quoting=quoting,
            strict=True,
            skipinitialspace=separator != "\t",
        )
        rows = []
        while (start := reader.line_num) < len(batch):
            row = next(reader)
            if reader.line_num > start + 1 and _holds_rows(row, separator, len(header)):
                raise csv.Error("two stray quote marks enclose whole rows")
            rows.append((done + start + 1, row))
        builder.add_rows(rows)
        done += reader.line_num
    return builder.table


def _plain_columns(lines: list[str], separator: str, width: int) -> list[list[str]] | None:
    """Split lines in one step, three times as fast as `csv`, if none is quoted, padded or ragged."""
    block = "".join(lines)
    if '"' in block or (separator != "\t" and (separator == " " or f"{separator} " in block)):
        return None
    cells = block.replace("\n", f"{separator}\n{separator}").split(separator)[:-1]
    if cells[width :: width + 1] != ["\n"] * len(lines):
        return None
    return [cells[column :: width + 1] for column in range(width)]


def _holds_rows(row: list[str], separator: str, width: int) -> bool:
    return any("\n" in cell and cell.count(separator) >= width - 1 for cell in row)
