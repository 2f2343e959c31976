"""The names that an organizer's folder uses."""

from pathlib import Path

from concretext.errors import UsageError
from concretext.tasks.languages import split_name
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import RAW_FOLDER, Task

POOL, TRIAL, TEST = "pool", "trial", "test"
"""The pool is the split that holds all rated items until `release` divides them."""
PUBLIC_SPLITS = (TRIAL, "train", "dev")

SD, COUNT = "SD", "N"
SOURCE_ID = "SOURCE_ID"
"""In a released split, the id that an item has in the pool and in the raw files."""


def file_name(stem: str, language: str) -> str:
    return f"{stem}_{language.upper()}.tsv"


def raw_files(task: Task, kind: str, language: str | None = None) -> list[Path]:
    """The task's `ratings` or `items` files, less those named for another language."""
    found = [path for path in (task.folder / RAW_FOLDER).glob("*") if path.name.lower().startswith(kind)]
    return sorted(
        path for path in found if not language or split_name(task, path.name)[1] in (None, language)
    )


def current_task(task: TaskLike) -> Task:
    """The task as its folder has it now: releasing changes task.toml."""
    if not isinstance(task, Task) and Path(task).is_file() and Path(task).name != "task.toml":
        raise UsageError(f"{task} is not a task's folder. Name the folder that holds task.toml.")
    return load_task(task.folder if isinstance(task, Task) else task)


def declared_split(task: Task, name: str) -> str | None:
    """The split's name as task.toml spells it."""
    return next((split for split in task.splits if split.lower() == name), None)
