"""Counting many files in parallel, with a checkpoint for each."""

import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterable
from dataclasses import asdict
from pathlib import Path

from joblib import Parallel, delayed

from concretext.errors import InputError, MissingError, UsageError
from concretext.progress import track, working
from concretext.resources.catalogue import files_under
from concretext.storage import PathLike, home

from .counts import FORMAT, Counts
from .tally import Settings, count_file

WINDOW = 5


def count_corpus(
    corpus: PathLike | Iterable[PathLike],
    *,
    contexts: Collection[str] | None = None,
    words: Collection[str] | None = None,
    window: int = WINDOW,
    lemmatise: bool = True,
    checkpoints: PathLike | None = None,
    jobs: int | None = None,
) -> Counts:
    """Count files or folders of plain text, CoNLL-U and syntactic n-grams. A file is a shard.

    Only pairs with one of `contexts` are stored, and only `words` and `contexts` get rows; None means all.
    Memory grows with those two sets, not with the corpus. Finished shards are not counted again: they stay in
    `checkpoints`, or by default under CONCRETEXT_HOME until the count is done. `jobs` is joblib's `n_jobs`,
    and `joblib.parallel_config` chooses the backend.
    """
    if not isinstance(window, int) or window < 2:
        raise UsageError(f"A window of {window!r} holds no pair of words. Give a whole number, 2 or more.")
    settings = Settings(_lower_case(contexts), _lower_case(words), window, lemmatise)
    shards = find_shards(corpus)
    described = _digest(FORMAT, asdict(settings))
    default = home() / "checkpoints" / _digest(described, [str(shard) for shard in shards])
    folder = Path(default if checkpoints is None else checkpoints).resolve()
    saved = {shard: folder / f"{_digest(described, stamp(shard))}.npz" for shard in shards}
    waiting = [shard for shard in shards if not saved[shard].exists()]
    with working("Counting shards", len(waiting)) as advance:
        tasks = (delayed(_count_shard)(shard, settings, saved[shard]) for shard in waiting)
        for _ in Parallel(jobs, return_as="generator_unordered", batch_size=1)(tasks):
            advance(1)
    counts = Counts.load(saved[shards[0]])
    for shard in track(shards[1:], "Adding up shards"):
        counts.update(Counts.load(saved[shard]))
    if checkpoints is None:
        shutil.rmtree(folder, ignore_errors=True)
    if not counts.totals.any():
        raise InputError(f"{shards[0]}: the corpus is empty. Give plain text, CoNLL-U or n-gram files.")
    return counts


def find_shards(corpus: PathLike | Iterable[PathLike]) -> list[Path]:
    shards = set()
    for name in [corpus] if isinstance(corpus, str | os.PathLike) else corpus:
        path = Path(name).expanduser().resolve()
        if not path.exists():
            raise MissingError(f"{name}: no such file or folder. Check its name.")
        shards.update(files_under(path) if path.is_dir() else [path])
    if not shards:
        raise MissingError(f"{corpus}: there are no files to count. Name a corpus's files or their folder.")
    return sorted(shards)


def stamp(shard: Path) -> list[str | int]:
    """What tells a changed shard from the same one, short of reading it all."""
    status = shard.stat()
    return [str(shard), status.st_size, status.st_mtime_ns]


def _count_shard(shard: Path, settings: Settings, checkpoint: Path) -> None:
    count_file(shard, settings).save(checkpoint)


def _lower_case(words: Collection[str] | None) -> frozenset[str] | None:
    return None if words is None else frozenset(word.lower() for word in words)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=sorted).encode()).hexdigest()[:20]
