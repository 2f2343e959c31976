"""Items as the DataFrames that predictors take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from concretext.errors import InputError
from concretext.running.sources import read_source
from concretext.tables.cells import parse_number
from concretext.tables.reading import TableLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.items import Items
from concretext.tasks.loading import TaskLike, load_task
from concretext.toolkit.words import target_span


@dataclass
class ItemFrames:
    """Checks every item at once, then makes frames of any few, so that no second copy of all is held."""

    items: Items

    def __post_init__(self) -> None:
        self.targets, self.texts = self._filled("target"), self._filled("text")
        cells = self._filled("token_index")
        numbers = {cell: parse_number(cell) for cell in set(cells)}
        positions = (self._position(row, cell, numbers[cell]) for row, cell in enumerate(cells))
        self._positions = np.fromiter(positions, np.int64, len(cells))

    def frame(self, rows: slice = slice(None)) -> pd.DataFrame:
        tags = (self.items.cells("pos") or [])[rows]
        return pd.DataFrame(
            {
                "target": [target.strip() for target in self.targets[rows]],
                "pos": [tag.strip().upper() for tag in tags] or "",
                "token_index": self._positions[rows],
                "text": self.texts[rows],
                "language": self.items.language,
            }
        )

    def batches(self, size: int) -> Iterator[pd.DataFrame]:
        return (self.frame(slice(start, start + size)) for start in range(0, len(self.items), size))

    def check_ids(self) -> None:
        """On a copy, so that the index of ids is not kept."""
        if self.items.cells("id"):
            _ = replace(self.items).row_of_id

    def _filled(self, role: str) -> list[str]:
        cells = self.items.table.require(*self.items.task.columns[role])
        if not all(map(str.strip, cells)):
            row = next(row for row, cell in enumerate(cells) if not cell.strip())
            raise self._fault(row, f"{self.items.task.column_name(role)} is empty. Fill it in.")
        return cells

    def _position(self, row: int, cell: str, number: float) -> int:
        """An index past the end of its text gives way to the target, if that is there."""
        if not (number >= 0 and number.is_integer()):
            name = self.items.task.column_name("token_index")
            raise self._fault(row, f"{name} {cell[:12]!r} is no whole number. Count the tokens from 0.")
        text = self.texts[row]
        position = int(min(number, len(text)))
        if len(text.split(maxsplit=position)) > position:
            return position
        try:
            start, _ = target_span(text, position, self.targets[row], self.items.language)
        except (InputError, ValueError):
            raise self._fault(row, f"the text has no token {cell[:12]}. Count its tokens from 0.") from None
        return len(text[: start + 1].split()) - 1

    def _fault(self, row: int, message: str) -> InputError:
        return InputError(f"{self.items.table.name}, line {self.items.table.lines[row]}: {message}")


def whole_frame(parts: Sequence[Items]) -> pd.DataFrame:
    return pd.concat([ItemFrames(part).frame() for part in parts], ignore_index=True)


def load_items(
    items: TableLike, *, task: TaskLike = DEFAULT_TASK, lang: str | None = None
) -> tuple[pd.DataFrame, "pd.Series[float] | None"]:
    """A file or split as `fit` takes it: the items, and apart from them their ratings, if there are any."""
    loaded = load_task(task)
    parts = read_source(loaded, items, loaded.languages, lang)
    if not all(part.is_rated for part in parts):
        return whole_frame(parts), None
    return whole_frame(parts), pd.Series(np.concatenate([part.ratings for part in parts]), name="rating")
