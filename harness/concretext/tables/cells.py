"""What a cell means, however it was typed."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

NO_VALUE = {
    "NA",
    "NaN",
    "#N/A",
    "#REF!",
    "#VALUE!",
    "#NAME?",
    "#DIV/0!",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
}
"""What R, pandas and Excel write in a cell that has no value. In any other letter case these may be words."""


def parse_number(cell: str) -> float:
    """The cell's finite value, with a decimal point or comma; otherwise NaN."""
    try:
        value = float(cell.strip().removeprefix("'").replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) and "_" not in cell else math.nan


def parse_numbers(cells: Sequence[str]) -> NDArray[np.float64]:
    with suppress(ValueError):
        numbers = np.fromiter(map(float, cells), np.float64, len(cells))
        if np.isfinite(numbers).all() and "_" not in "".join(cells):
            return numbers
    return np.fromiter(map(parse_number, cells), np.float64, len(cells))


def id_key(cell: str) -> str:
    """An id without what spreadsheets change: padding, case, zeros, an apostrophe before a formula."""
    cell = cell.strip()
    whole = re.fullmatch(r"'?(\d+)(?:[.,]0+)?", cell)
    return whole[1].lstrip("0") or "0" if whole else re.sub(r"^'(?=[-+=@])", "", cell).casefold()


def id_keys(cells: list[str]) -> list[str]:
    spaced = " " + " ".join(cells)
    already_plain = (
        spaced.count(" ") == len(cells) and spaced.replace(" ", "").isdecimal() and " 0" not in spaced
    )
    return cells if already_plain else list(map(id_key, cells))


def text_key(cell: str) -> str:
    """A key that identifies a sentence, ignoring case, spacing and punctuation."""
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", cell).casefold()) or cell.strip()


def name_key(name: str) -> str:
    """A key that identifies a name, ignoring case and how its accents are stored."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def natural_key(name: str) -> str:
    """Sorts as a person would: run2 before run10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def hashes(cells: Sequence[str]) -> NDArray[np.int64]:
    """A 64-bit hash of each cell. numpy matches a million of these much faster than Python matches text."""
    return np.fromiter(map(hash, cells), np.int64, len(cells))
