"""Counting many files in parallel, with a checkpoint for each."""

import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from joblib import Parallel, delayed

from concretext.errors import InputError, MissingError, UsageError
from concretext.progress import track, working
from concretext.resources.catalogue import files_under
from concretext.storage import PathLike, exclusive, home

from .counts import FORMAT, Counts
from .tally import Settings, count_files

WINDOW = 5
SHARD_BYTES = 16 * 2**20


def count_corpus(
    corpus: PathLike | Iterable[PathLike],
    *,
    contexts: Collection[str] | None = None,
    words: Collection[str] | None = None,
    window: int = WINDOW,
    lemmatise: bool = True,
    checkpoints: PathLike | None = None,
    shard_bytes: int = SHARD_BYTES,
    jobs: int | None = None,
) -> Counts:
    """Count files or folders of plain text, CoNLL-U and syntactic n-grams.

    Only pairs with one of `contexts` are stored, and only `words` and `contexts` get rows; None means all.
    Memory grows with those two sets, not with the corpus. A shard is a file, or enough small files to fill
    `shard_bytes`. Finished shards are not counted again: they stay in `checkpoints`, or by default under
    CONCRETEXT_HOME until the count is done. `jobs` is joblib's `n_jobs`; `parallel_config` sets its backend.
    """
    if not isinstance(window, int) or window < 2:
        raise UsageError(f"A window of {window!r} holds no pair of words. Give a whole number, 2 or more.")
    settings = Settings(_lower_case(contexts), _lower_case(words), window, lemmatise)
    files = find_files(corpus)
    described = _digest(FORMAT, asdict(settings))
    default = home() / "checkpoints" / _digest(described, list(map(str, files)))
    folder = Path(default if checkpoints is None else checkpoints).resolve()
    shards = {
        folder / f"{_digest(described, *map(stamp, shard))}.npz": shard
        for shard in _shards(files, shard_bytes)
    }
    with exclusive(default):  # or a twin of this count might clear the checkpoints before they are added up
        _count_shards({saved: shard for saved, shard in shards.items() if not saved.exists()}, settings, jobs)
        first, *rest = shards
        counts = Counts.load(first)
        for saved in track(rest, "Adding up shards"):
            counts.update(Counts.load(saved))
        if checkpoints is None:
            shutil.rmtree(folder)
    if not counts.totals.any():
        raise InputError(f"{files[0]}: the corpus is empty. Give plain text, CoNLL-U or n-gram files.")
    return counts


def find_files(corpus: PathLike | Iterable[PathLike]) -> list[Path]:
    files = set()
    for name in [corpus] if isinstance(corpus, str | os.PathLike) else corpus:
        path = Path(name).expanduser().resolve()
        if not path.exists():
            raise MissingError(f"{name}: no such file or folder. Check its name.")
        files.update(files_under(path) if path.is_dir() else [path])
    files = {file for file in files if file.suffix != ".npz"}  # checkpoints may be kept among the files
    if not files:
        raise MissingError(f"{corpus}: there are no files to count. Name a corpus's files or their folder.")
    return sorted(files)


def stamp(file: Path) -> list[str | int]:
    """What tells a changed file from the same one, short of reading it all."""
    status = file.stat()
    return [str(file), status.st_size, status.st_mtime_ns]


def _shards(files: list[Path], shard_bytes: int) -> Iterator[list[Path]]:
    """Each shard looks up its vocabulary anew, which would take most of the time for a small file."""
    shard, size = [], 0
    for file in files:
        shard.append(file)
        size += file.stat().st_size
        if size >= shard_bytes or file == files[-1]:
            yield shard
            shard, size = [], 0


def _count_shards(shards: dict[Path, list[Path]], settings: Settings, jobs: int | None) -> None:
    # Workers return nothing: their counts go through files, so that only one shard's are ever in memory here.
    tasks = (delayed(_count_shard)(shard, settings, saved) for saved, shard in shards.items())
    with working("Counting shards", len(shards)) as advance:
        for _ in Parallel(jobs, return_as="generator_unordered", batch_size=1)(tasks):
            advance(1)


def _count_shard(files: list[Path], settings: Settings, checkpoint: Path) -> None:
    count_files(files, settings).save(checkpoint)


def _lower_case(words: Collection[str] | None) -> frozenset[str] | None:
    return None if words is None else frozenset(word.lower() for word in words)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=sorted).encode()).hexdigest()[:20]
