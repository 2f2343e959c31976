"""A new task folder."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from concretext.errors import InputError, UsageError
from concretext.organizing.aggregating import aggregate
from concretext.organizing.examples import example_files
from concretext.organizing.folders import is_free, write_new
from concretext.organizing.layout import POOL, file_name
from concretext.organizing.rendering import render
from concretext.storage import PathLike, write_file
from concretext.tasks.gold import listed
from concretext.tasks.loading import load_task
from concretext.tasks.task import GOLD_FOLDER, RAW_FOLDER, Task


def init_task(
    folder: PathLike,
    *,
    languages: str | Sequence[str] = "en",
    scale: tuple[float, float] = (1, 7),
    breakdown: str | Sequence[str] = "POS",
    title: str | None = None,
) -> Task:
    """Write a task folder whose made-up items and ratings stand in for yours."""
    folder = Path(folder)
    if not is_free(folder) or folder.suffix.lower() == ".zip":
        raise UsageError(f"{folder} is not a new or empty folder. Choose another name.")
    name = folder.resolve().name
    codes = list(dict.fromkeys(code.lower() for code in _names(languages)))
    low, high = (int(end) if float(end).is_integer() else end for end in scale)
    pool = {
        code: f"{GOLD_FOLDER}/{file_name(POOL, code)}" for code in codes if code.isascii() and code.isalpha()
    }
    settings = render(
        "task.toml", name=name, title=title or name, languages=codes, breakdown=_names(breakdown),
        low=low, high=high, pool=pool,
    )  # fmt: skip
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        _populate(draft, settings)
        made = [path for path in draft.rglob("*") if path.is_file()]
        write_new(folder, {path.relative_to(draft).as_posix(): path.read_bytes() for path in made})
    return load_task(folder)


def _populate(folder: Path, settings: str) -> None:
    write_file(folder / "task.toml", settings)
    try:
        task = load_task(folder)
    except InputError as error:
        faults = str(error).replace(f"{folder / 'task.toml'}: ", "")
        raise UsageError(
            f"{faults}\nGive languages as codes such as es, and the scale's low end first."
        ) from None
    for language in task.languages:
        examples = example_files(language, task.scale, task.breakdown)
        for kind, content in zip(("items", "ratings"), examples, strict=True):
            write_file(folder / RAW_FOLDER / file_name(kind, language), content)
    aggregate(task=task, resamples=0)


def _names(given: str | Sequence[str]) -> list[str]:
    entries: list[str] = listed(given)
    return [name.strip() for entry in entries for name in entry.split(",") if name.strip()]
