"""Which splits the participants of a phase may see, and which of them with their ratings."""

from contextlib import suppress

from concretext.errors import MissingError
from concretext.organizer.files import POOL, PUBLIC_SPLITS, TEST
from concretext.organizer.release.draw import Parts
from concretext.tasks.gold import Gold, obtained
from concretext.tasks.items import Items
from concretext.tasks.task import Phase, Task


def scored_split(phase: Phase | None) -> str:
    """The split that runs are made for. Its ratings are withheld."""
    return phase.split if phase else TEST


def has_public_ratings(task: Task, phase: Phase | None, split: str) -> bool:
    """A split that phases are scored on becomes public once they are all over. The test split never does."""
    users = [other for other in task.phases if other.split == split]
    if split in (TEST, POOL, scored_split(phase)):
        return False
    if phase and users:
        return all(_is_over_before(task, other, phase) for other in users)
    return split in PUBLIC_SPLITS


def visible_parts(
    task: Task, phase: Phase | None, pending: Parts, language: str | None, awaits_test: bool
) -> Parts:
    """The phase's own split and the public ones, as far as they can be had. Its own comes last.

    `pending` stands for files that are not written yet. With `awaits_test`, there may be no test items.
    """
    own = scored_split(phase)
    declared = [(name.lower(), code) for name, files in task.splits.items() for code in files]
    keys = [key for key in dict.fromkeys([*declared, *pending]) if language in (None, key[1])]

    def read(key: tuple[str, str]) -> Items:
        return pending[key] if key in pending else Gold(task, key[0])[key[1]]

    has_items = any(split == own for split, _ in keys)
    parts = (
        obtained(read, [key for key in keys if key[0] == own], own)
        if has_items or own != TEST or not awaits_test
        else {}
    )
    with suppress(MissingError):
        parts |= obtained(read, [key for key in keys if has_public_ratings(task, phase, key[0])], own)
    return dict(sorted(parts.items(), key=lambda entry: (entry[0][0] == own, entry[0])))


def hidden_parts(task: Task, phase: Phase | None, pending: Parts) -> Parts:
    """The splits on this machine that the phase may not see at all. The pool is not counted as one."""

    def is_hidden(split: str) -> bool:
        return split not in (POOL, scored_split(phase)) and not has_public_ratings(task, phase, split)

    stored = {
        (name.lower(), code): Gold(task, name)[code]
        for name, files in task.splits.items()
        for code, file in files.items()
        if is_hidden(name.lower()) and file.path.exists()
    }
    return stored | {key: items for key, items in pending.items() if is_hidden(key[0])}


def _is_over_before(task: Task, first: Phase, second: Phase) -> bool:
    """By their dates. If the second has no start, it starts when those listed above it end."""
    if second.start:
        return first.deadline is not None and first.deadline <= second.start
    return task.phases.index(first) < task.phases.index(second)
