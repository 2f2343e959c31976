"""Tables whose cells are typed values: JSON, workbooks and DataFrames."""

import io
import json
import warnings
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import IO, TYPE_CHECKING

from concretext.errors import InputError, UsageError
from concretext.tables.sources import MAX_HEADER_LINE, Source, open_archive
from concretext.tables.table import Table, TableBuilder, column_key, header_matches

if TYPE_CHECKING:
    import pandas as pd


def read_json(name: str, text: IO[str]) -> Table:
    """JSON Lines, or one JSON array of objects."""
    titles: dict[str, str] = {}
    columns: dict[str, list[str]] = {}
    lines: list[int] = []
    for line, record in _json_records(name, text):
        if not isinstance(record, dict) or (
            record and all(isinstance(v, dict | list) for v in record.values())
        ):
            raise InputError(f"{name}, line {line}: not an item's row. Write a flat JSON object for each.")
        for key, value in record.items():
            if key not in titles:
                titles[key] = column_key(key)
            column = columns.setdefault(titles[key], [])
            if len(column) > len(lines):
                raise InputError(f"{name}, line {line}: two keys are named {key}. Keep only one.")
            column.extend([""] * (len(lines) - len(column)) + [_cell(value)])
        lines.append(line)
    padded = [column + [""] * (len(lines) - len(column)) for column in columns.values()]
    return Table(name, list(columns), padded, lines)


def read_workbook(source: Source, known: Collection[str]) -> Table:
    """The one sheet that has the known columns."""
    sheets = list(_sheets(source, known))
    most = max((header_matches(table.header, known) for _, table in sheets), default=0)
    best = [(title, table) for title, table in sheets if header_matches(table.header, known) == most]
    if len(best) > 1 and most:
        titles = ", ".join(repr(title) for title, _ in best)
        raise InputError(f"{source.name}: sheets {titles} have the same columns. Save each in its own file.")
    return best[0][1] if best else Table(source.name, [], [], [])


def read_frame(name: str, frame: "pd.DataFrame") -> Table:
    if not hasattr(frame, "columns"):
        raise UsageError(f"Give a path, or a DataFrame with named columns, not a {type(frame).__name__}.")
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    values = frame.astype(object).where(frame.notna(), None)
    columns = [list(map(_cell, column.tolist())) for _, column in values.items()]
    return Table(name, [str(title) for title in frame.columns], columns, range(1, len(frame) + 1))


def _cell(value: object) -> str:
    return "" if value is None else str(value)


def _json_records(name: str, text: IO[str]) -> Iterator[tuple[int, object]]:
    number = 0
    try:
        for number, line in enumerate(text, 1):
            if line.lstrip().startswith("["):
                yield from enumerate(json.loads(line + text.read()), 1)
            elif line.strip():
                yield number, json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        raise InputError(
            f"{name}, line {number}: this is not valid JSON ({cause}). Write one complete object a line."
        ) from None


def _sheets(source: Source, known: Collection[str]) -> Iterator[tuple[str, Table]]:
    from openpyxl import load_workbook

    with open_archive(source.name, io.BytesIO(source.data)), warnings.catch_warnings(action="ignore"):
        try:
            for sheet in load_workbook(io.BytesIO(source.data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # the declared size is often wrong
                table = _sheet_table(source.name, sheet.iter_rows(values_only=True), known)
                if table.header:
                    yield sheet.title, table
        except InputError:
            raise
        except Exception as error:  # openpyxl passes on whatever its parsers raise
            raise InputError(
                f"{source.name}: not a readable xlsx workbook ({error}). Save it as xlsx, TSV or CSV. "
                "An archive inside an archive is not opened."
            ) from None


def _sheet_table(name: str, values: Iterable[Iterable[object]], known: Collection[str]) -> Table:
    rows = enumerate((list(map(_cell, row)) for row in values), 1)
    top = list(islice(rows, MAX_HEADER_LINE))
    header_line, header = max(
        top, key=lambda entry: (header_matches(entry[1], known), any(entry[1])), default=(0, [])
    )
    builder = TableBuilder(name, header)
    for line, row in chain(top[header_line:], rows) if builder.table.header else ():
        builder.add_rows([(line, row[: len(builder.table.header)])])
    return builder.table
