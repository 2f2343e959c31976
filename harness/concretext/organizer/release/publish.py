"""The task with its ratings, for everyone, once it is over."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from concretext.errors import UsageError
from concretext.evaluation.schema import SCHEMA_FILE, schema_text
from concretext.organizer.files import COUNT, POOL, SD, current_task, file_name, write_new
from concretext.organizer.release.contents import published, task_files
from concretext.organizer.release.split import ReleaseRecord
from concretext.reports import Cell, Section, TableReport
from concretext.reports.templating import template
from concretext.storage import PathLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import Gold, listed, obtained
from concretext.tasks.items import FORMERLY
from concretext.tasks.loading import TaskLike
from concretext.tasks.task import Rules


def publish(
    task: TaskLike = DEFAULT_TASK, output: PathLike | None = None, *, keep: str | Sequence[str] = ()
) -> TableReport:
    """Write a finished task with all its ratings, and without its private columns, teams and raw files.

    Args:
        task: The name of a bundled task, or a folder that holds task.toml.
        output: The folder to write, or a name that ends in `.zip`. By default `TASK-published`.
        keep: More columns to publish, besides those that the kits showed.

    Returns:
        For each split and language, its items and its columns.

    Raises:
        ConcretextError: If runs can still come in, or a file is in the way. Nothing is written then.
    """
    task = current_task(task)
    if task.is_open:
        raise UsageError(
            f"The task {task.name} is still open, so its ratings are not published. Wait for its last "
            "deadline or, if it is over, put public_gold = true at the top of task.toml."
        )
    destination = Path(output or f"{task.folder.resolve().name}-published")
    keys = [
        (name.lower(), code) for name, files in task.splits.items() for code in files if name.lower() != POOL
    ]
    gold = obtained(lambda key: Gold(task, key[0])[key[1]], keys, "test")
    for name in listed(keep):
        next(iter(gold.values())).table.require(name)
    # FORMERLY holds only text that a kit has shown. Without it, the runs that quote that text are refused.
    columns = [*task.breakdown, *ReleaseRecord.read(task).keep, *listed(keep), SD, COUNT, FORMERLY]
    # Each split keeps its own order, on which the signature and the resamples depend.
    parts = {key: published(items, columns, items.is_rated, range(len(items))) for key, items in gold.items()}
    over = replace(task, public_gold=True, tracks=(), phases=(), rules=Rules(unscored=task.rules.unscored))
    files = {file_name(*key): items for key, items in parts.items()}
    readme = template("organizer/templates/published.md.jinja").render(task=task, files=files)
    write_new(
        destination,
        {"README.md": readme, **task_files(over, None, parts, {}), SCHEMA_FILE: schema_text(task)},
    )
    rows: list[list[Cell]] = [
        [language, split, len(items), ", ".join(items.table.header)]
        for (split, language), items in parts.items()
    ]
    note = f"Wrote {destination}. Anyone can score runs on it, with --task."
    return TableReport(
        [Section(task.title, ["Language", "Split", "Items", "Columns"], rows, note)],
        {"folder": str(destination)},
    )
