"""Writing tables as data files, with each cell as it was read."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from types import SimpleNamespace
from typing import IO, Literal

from concretext.errors import InputError
from concretext.progress import log
from concretext.tables.table import PART_ROWS, AbsentCell, TypedCell

Rows = Iterable[Sequence[object]]

MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_COLUMNS = 16_384
MAX_SHEET_CELL = 32_767
SEPARATORS = {"csv": ",", "tsv": "\t"}
FORMULA = re.compile(
    r"(?s)\s*(?:=|[-+](?![\d.,]*([eE][-+]?\d+)?%?$)\S+$|[-+@].{0,200}?(?:[^\W\d][\w.]*\(|\|.*!))"
)
"""What a spreadsheet would run: `=` and anything, or a sign and one word, or a sign and then a call."""
DECIMAL_COMMA = re.compile(r"-?[\d.]+,\d+")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
"""What a workbook must spell as `_xHHHH_`, including text that looks like such a code."""


def format_tsv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """A whole TSV file, which `read_table` reads back exactly."""
    return _delimited(chain([header], rows), "\t")


def format_rows(
    header: Sequence[str], rows: Rows, format: str, *, quotes_text: bool = False, separator: str = ""
) -> Iterator[str]:
    """A table as `csv`, `tsv`, `json` or `jsonl`, a piece at a time. None and NaN are empty cells."""
    if format in ("json", "jsonl"):
        pieces = _json(header, rows, is_array=format == "json")
    else:
        pieces = _for_spreadsheets(chain([header], rows), separator or SEPARATORS[format], quotes_text)
    # JSON can hold half of an emoji, which UTF-8 cannot.
    return (piece.encode(errors="backslashreplace").decode() for piece in pieces)


def write_workbook(file: IO[bytes], header: Sequence[str], rows: Rows, description: str = "") -> None:
    """Write an xlsx workbook of one sheet, in which text stays text, even `007` and `=1+1`."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    workbook.properties.description = description
    sheet = workbook.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"

    def sheet_cell(cell: object) -> object:
        value = cell_value(cell)
        if cell is None or cell == "":
            return None
        if isinstance(value, float) and math.isfinite(value):
            written = WriteOnlyCell(sheet, repr(float(value)))  # openpyxl would round off the last digit
            written.data_type = "n"
        elif isinstance(value, str | list | dict | float) or (
            isinstance(value, int) and abs(value) >= 10**15
        ):
            written = WriteOnlyCell(sheet, "")
            # Setting `value` would cut the text at a length that counts each code as seven characters.
            written._value = NOT_IN_XML.sub(lambda character: f"_x{ord(character[0]):04X}_", str(cell))  # type: ignore[attr-defined]
            written.data_type, written.number_format = "s", "@"
        else:
            written = WriteOnlyCell(sheet, value)  # type: ignore[arg-type]
        if number_format := getattr(cell, "number_format", None):
            written.number_format = number_format
        return written

    try:
        for row in fitting_a_sheet(header, rows):
            sheet.append(list(map(sheet_cell, row)))
    finally:
        workbook.save(file)  # only saving closes and removes openpyxl's temporary file


def fitting_a_sheet(header: Sequence[str], rows: Rows) -> Iterator[Sequence[object]]:
    """The header and the rows, up to any that a sheet cannot hold, which is refused."""
    if len(header) > MAX_SHEET_COLUMNS:
        raise _too_large(f"The table has more than {MAX_SHEET_COLUMNS:,} columns")
    for number, row in enumerate(chain([header], rows), 1):
        if number > MAX_SHEET_ROWS:
            raise _too_large(f"The table has more than {MAX_SHEET_ROWS:,} rows")
        if any(isinstance(cell, str) and len(cell) > MAX_SHEET_CELL for cell in row):
            raise _too_large(f"Row {number:,} has a cell of more than {MAX_SHEET_CELL:,} characters")
        yield row


def has_decimal_commas(rows: Iterable[Sequence[str]]) -> bool:
    return any(DECIMAL_COMMA.fullmatch(cell) for row in rows for cell in row)


def with_decimal_commas(rows: Rows) -> Rows:
    return (
        [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows
    )


def cell_value(cell: object) -> object:
    """The number, date or other value that a cell had in a workbook or in JSON; otherwise the cell itself."""
    return cell.value if isinstance(cell, TypedCell) else cell


def _delimited(rows: Iterable[Iterable[object]], separator: str, quotes_text: bool = False) -> str:
    lines: list[str] = []
    quoting: Literal[0, 2] = csv.QUOTE_NONNUMERIC if quotes_text else csv.QUOTE_MINIMAL
    # `csv` quotes a carriage return only if its own lines end with one.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=separator, quoting=quoting).writerows(rows)
    return "".join([line.removesuffix("\r\n") + "\n" for line in lines])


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
        record = {
            title: None if isinstance(value, float) and math.isnan(value) else value
            for title, cell, value in zip(header, row, map(cell_value, row), strict=True)
            if not isinstance(cell, AbsentCell)
        }
        yield before + json.dumps(record, ensure_ascii=False, default=str)
        before = ",\n" if is_array else "\n"
    yield "\n]\n" if is_array else "\n"


def _too_large(cause: str) -> InputError:
    return InputError(f"{cause}, which xlsx cannot hold. Write CSV or TSV instead.")
