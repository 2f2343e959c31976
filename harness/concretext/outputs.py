"""Whether a path may be written. Every command asks here before its work, so that no work is wasted."""

import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from concretext.errors import ConcretextError, UsageError
from concretext.resources import catalogue
from concretext.storage import RECORD_SUFFIX, PathLike, bundled, check_writable, home, is_stream, record_path
from concretext.tables.reading import read_batches
from concretext.tasks.headerless import run_namer
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import COPIES, GOLD_FOLDER, RAW_FOLDER

RUN, GOLD, BUNDLE = "a run", "a task's gold file", "a competition's bundle"
ARCHIVES = {"task.toml": "a kit", "competition.yaml": BUNDLE}
"""What a zip file is, by a file that it holds."""
SYSTEM_FILES = ("*.py", "system.toml", "saved-system.json", "saved-arrays-*.npz")
RATED_TEXT_COLUMNS = {"words_rated", "sentence_mean"}
"""What `rate` writes has one of these. It may have a column of scores too, but it is no run."""


def check_output(
    output: PathLike, task: TaskLike, inputs: Iterable[object] = (), *, writes: str | None = None
) -> None:
    """Refuse to replace an input, or any file that would be hard to get back.

    Args:
        output: The file to write.
        task: The task in use, whose columns tell a run from another table.
        inputs: What the command reads. It is gone through only if the output exists, and may hold DataFrames.
        writes: `RUN`, `GOLD` or `BUNDLE` if the output is one. It may then replace another of its kind.

    Raises:
        UsageError: If the output is a folder or is read-only, or would replace such a file.
    """
    path = Path(output)
    check_writable(path)
    if is_stream(path) or not path.exists():
        return
    if _is_among(path, inputs):
        raise UsageError(f"{output} is an input of this command. Choose another output name.")
    kind = next(_kinds(path.resolve(), task), None)
    if kind not in (None, writes):
        raise UsageError(f"{output} is {kind}, so it is not replaced. Choose another output name.")


def _kinds(path: Path, task: TaskLike) -> Iterator[str]:
    """What a file is, with the strongest reason to keep it first."""
    downloads = [home() / place for entry in catalogue().values() for place in entry.places]
    shipped = [bundled(folder) for folder in ("gold", "baselines", "systems")]
    if any(path.is_relative_to(place.resolve()) for place in [*downloads, *shipped]):
        yield "a gold file, system or resource that concretext ships or downloads"
    if any(map(path.match, SYSTEM_FILES)):
        yield "a program, or a file of a system"
    if path.name == "task.toml":
        yield "a task's settings file"
    owners = [folder for folder in path.parents if (folder / "task.toml").is_file()]
    if any(path.parent == owner / COPIES for owner in owners):
        yield "a copy of a released pool"
    for owner in [*owners, task]:
        with suppress(ConcretextError):  # its folders are known even if its task.toml has faults
            declared = load_task(owner)
            if _is_among(path, [*declared.split_files(), declared.published]):
                yield GOLD
    top_folders = {path.relative_to(owner).parts[0] for owner in owners}
    if RAW_FOLDER in top_folders:
        yield "a task's raw file"
    if GOLD_FOLDER in top_folders:
        yield GOLD
    if path.name.endswith(RECORD_SUFFIX):
        yield "a record of how another file was made"
    if zipfile.is_zipfile(path):
        yield from (kind for name, kind in ARCHIVES.items() if zipfile.Path(path, name).exists())
    if _holds_scores(path, task):
        yield RUN
    if record_path(path).exists():
        yield RUN if b'"run_sha256"' in record_path(path).read_bytes() else GOLD


def _holds_scores(path: Path, task: TaskLike) -> bool:
    declared = load_task(task)
    with suppress(ConcretextError):
        table = next(read_batches(path, declared.known_columns, 1, run_namer(declared), verbatim=True))
        return declared.column(table, "score") is not None and RATED_TEXT_COLUMNS.isdisjoint(table.header)
    return False


def _is_among(path: Path, others: Iterable[object]) -> bool:
    files = (Path(other) for other in others if isinstance(other, str | os.PathLike))
    return any(file.exists() and path.samefile(file) for file in files)
