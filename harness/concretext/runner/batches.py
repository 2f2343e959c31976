"""`Items` a batch at a time, from a temporary file, so that memory does not grow with their number."""

import hashlib
from array import array
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Self

import numpy as np
import pandas as pd

from concretext.registry.discovery import BATCH_ITEMS
from concretext.reports.report import Record
from concretext.runner.targets import Places, TargetFinder, predictor_frame
from concretext.statistics.metrics import Floats
from concretext.storage import Spool
from concretext.tables.cells import hashes, id_keys
from concretext.tables.table import Table, joined
from concretext.tasks.items import Items
from concretext.tasks.task import ITEM_ROLES, Task


class Batches:
    """The items of one language in one file. All are checked as they are added, before any is scored."""

    def __init__(self, task: Task, language: str, file: str) -> None:
        self.task, self.language, self.file = task, language, file
        self.targets = TargetFinder()
        self._stored: Spool[tuple[Table, Places]] = Spool()
        self._count, self._content_hash = 0, b""
        self._id_hashes = array("q", [hash("")])

    @classmethod
    def of(cls, items: Items) -> Self:
        made = cls(items.task, items.language, items.table.name)
        for start in range(0, len(items), BATCH_ITEMS):
            made.add(items.table.take(range(start, min(start + BATCH_ITEMS, len(items)))))
        return made

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Items]:
        return (Items(self.task, self.language, table) for table, _ in self._stored)

    def add(self, batch: Table) -> None:
        items = Items(self.task, self.language, batch)
        self._stored.append((batch, self.targets.places(items)))
        self._count += len(batch)
        self._id_hashes.frombytes(hashes(id_keys(items.cells("id") or [])).tobytes())
        cells = "\n".join(cell for role in ("id", *ITEM_ROLES) for cell in items.cells(role) or [])
        self._content_hash = hashlib.sha256(self._content_hash + cells.encode(errors="replace")).digest()

    def frames(self) -> Iterator[pd.DataFrame]:
        return (predictor_frame(Items(self.task, self.language, one), places) for one, places in self._stored)

    def describe(self, ratings: Floats | None = None) -> Record:
        """The entry for a run's record. Its hash covers the items' cells, and the ratings if given."""
        rated = b"" if ratings is None else ratings.astype("<f8").tobytes()
        sha256 = hashlib.sha256(self._content_hash + rated).hexdigest()
        return {
            "file": PurePath(self.file).name,
            "language": self.language,
            "items": len(self),
            "sha256": sha256,
        }

    def check_ids(self) -> None:
        """Refuse an empty or repeated id. The ids themselves are read only if their hashes show one."""
        if not np.diff(np.sort(self._id_hashes)).all():
            Items(self.task, self.language, joined(items.table for items in self)).check_ids()


def whole_frame(parts: Iterable[Batches]) -> pd.DataFrame:
    return pd.concat([frame for part in parts for frame in part.frames()], ignore_index=True)
