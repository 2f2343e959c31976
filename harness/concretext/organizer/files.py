"""The files of an organizer's folder: their names, their records, and writing them safely."""

import json
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from concretext.errors import InputError, UsageError
from concretext.storage import Files, digest, exclusive, file_hash, record_path, staged, write_file, zipped
from concretext.tables.sources import read_text
from concretext.tables.table import Table
from concretext.tables.writing import format_tsv
from concretext.tasks.languages import split_name
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import GOLD_FOLDER, RAW_FOLDER, Task

POOL, TRIAL, TRAIN, DEV, TEST = "pool", "trial", "train", "dev", "test"
"""The pool is the split that holds all rated items until `release` divides them."""
PUBLIC_SPLITS = (TRIAL, TRAIN, DEV)
"""Participants get these with their ratings, unless a phase is scored on them."""

SD, COUNT = "SD", "N"
SOURCE_ID = "SOURCE_ID"
"""In a released split, the id that an item has in the pool and in the raw files."""

RELEASE_RECORD = Path(GOLD_FOLDER, "release.json")
FORMAT = 3
"""Of the records. Each format only added fields, with defaults, so earlier ones are read in the same way."""


def file_name(stem: str, language: str) -> str:
    return f"{stem}_{language.upper()}.tsv"


def raw_files(task: Task, kind: str, language: str | None = None) -> list[Path]:
    """The task's `ratings`, `items` or `checks` files, except those whose names end in another language."""
    found = [path for path in (task.folder / RAW_FOLDER).glob("*") if path.name.lower().startswith(kind)]
    return sorted(
        path for path in found if not language or split_name(task, path.name)[1] in (None, language)
    )


def current_task(task: TaskLike) -> Task:
    """The task, read from its folder again, because releasing changes task.toml."""
    if not isinstance(task, Task) and Path(task).is_file() and Path(task).name != "task.toml":
        raise UsageError(f"{task} is not a task's folder. Name the folder that holds task.toml.")
    return load_task(task.folder if isinstance(task, Task) else task)


def declared_split(task: Task, name: str) -> str | None:
    """The split's name as task.toml spells it."""
    return next((split for split in task.splits if split.lower() == name), None)


def pool_paths(task: Task) -> dict[str, Path]:
    """By language, the files of [splits.pool]."""
    return {code: file.path for code, file in task.splits.get(declared_split(task, POOL) or "", {}).items()}


def gold_lock(task: Task, is_needed: bool) -> AbstractContextManager[None]:
    """Lets only one command at a time change the task's pool and splits."""
    return exclusive(task.folder / RELEASE_RECORD) if is_needed else nullcontext()


def table_text(table: Table) -> str:
    return format_tsv(table.header, zip(*table.columns, strict=True))


def holds(path: Path, content: str | bytes) -> bool:
    return path.is_file() and path.read_bytes() == (content.encode() if isinstance(content, str) else content)


def is_free(path: Path) -> bool:
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def taken(path: Path) -> UsageError:
    return UsageError(f"{path} is already there, with other contents. Choose another name.")


def write_new(destination: Path, files: Files) -> None:
    """Write a folder, or an archive if the name ends in .zip. Nothing that differs is ever replaced."""
    if destination.suffix.lower() == ".zip":
        if destination.exists() and not holds(destination, zipped(files)):
            raise taken(destination)
        write_file(destination, zipped(files))
    elif not destination.exists():
        with staged(destination) as draft:
            _fill(draft, files)
    elif is_free(destination):  # it may be the working folder, which cannot be swapped for another
        _fill(destination, files)
    elif not all(holds(destination / name, content) for name, content in files.items()):
        raise taken(destination)


def _fill(folder: Path, files: Files) -> None:
    for name, content in files.items():
        write_file(folder / name, content)


def read_record(path: Path) -> dict[str, Any]:
    """The record's fields; none if there is no such file."""
    if not path.exists():
        return {}
    try:
        record = json.loads(read_text(path))
    except ValueError:
        record = None
    if not isinstance(record, dict) or record.pop("format", None) not in range(1, FORMAT + 1):
        raise InputError(f"{path} is damaged, or from a newer version. Restore it, or upgrade concretext.")
    return record


def write_record(path: Path, fields: dict[str, Any]) -> None:
    write_file(path, json.dumps({"format": FORMAT, **fields}, indent=2, ensure_ascii=False) + "\n")


def raw_digest(task: Task, language: str) -> str:
    """A hash of the task's own raw files in one language."""
    paths = [*raw_files(task, "ratings", language), *raw_files(task, "items", language)]
    return digest([file_hash(path) for path in paths if path.is_file()])


def refuse_stale_pool(task: Task, language: str, pool: Path) -> None:
    """A pool that `aggregate` wrote must not be released once the raw files have changed."""
    record = read_record(record_path(pool))
    if (
        "raw" in record
        and record["sha256"] == file_hash(pool)
        and record["raw"] != raw_digest(task, language)
    ):
        raise InputError(
            f"The files in {task.folder / RAW_FOLDER} have changed since {pool.name} was made from them. "
            "Run `concretext task aggregate` first."
        )
