"""Drawing the splits and writing a kit, as one step."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from concretext.evaluation.validate import GoldFiles
from concretext.organizer.files import POOL, TEST, current_task, declared_split, gold_lock, write_new
from concretext.organizer.release.contents import Kit, make_kit
from concretext.organizer.release.split import Splitter
from concretext.progress import working
from concretext.reports import Cell, Section, TableReport
from concretext.storage import Files, PathLike, digest, write_file, zipped
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import listed
from concretext.tasks.loading import TaskLike


def release(
    task: TaskLike = DEFAULT_TASK,
    output: PathLike | None = None,
    *,
    phase: str | None = None,
    gold: GoldFiles = None,
    train: float | None = None,
    trial: float | None = None,
    dev: float | None = None,
    by: str | None = None,
    together: str | None = None,
    seed: int | None = None,
    keep: str | Sequence[str] = (),
    refresh: bool = False,
    add: str | None = None,
) -> TableReport:
    """Divide the pool if it has not been divided, and write the participants' kit.

    Args:
        task: The name of a bundled task, or a folder that holds task.toml.
        output: The kit's folder, or a name that ends in `.zip`. By default `TASK-kit`, or `TASK-PHASE-kit`.
        phase: The phase whose kit to write. By default the first, if the task has phases.
        gold: Rated items to divide instead of the task's pool.
        train: The train split's share of the items. By default 0. If the shares add up to 1, there is no
            test split yet.
        trial: The trial split's share. By default 0.2, or as much as the other shares leave.
        dev: The dev split's share. By default 0.2 if a phase needs that split, and otherwise 0.
        by: `target` (the default) keeps each lemma in one split; `item` divides single items.
        together: A column whose equal cells keep rows in one split, across languages too; or `none`.
        seed: Seeds the draw. By default 0.
        keep: More columns for participants to see. They are remembered.
        refresh: Carry a changed pool into the splits. Every item keeps its split and its id.
        add: The split into which to put the items of the pool that are in none.

    Returns:
        For each split and language, how many items it has and what the kit shows of it.

    Raises:
        ConcretextError: If the kit would give ratings away, the split was drawn with other options, or a
            file is in the way. Nothing is written then.
    """
    task = current_task(task)
    period = task.phase(phase) if phase is not None else next(iter(task.phases), None)
    stem = task.folder.resolve().name + (f"-{period.name}" if period else "")
    destination = Path(output or f"{stem.replace('/', '-')}-kit")
    given = {"train": train, "trial": trial, "dev": dev, "by": by, "together": together, "seed": seed}
    may_draw = bool(declared_split(task, POOL) or listed(gold) or not declared_split(task, TEST))
    with working("Releasing"), gold_lock(task, may_draw):
        splitter = Splitter(current_task(task))  # another release may have finished meanwhile
        record = splitter.record
        record.keep = listed(keep) or record.keep
        splitter.plan(gold, {key: value for key, value in given.items() if value is not None}, refresh, add)
        kit = make_kit(splitter.task, period, splitter.pending, record)
        files = kit.files()
        if (refresh or add) and (old := _contents(destination)) and _fingerprint(old) in record.kits:
            _replace(destination, old, files)
        else:
            write_new(destination, files)
        record.kits = sorted({*record.kits, _fingerprint(files)})
        splitter.save()
    return _report(kit, destination, bool(splitter.pending))


def _contents(kit: Path) -> Files:
    if zipfile.is_zipfile(kit):
        with zipfile.ZipFile(kit) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    entries = list(kit.iterdir()) if kit.is_dir() else []
    return {path.name: path.read_bytes() for path in entries} if all(map(Path.is_file, entries)) else {}


def _fingerprint(files: Files) -> str:
    return digest(
        sorted(
            (name, (data.encode() if isinstance(data, str) else data).hex()) for name, data in files.items()
        )
    )


def _replace(kit: Path, old: Files, new: Files) -> None:
    """Update a kit that nobody has edited."""
    if kit.is_file():
        write_file(kit, zipped(new))
        return
    for name, content in new.items():
        write_file(kit / name, content)
    for name in old.keys() - new.keys():
        (kit / name).unlink()


def _report(kit: Kit, destination: Path, is_new: bool) -> TableReport:
    rows: list[list[Cell]] = [
        [language, split, len(items), "withheld" if split == kit.split else "given"]
        for (split, language), items in kit.parts.items()
    ]
    rows += [
        [language, split, len(items), "not in the kit"] for (split, language), items in kit.left_out.items()
    ]
    notes = [
        f"The split is {'written now' if is_new else 'unchanged'}.",
        f"Give participants {destination}, and keep {kit.task.folder} private.",
    ]
    if not kit.gold:
        notes.append("There are no test items yet. Once they are rated and aggregated, pass --add test.")
    if kit.phase and len(kit.task.phases) > 1:
        notes.append(f"This kit is for the phase {kit.phase.name}; --phase writes another's.")
    section = Section(kit.task.title, ["Language", "Split", "Items", "Ratings"], rows, " ".join(notes))
    return TableReport(
        [section], {"kit": str(destination), **({"phase": kit.phase.name} if kit.phase else {})}
    )
