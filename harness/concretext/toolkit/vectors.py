"""Static word vectors."""

import json
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from concretext.errors import MissingError, UsageError
from concretext.progress import working
from concretext.storage import cached_build, file_hash, home
from concretext.toolkit.corpora import find_corpus, for_language
from concretext.toolkit.fasttext_training import trained_model
from concretext.toolkit.vector_files import is_fasttext_model, load_fasttext_model, read_vectors
from concretext.toolkit.words import normal_form

Matrix = NDArray[np.float32]

FORMAT = 1


class WordVectors:
    """The vectors of one file, at unit length, so that a dot product is a cosine."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise MissingError(f"{path}: no such file of word vectors. Check its name and folder.")
        self.path = path
        with working(f"Checking {path.name}"):
            self.fingerprint = file_hash(path)
        folder = cached_build("vectors", [FORMAT, self.fingerprint], lambda draft: _index(path, draft))
        self.words: list[str] = json.loads((folder / "words.json").read_bytes())
        self.matrix: Matrix = np.memmap(folder / "matrix.f32", "<f4", "r").reshape(len(self.words), -1)
        # In a file that keeps letter case, "paris" finds "Paris" unless it has a vector of its own.
        last_to_first = list(enumerate(self.words))[::-1]
        self.rows = {normal_form(word): row for row, word in last_to_first}
        self.rows.update((word, row) for row, word in last_to_first)

    def __contains__(self, word: object) -> bool:
        return word in self.rows

    def embed(self, words: Sequence[str]) -> Matrix:
        """A row for each word. An unknown word is built from subwords, or is zeros if the file has none."""
        vectors = np.zeros((len(words), self.matrix.shape[1]), np.float32)
        known = [position for position, word in enumerate(words) if word in self.rows]
        vectors[known] = self.matrix[[self.rows[words[position]] for position in known]]
        for position, word in enumerate(words):
            if word not in self.rows and self._subword_model is not None:
                vectors[position] = unit(self._subword_model.get_word_vector(word))
        return vectors

    @cached_property
    def _subword_model(self) -> Any:
        return load_fasttext_model(self.path) if is_fasttext_model(self.path) else None


def word_vectors(language: str, corpus: str | None = None, vectors: str | None = None) -> WordVectors:
    """Those of the file `vectors`, or else fastText trained on `corpus` (see `find_corpus`). Loaded once."""
    if corpus is not None and vectors is not None:
        raise UsageError("Both a corpus and vectors are set. Set the one that is meant.")
    return _word_vectors(language, corpus, vectors, home())


def unit(vectors: Matrix) -> Matrix:
    """At length 1 along the last axis. Zeros stay zeros."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths, lengths, 1), np.float32)


@cache
def _word_vectors(language: str, corpus: str | None, vectors: str | None, _home: Path) -> WordVectors:
    if vectors is not None:
        return WordVectors(Path(for_language(vectors, language)).expanduser())
    return WordVectors(trained_model(find_corpus(language, corpus)))


def _index(path: Path, folder: Path) -> None:
    words = []
    with (folder / "matrix.f32").open("wb") as matrix, working(f"Indexing {path.name}") as advance:
        for word, vector in read_vectors(path):
            words.append(word)
            matrix.write(unit(vector).astype("<f4").tobytes())
            advance(1)
    (folder / "words.json").write_text(json.dumps(words))
