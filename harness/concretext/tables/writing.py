"""Writing tables as data files, with each cell as it was read."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Literal

from concretext.errors import InputError
from concretext.progress import log
from concretext.tables.table import PART_ROWS, TypedCell

Rows = Iterable[Sequence[object]]

MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_CELL = 32_767
SEPARATORS = {"csv": ",", "tsv": "\t"}
FORMULA = re.compile(
    r"(?s)\s*(?:=|[-+](?![\d.,]*([eE][-+]?\d+)?%?$)\S+$|[-+@].{0,200}?(?:[^\W\d][\w.]*\(|\|.*!))"
)
"""What a spreadsheet would run: `=` and anything, or a sign and one word, or a sign and then a call."""
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def format_tsv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """A whole TSV file, which `read_table` reads back exactly."""
    return _delimited(chain([header], rows), "\t")


def format_rows(
    header: Sequence[str], rows: Rows, format: str, *, quotes_text: bool = False
) -> Iterator[str]:
    """A table as `csv`, `tsv`, `json` or `jsonl`, a piece at a time. None and NaN are empty cells."""
    if format in ("json", "jsonl"):
        pieces = _json(header, rows, is_array=format == "json")
    else:
        pieces = _for_spreadsheets(chain([header], rows), SEPARATORS[format], quotes_text)
    # JSON can hold half of an emoji, which UTF-8 cannot.
    return (piece.encode(errors="backslashreplace").decode() for piece in pieces)


def write_workbook(file: IO[bytes], header: Sequence[str], rows: Rows) -> None:
    """Write an xlsx workbook of one sheet, in which text stays text, even `007` and `=1+1`."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"

    def sheet_cell(cell: object, number: int) -> object:
        value = cell_value(cell)
        is_exact = isinstance(value, int | float) and abs(value) < 10**15  # a sheet keeps 15 digits
        if cell is None or cell == "":
            return None
        if is_exact or not isinstance(value, str | list | dict | int | float):
            return value
        text = NOT_IN_XML.sub(lambda character: f"_x{ord(character[0]):04X}_", str(cell))
        if len(text) > MAX_SHEET_CELL:
            raise _too_large(f"Row {number:,} has a cell of more than {MAX_SHEET_CELL:,} characters")
        written = WriteOnlyCell(sheet, text)
        written.data_type, written.number_format = "s", "@"
        return written

    try:
        for number, row in enumerate(chain([header], rows), 1):
            if number > MAX_SHEET_ROWS:
                raise _too_large(f"The table has more than {MAX_SHEET_ROWS:,} rows")
            sheet.append([sheet_cell(cell, number) for cell in row])
    finally:
        workbook.save(file)  # only saving closes and removes openpyxl's temporary file


def cell_value(cell: object) -> object:
    """The number, date or other value that a cell had in a workbook or in JSON; otherwise the cell itself."""
    return cell.value if isinstance(cell, TypedCell) else cell


def _delimited(rows: Iterable[Iterable[object]], separator: str, quotes_text: bool = False) -> str:
    text = io.StringIO()
    quoting: Literal[0, 2] = csv.QUOTE_NONNUMERIC if quotes_text else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    return text.getvalue()


def _for_spreadsheets(rows: Iterator[Sequence[object]], separator: str, quotes_text: bool) -> Iterator[str]:
    """CSV has no way to say that a cell is text, so one that would run as a formula gets an apostrophe."""
    formulas = 0
    while part := [list(row) for row in islice(rows, PART_ROWS)]:
        for row in part:
            for column, cell in enumerate(row):
                if isinstance(cell, str) and FORMULA.match(cell):
                    row[column] = f"'{cell}"
                    formulas += 1
                elif isinstance(cell, float) and math.isnan(cell):
                    row[column] = None
        yield _delimited(part, separator, quotes_text)
    if formulas:
        log.warning(
            "An apostrophe was put before %s of the cells, which a spreadsheet would run as formulas. "
            "JSON keeps them exactly as they are, and so does the xlsx of `rate`.",
            f"{formulas:,}",
        )


def _json(header: Sequence[str], rows: Rows, *, is_array: bool) -> Iterator[str]:
    if len(set(header)) < len(header):
        raise InputError("Two columns have the same name, which JSON does not allow. Write CSV or xlsx.")
    before = "[\n" if is_array else ""
    for row in rows:
        values = (None if isinstance(one, float) and math.isnan(one) else one for one in map(cell_value, row))
        yield before + json.dumps(dict(zip(header, values, strict=True)), ensure_ascii=False, default=str)
        before = ",\n" if is_array else "\n"
    yield "\n]\n" if is_array else "\n"


def _too_large(cause: str) -> InputError:
    return InputError(f"{cause}, which xlsx cannot hold. Write CSV or TSV instead.")
