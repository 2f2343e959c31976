"""Tables whose rows are records: JSON and DataFrames."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any

from concretext.errors import InputError, UsageError, quoted
from concretext.tables.table import PART_ROWS, AbsentCell, Header, Table, TypedCell, check_size, column_key

if TYPE_CHECKING:
    import pandas as pd

JSON_REMEDY = "Write a flat JSON object for each item: one a line, or all in one array."


def read_json(name: str, text: IO[str]) -> Iterator[Table]:
    """JSON Lines, an array of objects, or an object that holds one such array."""
    titles: dict[str, str] = {}
    spellings: dict[str, str] = {}  # keys that differ only in case are one column, titled as first spelled
    # A first pass, so that the size is known before any cell is kept.
    for count, (_, record) in enumerate(_json_records(name, text), 1):
        titles |= {key: spellings.setdefault(column_key(key), key) for key in record if key not in titles}
        check_size(name, count, len(titles))
    header = list(dict.fromkeys(titles.values()))
    yield Header(name, header).of_rows([])
    records = _json_records(name, text)
    while batch := list(islice(records, PART_ROWS)):
        columns: dict[str, list[str]] = {title: [AbsentCell()] * len(batch) for title in header}
        for row, (line, record) in enumerate(batch):
            if len({titles[key] for key in record}) < len(record):
                raise InputError(f"{name}, line {line}: two keys are named alike. Keep only one.")
            for key, value in record.items():
                columns[titles[key]][row] = _json_cell(value)
        yield Table(name, header, list(columns.values()), [line for line, _ in batch])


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


def _json_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    is_nested = isinstance(value, list | dict)
    return TypedCell.of(value, json.dumps(value, ensure_ascii=False) if is_nested else _cell(value))


def _json_records(name: str, text: IO[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, value in _json_values(name, text):
        if not isinstance(value, dict):
            raise InputError(
                f"{name}, line {line}: this is a {type(value).__name__}, not an item's row. {JSON_REMEDY}"
            )
        if value and all(isinstance(inner, dict | list) for inner in value.values()):
            keys = ", ".join(map(quoted, islice(value, 5)))
            raise InputError(
                f"{name}, line {line}: this object holds lists or objects under {keys}. {JSON_REMEDY}"
            )
        yield line, value


def _json_values(name: str, text: IO[str]) -> Iterator[tuple[int, object]]:
    """Each line's value or, if the file is one document, each entry of its array with its place in that."""
    text.seek(0)
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    start = list(islice(lines, 2))
    is_json_lines = (
        len(start) > 1 and start[0][1].lstrip().startswith("{") and start[1][1].lstrip().startswith("{")
    )
    if is_json_lines and not start[0][1].rstrip().endswith("["):
        yield from ((number, _parse_json(name, line, number)) for number, line in chain(start, lines))
        return
    text.seek(0)
    document = _parse_json(name, text.read(), 1)
    if isinstance(document, dict):
        arrays = [value for value in document.values() if isinstance(value, list) and value]
        arrays = [array for array in arrays if isinstance(array[0], dict)]
        document = arrays[0] if len(arrays) == 1 else [document]
    yield from enumerate(document, 1)


def _parse_json(name: str, text: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip())
    except (ValueError, RecursionError) as error:
        line, cause = first_line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", error)
        raise InputError(f"{name}, line {line}: this is not valid JSON ({cause}). {JSON_REMEDY}") from None
