"""A seeded division of rated items into trial and test."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from concretext.errors import InputError, UsageError
from concretext.organizing.columns import public_columns
from concretext.organizing.identity import identities
from concretext.organizing.layout import SOURCE_ID, TEST, TRIAL
from concretext.organizing.records import digest
from concretext.statistics.metrics import MIN_ITEMS
from concretext.tables.cells import text_key
from concretext.tables.table import Table, column_key
from concretext.tasks.items import Items


@dataclass(frozen=True)
class Draw:
    trial: float = 0.2
    by: str = "target"
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.trial < 1:
            raise UsageError("--trial is a share of the items, from 0 to under 1, as in --trial 0.2.")
        if self.by not in ("target", "item"):
            raise UsageError(f"Split by 'target' or by 'item', not by {self.by!r}.")


def draw_splits(pool: Items, draw: Draw, keep: Sequence[str]) -> dict[str, Items]:
    """Each item's split, place and new id come from a hash of the seed and of what participants see of it.

    A shuffle would not do: whoever guessed the seed could undo it, and get back the pool's order.
    """
    _ = pool.ratings, pool.row_of_id  # reading them refuses bad cells
    everything = renumbered(pool, range(len(pool)), pool.ids)
    shown = list(zip(pool.ids, *public_columns(everything, keep).values(), strict=True))
    order = sorted(
        range(len(pool)), key=lambda row: (digest(draw.seed, *shown[row][1:]), digest(shown[row][0]))
    )

    targets = pool.cells("target") if draw.by == "target" else None
    keys = list(map(text_key, targets)) if targets else identities(everything, keep)
    groups = [key or own for key, own in zip(keys, pool.ids, strict=True)]
    in_trial = _fill(Counter(groups), draw.trial * len(pool), draw.seed)
    trial, test = ([row for row in order if (groups[row] in in_trial) == side] for side in (True, False))
    if len(test) < MIN_ITEMS or (draw.trial and not trial):
        raise InputError(
            f"{pool.table.name}: {len(pool)} items with {len(set(groups))} {draw.by}s give {len(trial)} "
            f"trial and {len(test)} test items. Add items, change --trial, or pass --by item."
        )
    # Trial ids go on from the test's, so that a run on the wrong split is recognised.
    ids = [str(number) for number in range(1, len(pool) + 1)]
    splits = {
        TRIAL: renumbered(pool, trial, ids[len(test) :]),
        TEST: renumbered(pool, test, ids[: len(test)]),
    }
    return {name: items for name, items in splits.items() if len(items)}


def renumbered(pool: Items, rows: Sequence[int], ids: list[str]) -> Items:
    """Rows of the pool under new ids, with the old ones in a column of their own."""
    table, old_ids = pool.table.take(rows), pool.cells("id") or pool.ids
    replaced = {*map(column_key, [*pool.task.columns["id"], SOURCE_ID])}
    kept = [position for position, title in enumerate(table.header) if column_key(title) not in replaced]
    header = [pool.task.column_name("id"), *(table.header[position] for position in kept), SOURCE_ID]
    columns = [ids, *(table.columns[position] for position in kept), [old_ids[row] for row in rows]]
    return Items(pool.task, pool.language, Table(table.name, header, columns, table.lines))


def _fill(sizes: Counter[str], room: float, seed: int) -> set[str]:
    """Take groups in a random order, each if it brings the total closer to `room`."""
    chosen = set()
    for group in sorted(sizes, key=lambda group: digest(seed, "group", group)):
        if sizes[group] < 2 * room:
            chosen.add(group)
            room -= sizes[group]
    return chosen
