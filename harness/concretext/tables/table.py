"""A table of text cells that remembers where each row came from."""

import re
from array import array
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from concretext.errors import InputError, quoted
from concretext.tables.sources import MAX_ROWS, past_limit

MAX_CELLS = 50_000_000
SHARED_CELLS = 50_000


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """A column's name without the letter case and spacing that people vary."""
    return re.sub(r"[\s_-]+", "_", name.strip().lstrip("\ufeff#").strip()).casefold()


def header_matches(cells: Iterable[str], known: Collection[str]) -> int:
    return len({column_key(cell) for cell in cells} & {column_key(name) for name in known})


@dataclass
class Table:
    name: str
    header: list[str]
    columns: list[list[str]]
    lines: Sequence[int]
    overfull_lines: list[int] = field(default_factory=list)
    """Lines with more cells than the header, whose cells cannot be trusted."""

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

    def take(self, rows: Sequence[int]) -> "Table":
        if rows == range(len(self)):
            return self
        columns = [[column[row] for row in rows] for column in self.columns]
        return Table(self.name, self.header, columns, [self.lines[row] for row in rows], self.overfull_lines)


class TableBuilder:
    """Turns batches of rows into columns, dropping empty rows and repeats of the header."""

    def __init__(self, name: str, header: list[str]) -> None:
        titles = [title.strip() for title in header]
        while titles and not titles[-1]:
            titles.pop()
        self._raw_header = header
        self._lines = array("i")
        # Equal cells share one string, which halves the memory of a large file.
        self._shared: list[dict[str, str]] = [{} for _ in titles]
        self.table = Table(name, titles, [[] for _ in titles], self._lines)

    def add_rows(self, rows: Iterable[tuple[int, list[str]]]) -> None:
        """Add rows of any length, each with its line."""
        width = len(self._shared)
        kept, lines = [], []
        for line, row in rows:
            if "".join(row).strip() and row != self._raw_header:
                if len(row) != width:
                    if "".join(row[width:]).strip():
                        self.table.overfull_lines.append(line)
                    row = row[:width] + [""] * (width - len(row))
                kept.append(row)
                lines.append(line)
        self._extend(list(zip(*kept, strict=True)), lines)

    def add_columns(self, columns: list[list[str]], lines: range) -> None:
        """The quicker way for rows that are all as long as the header."""
        first = columns[0]
        if (
            len(columns) == len(self._shared)
            and all(map(str.strip, first))
            and self._raw_header[0] not in first
        ):
            self._extend(columns, lines)
        else:
            self.add_rows(zip(lines, map(list, zip(*columns, strict=True)), strict=True))

    def _extend(self, columns: Sequence[Sequence[str]], lines: Sequence[int]) -> None:
        self._lines.extend(lines)
        if len(self._lines) > MAX_ROWS:
            raise past_limit(self.table.name, f"{MAX_ROWS:,} rows")
        if len(self._lines) * len(self._shared) > MAX_CELLS:
            raise past_limit(self.table.name, f"{MAX_CELLS:,} cells")
        for column, shared, cells in zip(self.table.columns, self._shared, columns, strict=False):
            column.extend(map(shared.setdefault, cells, cells) if len(shared) < SHARED_CELLS else cells)
