"""Window counts, as whole-array operations: one pass for each distance between two words."""

import numpy as np
from numpy.typing import NDArray

from .counts import COLUMN, Counts, Integers

ROW_BITS = 32


def add_windows(
    counts: Counts,
    rows: Integers,
    passages: Integers,
    weights: Integers | None,
    is_context: NDArray[np.bool_],
    window: int,
) -> None:
    """Count each two tokens of a passage that fit in `window` tokens, if either is a context word.

    `rows`, `passages` and `weights` have an entry for each token; `is_context` has one for each row.
    """
    neighbours = np.zeros(len(rows), np.int32)
    context, listed = is_context[rows], rows > 0
    keys, times = [], []
    for distance in range(1, window):
        before, after = slice(None, -distance), slice(distance, None)
        near = passages[before] == passages[after]
        neighbours[before] += near
        neighbours[after] += near
        kept = near & listed[before] & listed[after] & (context[before] | context[after])
        keys.append((rows[before] << ROW_BITS | rows[after])[kept])
        if weights is not None:
            times.append(weights[before][kept])
    if weights is None:  # sorting packed integers is much faster than letting scipy sum the duplicates
        pairs, pair_times = np.unique(np.concatenate(keys), return_counts=True)
    else:
        pairs, pair_times = np.concatenate(keys), np.concatenate(times)
    counts.add_pairs(pairs >> ROW_BITS, pairs & (2**ROW_BITS - 1), pair_times)
    occurrences = 1 if weights is None else weights
    np.add.at(counts.totals[:, COLUMN["tokens"]], rows, occurrences)
    np.add.at(counts.totals[:, COLUMN["neighbours"]], rows, neighbours.astype(np.int64) * occurrences)
