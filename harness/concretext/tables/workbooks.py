"""Reading xlsx workbooks, as Excel saves them."""

import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from concretext.errors import InputError
from concretext.tables.sources import MAX_HEADER_LINE, MAX_ROWS, SAMPLE_BYTES, Source, open_archive
from concretext.tables.table import (
    PART_ROWS,
    Expected,
    Header,
    Table,
    TypedCell,
    check_size,
    header_matches,
    may_be_a_row,
    names_without_header,
)

MAX_UNTITLED_COLUMNS = 26  # one stray cell at the far edge of a sheet must not make every row that wide
ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|D[89A-F][0-9A-F]{2}|FFF[EF])_")
"""How a workbook spells a character that XML cannot hold, such as a carriage return."""
MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


class Sheet(NamedTuple):
    """A worksheet and its header. Its rows start after `skipped` lines."""

    cells: Any
    header: list[str]
    skipped: int
    lines_above: int = 0


def read_workbook(source: Source, expected: Expected) -> Iterator[Table]:
    """The one sheet that has the known columns. A column with cells but no title is named by its letter."""
    from openpyxl import load_workbook

    with open_archive(source):
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
                worksheets = load_workbook(source.file, read_only=True, data_only=True).worksheets
            sheet = _choose_sheet(source.name, worksheets, expected)
            titles = [*sheet.header, *_untitled_columns(sheet)]
            header = Header(source.name, titles, expected.verbatim, lines_above=sheet.lines_above)
            yield header.of_rows([])
            # A note beside the table makes no row, unless the table is to be given back whole.
            counted = len(titles if expected.verbatim else sheet.header)
            rows = _rows(sheet, len(titles))
            while batch := list(islice(rows, PART_ROWS)):
                check_size(source.name, batch[-1][0], len(titles))
                yield header.of_rows((line, row if any(row[:counted]) else []) for line, row in batch)
        except InputError:
            raise
        except Exception as error:  # openpyxl passes on whatever its parsers raise
            raise InputError(
                f"{source.name}: not a readable xlsx workbook ({error}). Save it as xlsx, TSV or CSV. "
                "An archive among other files of an archive is not opened."
            ) from None


def _rows(sheet: Sheet, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. A cell that is merged down over several rows stands in each of them."""
    merges = _merged_down(sheet.cells)
    running: dict[int, tuple[int, str]] = {}  # by column: the merged cell's last line, and its content
    rows = sheet.cells.iter_rows(min_row=sheet.skipped + 1, max_col=width)
    for line, cells in enumerate(rows, sheet.skipped + 1):
        row = list(map(_text, cells))
        for column, (last, cell) in running.items():
            if line <= last and any(row):
                row[column] = cell
        running |= {column: (last, row[column]) for column, last in merges.get(line, ()) if column < width}
        yield line, row


def _merged_down(worksheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first line, the column and last line of each merged cell. A streamed sheet does not list them."""
    from openpyxl.utils import range_boundaries

    ranges, previous = set(), b""
    with worksheet._get_source() as xml:
        while block := xml.read(SAMPLE_BYTES):
            ranges.update(MERGED.findall(previous[-100:] + block))
            previous = block
    merges: dict[int, list[tuple[int, int]]] = {}
    for cells in ranges:
        column, first, _, last = (bound or 0 for bound in range_boundaries(cells.decode()))
        merges.setdefault(first, []).append((column - 1, last))
    return merges


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return ESCAPED.sub(lambda code: chr(int(code[1], 16)), value)
    return TypedCell.of(value, "" if value is None else str(value), cell.number_format)


def _choose_sheet(name: str, worksheets: list[Any], expected: Expected) -> Sheet:
    found = [sheet for cells in worksheets if (sheet := _with_header(cells, expected))]
    if not found:
        raise InputError(f"{name}: the workbook is empty. It needs a header, then a row for each item.")
    most = max(header_matches(sheet.header, expected.known) for sheet in found)
    best = [sheet for sheet in found if header_matches(sheet.header, expected.known) == most]
    if len(best) > 1 and most:
        titles = ", ".join(repr(sheet.cells.title) for sheet in best)
        raise InputError(f"{name}: sheets {titles} each have the columns to read. Save each in its own file.")
    return best[0]


def _untitled_columns(sheet: Sheet) -> list[str]:
    """Names for the columns to the right of the header, up to the last that has a cell."""
    from openpyxl.utils import get_column_letter

    titled = len(sheet.header)
    rows = sheet.cells.iter_rows(
        min_row=sheet.skipped + 1, min_col=titled + 1, max_col=titled + MAX_UNTITLED_COLUMNS, values_only=True
    )
    filled = {
        place for row in islice(rows, MAX_ROWS) for place, value in enumerate(row, 1) if value is not None
    }
    return [f"column {get_column_letter(titled + place)}" for place in range(1, max(filled, default=0) + 1)]


def _with_header(worksheet: Any, expected: Expected) -> Sheet | None:
    """The header is the line that gives the most known column names; failing any, the first row."""
    worksheet.reset_dimensions()  # the declared size is often wrong
    candidates: list[Sheet] = []
    above: list[str] = []
    lines_above = 0
    for line, cells in enumerate(islice(worksheet.iter_rows(), MAX_HEADER_LINE), 1):
        row = [str(_text(cell)).strip() for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row and not may_be_a_row(row, header_matches(row, expected.known), above, lines_above):
            candidates.append(Sheet(worksheet, row, line, lines_above))
        above, lines_above = row, lines_above + bool(row)
    if not candidates:
        return None
    first, best = candidates[0], max(candidates, key=lambda one: header_matches(one.header, expected.known))
    names = names_without_header(first.header, header_matches(best.header, expected.known), expected.namer)
    return Sheet(worksheet, names, first.skipped - 1) if names else best
