"""Searches among word vectors, for many words at once and in bounded memory."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from concretext.progress import working
from concretext.toolkit.vectors import Matrix, WordVectors

BLOCK_CELLS = 2**23
"""How many cosines a search keeps in memory at a time."""
ROUNDING_MARGIN = 1e-4


def nearest_among(
    vectors: WordVectors, words: Sequence[str], candidates: Sequence[str], within: int
) -> list[str | None]:
    """Find the candidate that is nearest to each word, by cosine.

    Args:
        vectors: The word vectors to search in.
        words: The words to find a neighbour for.
        candidates: The words to choose from. They must not include any of `words`.
        within: A candidate counts only if it is among this many nearest words of the whole vocabulary.

    Returns:
        For each word, its nearest candidate, or None if no candidate is near enough.
    """
    known = [candidate for candidate in candidates if candidate in vectors.rows]
    if not known:
        return [None] * len(words)
    columns = np.array([vectors.rows[candidate] for candidate in known])
    # In 32 bits, rounding decides a near tie, and it differs with the number of words searched at once.
    candidate_vectors = vectors.matrix[columns].astype(np.float64)
    nearest: list[str | None] = []
    for block in _blocks(words, len(known)):
        queries = vectors.embed(block)
        cosines = queries @ candidate_vectors.T
        best = cosines.argmax(axis=1)
        is_near = np.count_nonzero(queries, axis=1) > 0
        # A candidate's rank is the number of words that are nearer. Count them only where it may be too high.
        bounds = _bound_on_nearer(vectors, queries, cosines.max(axis=1))
        doubtful = np.flatnonzero(is_near & (bounds >= within))
        rows = chain.from_iterable(_cosines(vectors, [block[position] for position in doubtful.tolist()]))
        for position, row in zip(doubtful, rows, strict=True):
            is_near[position] = np.count_nonzero(row > row[columns[best[position]]]) < within
        nearest += [known[found] if near else None for found, near in zip(best, is_near, strict=True)]
    return nearest


def density(vectors: WordVectors, words: Sequence[str], neighbours: int) -> Matrix:
    """Measure how close each word's nearest neighbours are.

    Args:
        vectors: The word vectors to search in.
        words: The words to measure.
        neighbours: How many nearest words count.

    Returns:
        Each word's mean cosine to those neighbours.
    """
    neighbours = min(neighbours, len(vectors.words) - 1)
    means = [mean_of_largest(cosines, neighbours) for cosines in _cosines(vectors, words)]
    return np.concatenate([np.empty(0, np.float32), *means])


def mean_of_largest(values: Matrix, count: int) -> Matrix:
    """For each row, the mean of its `count` largest values."""
    return np.asarray(np.partition(values, -count, axis=1)[:, -count:].mean(axis=1))


def _cosines(vectors: WordVectors, words: Sequence[str]) -> Iterator[Matrix]:
    """Block by block, each word's cosine to every word but itself."""
    for block in _blocks(words, len(vectors.words)):
        cosines = vectors.embed(block) @ vectors.matrix.T
        for row, word in zip(cosines, block, strict=True):
            if word in vectors.rows:
                row[vectors.rows[word]] = -np.inf
        yield cosines


def _bound_on_nearer(vectors: WordVectors, queries: Matrix, thresholds: Matrix) -> Matrix:
    """For each query, an upper bound on the number of words whose cosine to it is above its threshold.

    By Cantelli's inequality, the share of values that are at least `gap` above their mean is at most
    variance / (variance + gap^2). This is much quicker than counting.
    """
    centre, covariance = _moments(vectors)
    variances = ((queries @ covariance) * queries).sum(axis=1).clip(0) + ROUNDING_MARGIN
    gaps = (thresholds - queries @ centre - ROUNDING_MARGIN).clip(0)
    return np.asarray(len(vectors.words) * variances / (variances + gaps**2))


@lru_cache(maxsize=4)
def _moments(vectors: WordVectors) -> tuple[Matrix, Matrix]:
    centre = vectors.matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
    return centre, vectors.matrix.T @ vectors.matrix / len(vectors.words) - np.outer(centre, centre)


def _blocks(words: Sequence[str], compared_with: int) -> Iterator[Sequence[str]]:
    step = max(1, BLOCK_CELLS // compared_with)
    with working("Searching for neighbours", len(words)) as advance:
        for start in range(0, len(words), step):
            yield (block := words[start : start + step])
            advance(len(block))
