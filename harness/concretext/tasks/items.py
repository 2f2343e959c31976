"""The items of one language, with their ratings if the file has them."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from concretext.errors import InputError, MissingError, quoted
from concretext.tables.cells import hashes, id_keys, parse_numbers, text_key
from concretext.tables.table import Table
from concretext.tasks.task import POOLED, Task

UNMATCHED = -1
FORMERLY = "FORMERLY"
"""The column in which `task release --refresh` keeps a corrected item's earlier cells, as JSON."""
NO_RATING = {"", "na", "n/a", "#n/a", "nan", "null", "none"}
"""What spreadsheets, R and pandas write for a missing number, in lower case."""


@dataclass(eq=False)
class Items:
    """The rows of a table that are in one language, read by the roles of the task's columns."""

    task: Task
    language: str
    table: Table
    rating_roles: Sequence[str] = ("rating",)
    """The columns that may hold the ratings. Training files may also call them scores."""

    def __len__(self) -> int:
        return len(self.table)

    def cells(self, role: str) -> list[str] | None:
        return self.task.column(self.table, role)

    @cached_property
    def ids(self) -> list[str]:
        """An item with no id has its row number among the items of its language, from 1."""
        cells = self.cells("id")
        if cells is None:
            return list(map(str, range(1, len(self) + 1)))
        return id_keys(cells)

    @cached_property
    def row_of_id(self) -> dict[str, int]:
        self.check_ids()
        return dict(zip(self.ids, range(len(self)), strict=True))

    def check_ids(self) -> None:
        """Raise an error that names the first empty or repeated id, if there is one."""
        seen: dict[str, int] = {}
        for row, key in enumerate(self.ids):
            if not key:
                raise self.fault(row, f"{self.task.column_name('id')} is empty. Give each item an id.")
            if seen.setdefault(key, row) != row:
                again = self.table.lines[row]
                raise self.fault(seen[key], f"id {key} is on line {again} too. Give each item its own id.")

    def rows_of(self, ids: Sequence[str]) -> NDArray[np.intp]:
        """`row_of_id` for many ids at once; UNMATCHED for an unknown one."""
        order, known = self._ids_by_hash
        asked = hashes(ids)
        by_hash = np.argsort(asked)  # searching in order keeps to the processor's cache
        places = np.empty_like(by_hash)
        places[by_hash] = np.searchsorted(known, asked[by_hash]).clip(max=len(self) - 1)
        return np.where(known[places] == asked, order[places], UNMATCHED)

    @cached_property
    def former_versions(self) -> dict[int, list[dict[str, str]]]:
        """For the row of each corrected item, its earlier cells by role. Runs made before may quote them."""
        cells = self.table.column(FORMERLY) or []
        try:
            return {row: list(map(dict, json.loads(cell))) for row, cell in enumerate(cells) if cell.strip()}
        except (TypeError, ValueError):
            raise InputError(
                f"{self.table.name}: its {FORMERLY} column is damaged. Restore it, or delete the column."
            ) from None

    def spellings(self, row: int, role: str) -> list[str]:
        """An item's cell as it is now, and as it was before any correction."""
        now = (self.cells(role) or [])[row]
        return [now, *(cells.get(role, now) for cells in self.former_versions.get(row, []))]

    @cached_property
    def _ids_by_hash(self) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        own = hashes(self.ids)
        order = np.argsort(own)
        if not (np.diff(own[order]).all() and all(self.ids)):
            self.check_ids()
        return order, own[order]

    @cached_property
    def sentence_keys(self) -> set[str]:
        return set(map(text_key, self.cells("text") or []))

    @property
    def is_rated(self) -> bool:
        return any(cell.strip().lower() not in NO_RATING for cell in self.rating_cells())

    @cached_property
    def is_scored(self) -> NDArray[np.bool_]:
        """For each item, whether it counts: it is not in `rules.unscored`, nor a gold row with no rating."""
        scored = self._has_rating() if self.is_rated else np.ones(len(self), bool)
        if unscored := set(self.task.rules.unscored.get(self.language, ())):
            scored &= [key not in unscored for key in self.ids]
        return scored

    @cached_property
    def scored(self) -> "Items":
        """The items on which runs are measured."""
        if not self.is_scored.any():
            raise InputError(
                f"{self.table.name}: every item is unscored. Correct rules.unscored in task.toml."
            )
        return self._where(self.is_scored)

    def with_ratings(self) -> "Items":
        """Without the rows that have no rating, unless that would leave none."""
        return self._where(self._has_rating()) if self.is_rated else self

    @cached_property
    def ratings(self) -> NDArray[np.float64]:
        """Every item's rating. A gold file may lack some, so ask its `scored` items."""
        if not self.is_rated:
            names = " or ".join(self.task.columns["rating"][:2])
            raise MissingError(
                f"{self.table.name} holds no ratings (a column {names}). Give a file that does; "
                "to check a run against unlabelled items, use `concretext validate`."
            )
        cells, scale = self.rating_cells(), self.task.scale
        ratings = self._rating_numbers
        bad = np.flatnonzero(~((ratings >= scale.low) & (ratings <= scale.high)))
        if len(bad):
            others = f", nor are {len(bad) - 1:,} more" if len(bad) > 1 else ""
            raise self.fault(
                int(bad[0]),
                f"the rating {quoted(cells[bad[0]])} is not a number from {scale}{others}. "
                "Correct the file, or the task's scale.",
            )
        return ratings

    @cached_property
    def breakdown(self) -> dict[str, dict[str, NDArray[np.intp]]]:
        return {column: self.groups(column) for column in self.task.breakdown}

    def groups(self, column: str) -> dict[str, NDArray[np.intp]]:
        """The rows of each value of a column. Spellings that differ by case are one value."""
        cells = self.table.column(column) or []
        labels: dict[str, str] = {POOLED: f"{POOLED} (as a value)", "": "(empty)"}
        for cell, _ in Counter(cells).most_common():
            labels.setdefault(cell.strip().casefold(), cell.strip())
        keys, codes = _folded_codes(cells)
        return {labels[key]: np.flatnonzero(codes == code) for code, key in enumerate(keys)}

    @cached_property
    def target_codes(self) -> NDArray[np.intp]:
        """A number for each item's target lemma. Without targets, each item stands alone."""
        cells = self.cells("target")
        return _folded_codes(cells)[1] if cells and any(cells) else np.arange(len(self))

    def digest(self) -> str:
        """A hash of everything that can change a score. Saving the file another way does not change it."""
        digest = hashlib.sha256("\n".join([self.language, *self.ids]).encode())
        groups = [rows for values in self.breakdown.values() for rows in values.values()]
        digest.update(self.ratings.astype("<f8").tobytes())
        for rows in (self.target_codes, *groups):
            digest.update(rows.astype("<i8").tobytes())
        return digest.hexdigest()

    def _has_rating(self) -> NDArray[np.bool_]:
        cells, has_rating = self.rating_cells(), np.isfinite(self._rating_numbers)
        for row in np.flatnonzero(~has_rating):  # any other text is a fault, which `ratings` names
            has_rating[row] = cells[row].strip().lower() not in NO_RATING
        return has_rating

    @cached_property
    def _rating_numbers(self) -> NDArray[np.float64]:
        return parse_numbers(self.rating_cells())

    def _where(self, kept: NDArray[np.bool_]) -> "Items":
        if kept.all():
            return self
        rows = np.flatnonzero(kept).tolist()
        part = replace(self, table=self.table.take(rows))
        part.ids = [self.ids[row] for row in rows]  # row numbers must not close up
        return part

    def rating_cells(self) -> list[str]:
        return next((cells for role in self.rating_roles if (cells := self.cells(role))), [])

    def fault(self, row: int, message: str) -> InputError:
        return InputError(f"{self.table.name}, line {self.table.lines[row]}: {message}")


def _folded_codes(cells: list[str]) -> tuple[list[str], NDArray[np.intp]]:
    folded = {cell: cell.strip().casefold() for cell in set(cells)}
    positions = {key: position for position, key in enumerate(sorted(set(folded.values())))}
    codes = {cell: positions[key] for cell, key in folded.items()}
    return list(positions), np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))
