"""The scores that a system has already given, so that the same command can go on from there."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from concretext.progress import log
from concretext.statistics.metrics import Floats
from concretext.storage import write_file

ENTRY = np.dtype([("item", "<u8"), ("score", "<f8")])


class Checkpoints:
    """A file for each finished batch, with its items' hashes and scores. With no folder, nothing is kept."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def scores(self, batch: pd.DataFrame, predict: Callable[[pd.DataFrame], Floats]) -> Floats:
        """The batch's scores. Only the items that have none yet go to `predict`."""
        if self.folder is None:
            return predict(batch)
        entries = np.empty(len(batch), ENTRY)
        entries["item"] = pd.util.hash_pandas_object(batch, index=False, categorize=False)
        entries["score"] = self._earlier.reindex(entries["item"])
        if (is_new := np.isnan(entries["score"])).any():
            entries["score"][is_new] = predict(batch[is_new])
            with suppress(OSError):  # a run must also work where the home folder is read-only
                write_file(self.folder / f"{entries['item'][is_new][0]:x}", entries[is_new].tobytes())
        return entries["score"]

    def clear(self) -> None:
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)

    @cached_property
    def _earlier(self) -> "pd.Series[float]":
        parts = [np.empty(0, ENTRY)]
        for file in self.folder.glob("*") if self.folder else ():
            with suppress(OSError, ValueError):  # a damaged batch is scored again
                parts.append(np.frombuffer(file.read_bytes(), ENTRY))
        entries = np.concatenate(parts)
        if len(entries):
            log.info("Resuming: %s items have scores. To score them again, add --fresh.", f"{len(entries):,}")
        return pd.Series(entries["score"]).groupby(entries["item"]).first()
