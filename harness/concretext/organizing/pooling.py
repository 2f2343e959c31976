"""Items and their mean ratings, as a gold file that is safe to write."""

import math
from pathlib import Path

from concretext.errors import InputError, UsageError
from concretext.organizing.folders import holds
from concretext.organizing.layout import COUNT, POOL, SD, declared_split
from concretext.organizing.ratings import Ratings
from concretext.organizing.raw import RawRatings
from concretext.organizing.records import read_record
from concretext.organizing.shapes import ITEM_NAMES
from concretext.progress import log
from concretext.runs.checking import RECORD_SUFFIX
from concretext.runs.faults import spans
from concretext.storage import PathLike, file_hash
from concretext.tables.table import Table, column_key
from concretext.tables.writing import format_tsv
from concretext.tasks.items import Items
from concretext.tasks.task import Task


def described_items(raw: RawRatings, language: str) -> Items:
    """The items as far as the ratings files describe them."""
    described = list(raw.described.values())
    header = list(dict.fromkeys(name for cells in described for name in cells))
    columns = [[cells.get(name, "") for cells in described] for name in header]
    return Items(raw.task, language, Table("The ratings", header, columns, range(1, len(described) + 1)))


def with_ids(items: Items) -> Items:
    """An items file may call its id column as a ratings file does."""
    table = items.table
    cells = items.cells("id") or table.column(*ITEM_NAMES) or items.ids
    others = [position for position, column in enumerate(table.columns) if column is not cells]
    header = [items.task.column_name("id"), *(table.header[position] for position in others)]
    columns = [cells, *(table.columns[position] for position in others)]
    return Items(items.task, items.language, Table(table.name, header, columns, table.lines))


def unlisted_ids(raw: RawRatings, items: Items) -> list[str]:
    """The rated ids that the items lack. A few are attention checks, or items that were taken out."""
    unknown = [key for key in raw.described if key not in items.row_of_id]
    if 2 * len(unknown) > len(raw.described):
        raise InputError(
            f"{items.table.name} lacks most of the rated items: {spans(unknown[:5])}. Give the items file "
            f"that goes with the ratings, with their ids in a column {items.task.column_name('id')}."
        )
    return unknown


def format_gold(items: Items, ratings: Ratings) -> str:
    task, table = items.task, items.table
    replaced = {*map(column_key, [*task.columns["rating"], *task.columns["score"], SD, COUNT, ""])}
    kept = [position for position, title in enumerate(table.header) if column_key(title) not in replaced]
    header = [*(table.header[position] for position in kept), task.column_name("rating"), SD, COUNT]
    # Twelve digits drop the noise of summing, so that equal means tie.
    means, deviations = (
        ["" if math.isnan(value) else f"{round(value, 12):z.12g}" for value in values.tolist()]
        for values in (ratings.means, ratings.deviations)
    )
    columns = [*(table.columns[position] for position in kept), means, deviations, ratings.counts.tolist()]
    return format_tsv(header, (row for row in zip(*columns, strict=True) if row[-1]))


def gold_path(task: Task, language: str, output: PathLike | None) -> Path:
    if output:
        if Path(output).suffix.lower() not in (".tsv", ".txt"):
            raise UsageError(f"-o names the gold file, which is tab-separated: end {output} in .tsv.")
        return Path(output)
    pool = task.splits.get(declared_split(task, POOL) or "", {})
    if language not in pool:
        raise UsageError(
            f"The task {task.name} has no [splits.pool] file for {language!r}. Name the gold file with "
            "-o FILE.tsv, or your own task with --task FOLDER."
        )
    return pool[language].path


def record_path(gold: Path) -> Path:
    return gold.with_name(gold.name + RECORD_SUFFIX)


def earlier_exclusions(task: Task, language: str | None, output: PathLike | None) -> list[str]:
    pool = task.splits.get(declared_split(task, POOL) or "", {})
    paths = (
        [Path(output)] if output else [file.path for code, file in pool.items() if language in (None, code)]
    )
    names = sorted({name for path in paths for name in read_record(record_path(path)).get("excluded", [])})
    if names:
        log.info('Leaving out %s, as before. To take everyone in, pass --exclude "".', ", ".join(names))
    return names


def refuse_loss(task: Task, path: Path, content: str) -> None:
    """Only an earlier result may be replaced: one that nobody has edited, and that no run is scored on."""
    if not path.exists() or holds(path, content):
        return
    scored = [
        file.path for name, files in task.splits.items() if name.lower() != POOL for file in files.values()
    ]
    if any(file.exists() and file.samefile(path) for file in scored):
        raise UsageError(f"{path} is a split of the task. Choose another output name.")
    if not path.is_file() or read_record(record_path(path)).get("sha256") != file_hash(path):
        raise UsageError(
            f"{path} was edited, or not written by `task aggregate`. Move it away, or choose another with -o."
        )
