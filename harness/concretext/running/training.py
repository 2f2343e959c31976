"""What a system learns from, and the rule that it is never scored on the same items."""

from collections.abc import Collection, Sequence

import numpy as np

from concretext.errors import UsageError
from concretext.progress import log
from concretext.running.frames import ItemFrames, whole_frame
from concretext.running.provenance import describe_items
from concretext.running.sources import Sources, read_rated
from concretext.systems.system import System, item_keys
from concretext.tasks.gold import listed
from concretext.tasks.items import Items
from concretext.tasks.task import Task

TRAINING_SPLIT = "trial"


def training_items(
    system: System, task: Task, train: Sources | None, languages: Collection[str]
) -> list[Items]:
    """The items in `train`; without it, the trial split for a system that must be fitted."""
    if not listed(train):
        if not system.needs_fitting:
            return []
        if TRAINING_SPLIT not in map(str.lower, task.splits):
            raise UsageError(
                f"{system.name} must be fitted, and {task.name} has no trial split. Add --train FILE."
            )
        log.info("%s must be fitted, so it uses the trial split of %s.", system.name, task.name)
    elif not system.learns:
        log.warning("%s learns nothing, so --train does not change its scores.", system.name)
    fallback = next(iter(languages)) if len(languages) == 1 else None
    parts = read_rated(task, listed(train) or TRAINING_SPLIT, languages, fallback=fallback)
    system.require_languages(part.language for part in parts)
    return parts


def fit(system: System, parts: Sequence[Items]) -> None:
    if parts:
        system.fit(whole_frame(parts), np.concatenate([part.ratings for part in parts]), parts[0].task.scale)
        system.training += describe_items(parts, rated=True)


def refuse_seen(system: System, training: Sequence[Items], scored: Sequence[ItemFrames]) -> None:
    seen = system.trained_on.union(
        *(item_keys(part.targets, part.texts) for part in map(ItemFrames, training))
    )
    for part in scored if seen else ():
        if rows := [row for row, key in enumerate(item_keys(part.targets, part.texts)) if key in seen]:
            table = part.items.table
            raise UsageError(
                f"{table.name}: {system.name} is trained on {len(rows):,} of these {len(table):,} items "
                f"(first on line {table.lines[rows[0]]}), so their scores would flatter it. Train it on "
                f"other items, or measure it on these with: concretext crossval {system.name} FILE"
            )
