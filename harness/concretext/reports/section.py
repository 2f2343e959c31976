"""One titled table of a report."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

DECIMALS = 3
UNDEFINED = "n/a"
DIRECTION_CONTROLS = {*range(0x202A, 0x202F), *range(0x2066, 0x206A)}


@dataclass(frozen=True)
class Estimate:
    """A figure, or None if it does not exist, with the two ends of its interval."""

    value: float | None
    interval: Sequence[float] | None = None

    def ends(self) -> list[float] | None:
        return list(self.interval) if self.interval else None


@dataclass(frozen=True)
class Marked:
    """A figure in a paper's table, which may be bold and carry a mark."""

    value: float | None
    is_bold: bool = False
    mark: str = ""


Cell = str | int | float | Estimate | Marked | None


@dataclass(frozen=True)
class Section:
    """One table of a report.

    Args:
        title: The heading; may be empty.
        columns: The columns' titles.
        rows: A cell for each column in each row: text, a number, an `Estimate` or None.
        note: A sentence below the table. A section with no rows shows just its title and note.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def without_empty(self, column: str) -> "Section":
        """The section without its last column, called `column`, if no row has any text there."""
        if self.columns[-1] != column or any(row[-1] for row in self.rows):
            return self
        return replace(self, columns=self.columns[:-1], rows=[row[:-1] for row in self.rows])

    def texts(self, escape: Callable[[str], str] = str, bold: str = "{}") -> list[list[str]]:
        """Each cell as text. `bold` is the format's template for a bold figure."""

        def text(cell: Cell) -> str:
            if isinstance(cell, Marked):
                return (bold if cell.is_bold else "{}").format(escape(cell_text(cell.value))) + escape(
                    cell.mark
                )
            return escape(cell_text(cell))

        return [list(map(text, row)) for row in self.rows]

    def numeric_columns(self) -> list[bool]:
        return [
            any(not isinstance(row[column], str) for row in self.rows) for column in range(len(self.columns))
        ]


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Marked):
        return cell_text(cell.value) + cell.mark
    if isinstance(cell, Estimate):
        ends = f" [{', '.join(map(cell_text, cell.interval))}]" if cell.interval else ""
        return cell_text(cell.value) + ends
    if isinstance(cell, float):
        return UNDEFINED if math.isnan(cell) else f"{cell:z.{DECIMALS}f}"
    return UNDEFINED if cell is None else printable(str(cell))


def printable(text: str) -> str:
    """One line of text, with the characters that would command a terminal spelled out."""
    if text.isprintable():
        return text
    return "".join(
        character.encode("unicode_escape").decode()
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or ord(character) in DIRECTION_CONTROLS
        else character
        for character in text
    )


def in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
