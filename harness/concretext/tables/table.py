"""A table of text cells that remembers where each row came from."""

import re
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from concretext.errors import InputError, counted, quoted
from concretext.tables.sources import MAX_ROWS, past_limit

MAX_CELLS = 50_000_000
SHARED_CELLS = 50_000
PART_ROWS = 500  # few enough lists at a time not to wake the garbage collector

ColumnNamer = Callable[[list[str]], list[str] | None]
"""Given a file's first row, the names of its columns if that row is data and no header; otherwise None."""


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """A column's name without the letter case and spacing that people vary."""
    return re.sub(r"[\s_-]+", "_", name.strip().lstrip("\ufeff#").strip()).casefold()


def header_matches(cells: Iterable[str], known: Collection[str]) -> int:
    return len({column_key(cell) for cell in cells} & {column_key(name) for name in known})


class Expected(NamedTuple):
    """What a reader looks for in a file."""

    known: Collection[str]
    """The column names by which the header is recognised."""
    namer: ColumnNamer | None = None
    verbatim: bool = False
    """Keep empty rows, repeats of the header and line ends in cells, so that the table can be given back."""


def may_be_a_row(cells: list[str], matches: int, above: list[str], rows_above: int) -> bool:
    """Whether a line with a column's name is more likely an item, like the word "word" in a list of words.

    A title is narrower than the header below it. Above a single column, only one line can be a title.
    """
    width, width_above = (sum(bool(cell.strip()) for cell in row) for row in (cells, above))
    return matches == 1 and width_above >= width and (width > 1 or rows_above > 1)


def names_without_header(
    first_row: list[str], most_matches: int, namer: ColumnNamer | None
) -> list[str] | None:
    """The columns' names if the file has no header. A single known name may be a target word."""
    return namer(first_row) if namer and most_matches < 2 else None


class TypedCell(str):
    """The text of a number, date or other value from a workbook or JSON, which a writer can give back."""

    value: object
    number_format: str | None = None

    @classmethod
    def of(cls, value: object, text: str, number_format: str | None = None) -> "TypedCell":
        cell = cls(text)
        cell.value, cell.number_format = value, number_format
        return cell


class AbsentCell(TypedCell):
    """Stands for a key that a JSON object lacks."""

    value = None


@dataclass
class Table:
    """Columns of text cells under a header. `lines` gives each row's line in the file called `name`."""

    name: str
    header: list[str]
    columns: list[list[str]]
    lines: Sequence[int]
    overfull_lines: list[int] = field(default_factory=list)
    """Lines with more cells than the header, whose cells cannot be trusted."""
    separator: str = ""
    """That of a delimited file with several columns."""
    lines_above: int = 0
    """How many lines with text stand above the header."""

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, *names: str) -> list[str] | None:
        """The column with the first of these names that the header has, in any letter case."""
        for name in names:
            found = [i for i, title in enumerate(self.header) if column_key(title) == column_key(name)]
            if len(found) > 1:  # pandas' reset_index() adds an `index` beside the task's INDEX
                found = [i for i in found if self.header[i] != "index"] or found
            if len(found) > 1:
                raise InputError(f"{self.name}: {len(found)} columns are named {name}. Keep only one.")
            if found:
                return self.columns[found[0]]
        return None

    def require(self, *names: str) -> list[str]:
        column = self.column(*names)
        if column is None:
            raise InputError(
                f"{self.name}: there is no {names[0]} column; the header has {self.describe_header()}. "
                "Add the column, or correct its name."
            )
        return column

    def describe_header(self) -> str:
        return ", ".join(map(quoted, self.header[:12]))

    def describe_lines_above(self) -> str:
        skipped = counted(self.lines_above, "line")
        return f"{self.name}: skipped {skipped} above the header, which has {self.describe_header()}."

    def take(self, rows: Sequence[int]) -> "Table":
        if rows == range(len(self)):
            return self
        columns = [[column[row] for row in rows] for column in self.columns]
        return Table(self.name, self.header, columns, [self.lines[row] for row in rows], self.overfull_lines)


def joined(parts: Iterable[Table], *, saves_memory: bool = True) -> Table:
    """The rows of one or more parts of a file, as one table.

    With `saves_memory`, cells with equal text share one string, which halves the size of a large table.
    """
    rest = iter(parts)
    first = next(rest)
    lines = array("i")
    whole = replace(first, columns=[[] for _ in first.header], lines=lines, overfull_lines=[])
    most_shared = SHARED_CELLS if saves_memory else 0
    seen: list[dict[str, str]] = [{} for _ in first.header]
    for part in chain([first], rest):
        lines.extend(part.lines)
        whole.overfull_lines += part.overfull_lines
        check_size(whole.name, len(lines), len(whole.header))
        for column, shared, cells in zip(whole.columns, seen, part.columns, strict=True):
            column.extend(map(shared.setdefault, cells, cells) if len(shared) < most_shared else cells)
    return whole


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise past_limit(name, f"{MAX_ROWS:,} rows")
    if rows * columns > MAX_CELLS:
        raise past_limit(name, f"{MAX_CELLS:,} cells")


class Header:
    """Turns the rows below a file's header into tables, without empty rows or repeats of the header."""

    def __init__(
        self, name: str, cells: list[str], verbatim: bool = False, separator: str = "", lines_above: int = 0
    ) -> None:
        self.titles = [cell.strip() for cell in cells]
        while self.titles and not self.titles[-1]:
            self.titles.pop()
        is_wide = len(self.titles) > 1
        # In a list of words under the title "word", that word is an item.
        self._repeat = cells if is_wide else []
        self._table = partial(
            Table, name, self.titles, separator=separator if is_wide else "", lines_above=lines_above
        )
        self._verbatim = verbatim
        self._blank_lines = array("i")

    def of_rows(self, rows: Iterable[tuple[int, list[str]]]) -> Table:
        """A table of rows of any length, each given with its line."""
        width = len(self.titles)
        kept, lines, overfull = [], [], []
        for line, row in self._up_to_the_last(rows) if self._verbatim else rows:
            if self._verbatim or ("".join(row).strip() and row != self._repeat):
                if "".join(row[width:]).strip():
                    overfull.append(line)
                kept.append(row[:width] + [""] * (width - len(row)))
                lines.append(line)
        columns = list(map(list, zip(*kept, strict=True))) or [[] for _ in self.titles]
        return self._table(columns, lines, overfull)

    def of_columns(self, columns: list[list[str]], lines: range) -> Table:
        """The quicker way, for rows that are already split into columns."""
        first = columns[0]
        may_repeat = self._repeat and self._repeat[0] in first
        is_whole = len(columns) == len(self.titles) and all(map(str.strip, first))
        if is_whole and not may_repeat and not self._blank_lines:
            return self._table(columns, lines)
        rows = ([] if row == ("",) else list(row) for row in zip(*columns, strict=True))
        return self.of_rows(zip(lines, rows, strict=True))

    def _up_to_the_last(self, rows: Iterable[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
        """A blank line is a row only if another row follows it."""
        for line, row in rows:
            if row:
                yield from ((blank, []) for blank in self._blank_lines)
                del self._blank_lines[:]
                yield line, row
            else:
                self._blank_lines.append(line)
