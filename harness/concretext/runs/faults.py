"""What is wrong with a run file. No fault quotes a gold sentence or rating, so all can be published."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from concretext.errors import InputError
from concretext.reports.section import printable
from concretext.tables.table import Table

MAX_LISTED = 25


@dataclass(frozen=True)
class Fault:
    file: str
    cause: str
    remedy: str = ""
    line: int | None = None

    @classmethod
    def of_error(cls, file: str, error: Exception) -> "Fault":
        return cls(file, str(error).removeprefix(file).lstrip(":, "))

    @property
    def explanation(self) -> str:
        place = f"line {self.line}: " if self.line else ""
        return printable(f"{place}{self.cause} {self.remedy}".strip())

    def __str__(self) -> str:
        return (
            printable(self.file) + (", " if self.explanation.startswith("line ") else ": ") + self.explanation
        )


class InvalidRunError(InputError):
    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = list(faults)


def row_faults(table: Table, rows: Sequence[int], cause: Callable[[int], str], remedy: str) -> list[Fault]:
    """A fault for each row, or one for them all when they are many."""
    if len(rows) <= MAX_LISTED:
        return [Fault(table.name, f"{cause(row)}.", remedy, table.lines[row]) for row in rows]
    others = spans([str(table.lines[row]) for row in rows[1:]])
    summary = f"{cause(rows[0])}, and {len(rows) - 1:,} more rows have this fault (lines {others})."
    return [Fault(table.name, summary, remedy, table.lines[rows[0]])]


def spans(labels: Sequence[str]) -> str:
    """`1-3, 7` for 1, 2, 3 and 7, cut short when long."""
    stretches: list[list[str]] = []
    for label in labels:
        last = stretches[-1][-1] if stretches else ""
        if re.fullmatch(r"\d{1,18}", last) and label == str(int(last) + 1):
            stretches[-1].append(label)
        elif len(stretches) < MAX_LISTED:
            stretches.append([label])
        else:
            stretches.append(["..."])
            break
    return ", ".join(f"{part[0]}-{part[-1]}" if len(part) > 2 else ", ".join(part) for part in stretches)
