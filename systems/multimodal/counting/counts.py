"""What counting produces: adding it up, looking words up in it, and storing it."""

import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from concretext.errors import InputError
from concretext.storage import staged

from .grammar import NOUN_CONTEXTS, VERB_CONTEXTS

FORMAT = 1
FEWEST_MERGED = 2**20
POS_TAGS = ("ADJ", "ADV", "NOUN", "VERB")
TOTALS = ("tokens", "neighbours", "tagged", *POS_TAGS, *NOUN_CONTEXTS, *VERB_CONTEXTS)
COLUMN = {name: column for column, name in enumerate(TOTALS)}
UNLISTED = ""
"""The word in row 0. It stands for all tokens that have no row of their own, so that totals stay right."""

Integers = NDArray[np.int64]


class Counts:
    """A corpus's counts, a row for each word.

    `pairs[a, b]` is how often word a comes before word b in a window. `totals` has the columns `TOTALS`,
    where `neighbours` is the number of pairs that a word is in, stored or not: the margin for PMI.
    """

    def __init__(self) -> None:
        self.rows = {UNLISTED: 0}
        self._pairs = sparse.csr_array((1, 1), dtype=np.int64)
        self._pending: list[tuple[Integers, Integers, Integers]] = []
        self.totals: Integers = np.zeros((1, len(TOTALS)), np.int64)

    def __contains__(self, word: str) -> bool:
        return self.rows.get(word, 0) > 0

    @property
    def pairs(self) -> sparse.csr_array:
        self._merge_pending()
        return self._pairs

    def total(self, words: Iterable[str], columns: Sequence[str]) -> Integers:
        """A table of words by columns. A word that was never seen has zeros."""
        rows = self.find(words)
        return self.totals[np.ix_(rows, [COLUMN[name] for name in columns])] * (rows > 0)[:, None]

    def together(self, words: Iterable[str], contexts: Iterable[str]) -> sparse.csr_array:
        """How often each word shares a window with each context word, on either side."""
        rows, columns = self.find(words), self.find(contexts)
        return sparse.csr_array(self.pairs[rows][:, columns] + self.pairs[columns][:, rows].T)

    def find(self, words: Iterable[str]) -> Integers:
        return np.array([self.rows.get(word, 0) for word in words], np.int64)

    def enrol(self, word: str) -> int:
        """The word's row, new if need be. Call `grow` before using it."""
        return self.rows.setdefault(word, len(self.rows))

    def grow(self) -> None:
        size = len(self.rows)
        self._pairs.resize((size, size))
        self.totals = np.pad(self.totals, ((0, size - len(self.totals)), (0, 0)))

    def add_pairs(self, first: Integers, second: Integers, times: Integers) -> None:
        self._pending.append((first, second, times))
        # A merge copies the whole table, so it waits for enough pairs to be worth that.
        if sum(len(times) for _, _, times in self._pending) > max(self._pairs.nnz // 2, FEWEST_MERGED):
            self._merge_pending()

    def _merge_pending(self) -> None:
        if self._pending:
            first, second, times = map(np.concatenate, zip(*self._pending, strict=True))
            self._pairs += sparse.csr_array((times, (first, second)), shape=self._pairs.shape)
            self._pending = []

    def update(self, other: "Counts") -> None:
        rows = np.array([self.enrol(word) for word in other.rows])
        self.grow()
        self.totals[rows] += other.totals
        pairs = other.pairs.tocoo()
        self.add_pairs(rows[pairs.row], rows[pairs.col], pairs.data)

    def save(self, path: Path) -> None:
        with staged(path) as draft, draft.open("wb") as file:
            np.savez(
                file,
                format=FORMAT,
                words=np.frombuffer("\n".join(self.rows).encode(), np.uint8),
                totals=_narrowed(self.totals),
                times=_narrowed(self.pairs.data),
                second=_narrowed(self.pairs.indices),
                starts=self.pairs.indptr,
            )

    @classmethod
    def load(cls, path: Path) -> "Counts":
        counts = cls()
        try:
            with path.open("rb") as file, np.load(file) as stored:
                if stored["format"] != FORMAT:
                    raise ValueError(f"format {stored['format']}, not {FORMAT}")
                words = stored["words"].tobytes().decode().split("\n")
                counts.rows = {word: row for row, word in enumerate(words)}
                counts.totals = stored["totals"].astype(np.int64)
                parts = stored["times"].astype(np.int64), stored["second"].astype(np.int32), stored["starts"]
                counts._pairs = sparse.csr_array(parts, shape=(len(words), len(words)))
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path}: these counts cannot be read ({error}). Delete the file.") from None
        return counts


def _narrowed(values: Integers) -> NDArray[np.unsignedinteger]:
    return values.astype(np.min_scalar_type(values.max(initial=0)))
