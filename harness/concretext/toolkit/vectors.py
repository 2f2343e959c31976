"""Static word vectors."""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from concretext.errors import MissingError, UsageError
from concretext.progress import working
from concretext.storage import home
from concretext.toolkit.caches import FileState, cached_build, content_hash, file_states, require_unchanged
from concretext.toolkit.corpora import Corpus, find_corpus, for_language
from concretext.toolkit.fasttext_training import trained_model
from concretext.toolkit.vector_files import is_fasttext_model, load_fasttext_model, read_vectors
from concretext.toolkit.words import normal_form

Matrix = NDArray[np.float32]

FORMAT = 1


class WordVectors:
    """The word vectors of one file. Each has length 1, so the dot product of two is their cosine.

    `word in vectors` says whether the file has a vector for the word.

    Args:
        path: A fastText `.bin` model, or a text file with a word and its numbers on each line.

    Attributes:
        words: The file's words, in its order.
        matrix: A row for each of `words`.
        fingerprint: The file's sha256.

    Raises:
        MissingError: If there is no such file.
        InputError: If the file is damaged, or holds no word vectors.
    """

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise MissingError(f"{path}: no such file of word vectors. Check its name and folder.")
        self.path = path
        self._source = file_states([path])
        with working(f"Checking {path.name}"):
            self.fingerprint = content_hash(path)
            inputs = [FORMAT, self.fingerprint]
            folder = cached_build("vectors", inputs, lambda draft: _index(path, draft), self._source)
        self.words: list[str] = json.loads((folder / "words.json").read_bytes())
        self.matrix: Matrix = np.memmap(folder / "matrix.f32", "<f4", "r").reshape(len(self.words), -1)
        # In a file that keeps letter case, "paris" finds "Paris" unless it has a vector of its own.
        last_to_first = list(enumerate(self.words))[::-1]
        self.rows = {normal_form(word): row for row, word in last_to_first}
        self.rows.update((word, row) for row, word in last_to_first)

    def __contains__(self, word: object) -> bool:
        return word in self.rows

    def embed(self, words: Sequence[str]) -> Matrix:
        """Get the vectors of some words.

        Args:
            words: Words in normal form.

        Returns:
            A row of length 1 for each word. A `.bin` model builds an unknown word from its subwords.
            With a text file, an unknown word gets zeros.

        Raises:
            InputError: If subwords are needed, and the file has changed since it was opened.
        """
        vectors = np.zeros((len(words), self.matrix.shape[1]), np.float32)
        known = [position for position, word in enumerate(words) if word in self.rows]
        vectors[known] = self.matrix[[self.rows[words[position]] for position in known]]
        for position, word in enumerate(words):
            if word not in self.rows and self._subword_model is not None:
                vectors[position] = unit(self._subword_model.get_word_vector(word))
        return vectors

    @cached_property
    def _subword_model(self) -> Any:
        require_unchanged(self._source)
        return load_fasttext_model(self.path) if is_fasttext_model(self.path) else None


def word_vectors(language: str, corpus: str | None = None, vectors: str | None = None) -> WordVectors:
    """Get word vectors from a file, or by training fastText on a corpus.

    They stay in memory for later calls, until the file or the corpus changes.

    Args:
        language: A language code, which replaces `{language}` in the other two arguments.
        corpus: A resource, a text file or a folder to train on. See `find_corpus` for the default.
        vectors: A `.bin` or text file of vectors, to use instead of training.

    Returns:
        The vectors.

    Raises:
        UsageError: If both `corpus` and `vectors` are given.
        MissingError: If the file or the corpus is not there, and cannot be downloaded.
        InputError: If the file is damaged, or the corpus is too small.
    """
    if corpus is not None and vectors is not None:
        raise UsageError("Both a corpus and vectors are set. Set only one of them.")
    if vectors is not None:
        path = Path(for_language(vectors, language)).expanduser()
        return _loaded(path, file_states([path]), home())
    text = find_corpus(language, corpus)
    return _loaded(text, text.states(), home())


def unit(vectors: Matrix) -> Matrix:
    """Scale each vector to length 1. A vector of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths, lengths, 1), np.float32)


@lru_cache(maxsize=16)
def _loaded(source: Path | Corpus, _states: tuple[FileState, ...], _home: Path) -> WordVectors:
    """The last two arguments are only the cache's key."""
    return WordVectors(trained_model(source) if isinstance(source, Corpus) else source)


def _index(path: Path, folder: Path) -> None:
    words = []
    with (folder / "matrix.f32").open("wb") as matrix, working(f"Indexing {path.name}") as advance:
        for word, vector in read_vectors(path):
            words.append(word)
            matrix.write(unit(vector).astype("<f4").tobytes())
            advance(1)
    (folder / "words.json").write_text(json.dumps(words))
