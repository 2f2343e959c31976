"""One titled table of a report."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

UNDEFINED = "n/a"
DIRECTION_CONTROLS = {*range(0x202A, 0x202F), *range(0x2066, 0x206A)}


@dataclass(frozen=True)
class Estimate:
    value: float | None
    interval: Sequence[float] | None = None


Cell = str | int | float | Estimate | None


@dataclass(frozen=True)
class Section:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def texts(self) -> list[list[str]]:
        return [[cell_text(cell) for cell in row] for row in self.rows]

    def numeric_columns(self) -> list[bool]:
        return [
            any(not isinstance(row[column], str) for row in self.rows) for column in range(len(self.columns))
        ]


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        ends = f" [{', '.join(map(cell_text, cell.interval))}]" if cell.interval else ""
        return cell_text(cell.value) + ends
    if isinstance(cell, float):
        return UNDEFINED if math.isnan(cell) else f"{cell:z.3f}"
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
