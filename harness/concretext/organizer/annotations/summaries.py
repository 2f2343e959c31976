"""Rows and columns of means or totals, which would count as raters or items."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from concretext.errors import InputError
from concretext.organizer.identity import raw_key
from concretext.statistics.metrics import Floats
from concretext.tables.cells import parse_number

SUMMARY_NAMES = {"mean", "avg", "average", "median", "total", "sum", "sd", "std", "stdev", "count"}
FEWEST_OTHERS = 3
MAX_DECIMALS = 6


def refuse_summaries(
    file: str,
    rows: Sequence[str],
    titles: Sequence[str],
    columns: Sequence[list[str]],
    rows_are_items: bool,
    item_keys: Collection[str],
) -> None:
    """Check a wide table, whose `columns` of ratings have these `titles`, and whose rows have these names."""
    numbers = {cell: parse_number(cell) for cell in {cell for cells in columns for cell in cells}}
    by_column = np.array([[numbers[cell] for cell in cells] for cells in columns]).reshape(
        len(titles), len(rows)
    )
    for kind, names, values, are_items in (
        ("row", rows, by_column.T, rows_are_items),
        ("column", titles, by_column, not rows_are_items),
    ):
        is_whole = ~(values % 1 > 0).any(axis=1)
        for place, name in enumerate(names):
            # A list of words to rate may well hold "mean", but people rate it in whole numbers.
            may_be_word = are_items and (raw_key(name) in item_keys or (is_whole[place] and name.islower()))
            if name.strip().casefold() in SUMMARY_NAMES and not may_be_word:
                raise summary_error(file, kind, name, "is named like a summary of the others")
        for place in _means_of_others(values, is_whole):
            raise summary_error(file, kind, names[place], "holds the mean of the others")


def summary_error(file: str, kind: str, name: str, cause: str) -> InputError:
    return InputError(
        f"{file}: the {kind} {name!r} {cause}. Leave it out with --exclude {name!r} or, if it does hold "
        "ratings, give it another name."
    )


def _means_of_others(values: Floats, is_whole: NDArray[np.bool_]) -> Iterator[int]:
    """Which series equal the mean of the whole-number ones, to their own number of decimals."""
    others = values[is_whole]
    if len(np.unique(np.nan_to_num(others), axis=0)) < FEWEST_OTHERS:
        return
    means = np.ma.masked_invalid(others).mean(axis=0).filled(np.nan)
    for place in np.flatnonzero(~is_whole).tolist():
        own = values[place]
        decimals = next(
            (n for n in range(MAX_DECIMALS) if np.array_equal(own.round(n), own, True)), MAX_DECIMALS
        )
        if np.allclose(own, means, rtol=0, atol=0.501 * 10**-decimals, equal_nan=True):
            yield place
