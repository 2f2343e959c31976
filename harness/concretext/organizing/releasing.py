"""The split, and the kit for participants."""

from collections.abc import Sequence
from pathlib import Path

from concretext.evaluation.intake import GoldFiles
from concretext.organizing.folders import write_new
from concretext.organizing.kit import make_kit, read_parts
from concretext.organizing.layout import TEST, current_task
from concretext.organizing.splitting import Splitter
from concretext.progress import working
from concretext.reports import Cell, Section, TableReport
from concretext.storage import PathLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import listed
from concretext.tasks.loading import TaskLike


def release(
    task: TaskLike = DEFAULT_TASK,
    output: PathLike | None = None,
    *,
    gold: GoldFiles = None,
    trial: float | None = None,
    by: str | None = None,
    seed: int | None = None,
    keep: str | Sequence[str] = (),
    refresh: bool = False,
) -> TableReport:
    """Divide the pool (or `gold`) if there is no test split yet, and write the kit as a folder or a .zip.

    A new split has a `trial` share of 0.2, keeps each target on one side (`by`) and uses `seed` 0.
    """
    task = current_task(task)
    destination = Path(output or f"{task.folder.resolve().name}-kit")
    choices = {
        key: value for key, value in {"trial": trial, "by": by, "seed": seed}.items() if value is not None
    }
    with working("Releasing"):
        splitter = Splitter(task)
        columns: list[str] = listed(keep) or splitter.record.get("keep", [])
        splitter.plan(gold, choices, columns, refresh)
        kit = make_kit(task, read_parts(task, splitter.pending), columns)
        write_new(destination, kit.files())
        splitter.save(columns)

    state = "written now" if splitter.pending else "unchanged"
    rows: list[list[Cell]] = [
        [language, split, len(items), "withheld" if split == TEST else "given"]
        for (split, language), items in kit.parts.items()
    ]
    note = f"The split is {state}. Give participants {destination}, and keep {task.folder} private."
    section = Section(task.title, ["Language", "Split", "Items", "Ratings"], rows, note)
    return TableReport([section], {"kit": str(destination)})
