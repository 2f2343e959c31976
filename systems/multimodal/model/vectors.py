"""Operations on matrices that hold a vector in each row."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

NEGLIGIBLE = 1e-10

Matrix = NDArray[np.float64]


def unit(vectors: Matrix) -> Matrix:
    """Rows of length 1. A zero row stays zero, so its cosine with any other is 0."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def cosines(first: Matrix, second: Matrix) -> Matrix:
    return unit(first) @ unit(second).T


def concatenate(*parts: Matrix) -> Matrix:
    """Normalise each part, join them, and normalise again (footnote 5)."""
    return unit(np.hstack([unit(part) for part in parts]))


def spectrum(gram: Matrix) -> tuple[Matrix, Matrix]:
    """The eigenvalues and eigenvectors of a Gram matrix, without those that are only rounding error."""
    values, vectors = np.linalg.eigh(gram)
    real = values > max(values[-1], 0) * NEGLIGIBLE
    return values[real], vectors[:, real]


def compact(vectors: sparse.csr_array) -> Matrix:
    """The same n vectors in at most n coordinates, by factoring their Gram matrix.

    Every inner product is kept. Propagation is linear and all that follows it uses only inner products,
    so results are those of the full vectors, whether they have 100 dimensions or 100,000.
    """
    gram = (vectors @ vectors.T).toarray()
    values, directions = spectrum(gram)
    # An empty row must stay exactly empty, or normalising would turn its rounding error into a direction.
    return np.asarray(directions * np.sqrt(values) * (gram.diagonal() > 0)[:, None])
