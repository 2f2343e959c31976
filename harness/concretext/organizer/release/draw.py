"""Dividing a pool of rated items into splits, without looking at the ratings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from concretext.errors import InputError, UsageError
from concretext.organizer.files import DEV, SOURCE_ID, TEST, TRIAL
from concretext.organizer.identity import identities
from concretext.organizer.release.leaks import public_columns
from concretext.statistics.metrics import MIN_ITEMS
from concretext.storage import digest
from concretext.tables.cells import text_key
from concretext.tables.table import Table, column_key
from concretext.tasks.items import Items

USUAL_SHARE = 0.2


@dataclass(frozen=True)
class Draw:
    """How to divide the pool. `trial` and `dev` are shares of its items, and the rest is the test split."""

    trial: float = USUAL_SHARE
    by: str = "target"
    seed: int = 0
    dev: float = 0

    def __post_init__(self) -> None:
        if not (self.trial >= 0 and self.dev >= 0 and self.trial + self.dev < 1):
            raise UsageError(
                "--trial and --dev are shares of the items, as in --trial 0.2. Together they must be under 1."
            )
        if self.by not in ("target", "item"):
            raise UsageError(f"Split by 'target' or by 'item', not by {self.by!r}.")

    @property
    def splits(self) -> list[str]:
        return [name for name, share in {TEST: 1, TRIAL: self.trial, DEV: self.dev}.items() if share]


def draw_splits(pool: Items, draw: Draw, keep: Sequence[str]) -> dict[str, Items]:
    """Each item's split, place and new id come from a hash of the seed and of what participants see of it.

    A shuffle would not do: whoever guessed the seed could undo it, and get back the pool's order.
    """
    everything = renumbered(pool, range(len(pool)), pool.ids)
    shown = list(zip(pool.ids, *public_columns(everything, keep).values(), strict=True))
    order = sorted(
        range(len(pool)), key=lambda row: (digest(draw.seed, *shown[row][1:]), digest(shown[row][0]))
    )
    targets = pool.cells("target") if draw.by == "target" else None
    keys = list(map(text_key, targets)) if targets else identities(everything, keep)
    groups = [key or own for key, own in zip(keys, pool.ids, strict=True)]

    split_of = dict.fromkeys(_random_groups(Counter(groups), draw.trial * len(pool), draw.seed), TRIAL)
    if draw.dev:
        split_of |= dict.fromkeys(_stratified_groups(pool, groups, set(split_of), draw), DEV)
    rows = {name: [row for row in order if split_of.get(groups[row], TEST) == name] for name in draw.splits}
    if any(len(own) < (1 if name == TRIAL else MIN_ITEMS) for name, own in rows.items()):
        sizes = ", ".join(f"{len(own)} {name}" for name, own in rows.items())
        raise InputError(
            f"{pool.table.name}: {len(pool)} items with {len(set(groups))} {draw.by}s give {sizes} items. "
            "Add items, change --trial or --dev, or pass --by item."
        )
    # No two splits share an id, so that a run on the wrong split is recognised.
    ids = map(str, range(1, len(pool) + 1))
    return {name: renumbered(pool, own, [next(ids) for _ in own]) for name, own in rows.items()}


def renumbered(pool: Items, rows: Sequence[int], ids: list[str]) -> Items:
    """Rows of the pool under new ids, with the old ones in a column of their own."""
    table, old_ids = pool.table.take(rows), pool.cells("id") or pool.ids
    replaced = {*map(column_key, [*pool.task.columns["id"], SOURCE_ID])}
    kept = [position for position, title in enumerate(table.header) if column_key(title) not in replaced]
    header = [pool.task.column_name("id"), *(table.header[position] for position in kept), SOURCE_ID]
    columns = [ids, *(table.columns[position] for position in kept), [old_ids[row] for row in rows]]
    return Items(pool.task, pool.language, Table(table.name, header, columns, table.lines))


def _random_groups(sizes: Counter[str], room: float, seed: int) -> set[str]:
    """Take groups in a random order, each if it brings the total closer to `room`."""
    chosen = set()
    for group in sorted(sizes, key=lambda group: digest(seed, "group", group)):
        if sizes[group] < 2 * room:
            chosen.add(group)
            room -= sizes[group]
    return chosen


def _stratified_groups(pool: Items, groups: list[str], taken: set[str], draw: Draw) -> set[str]:
    """Systematic sampling: sort the groups by their breakdown values, then take them at even intervals.

    Each value thus gets its share of the items, give or take one group.
    """
    columns = [cells for name in pool.task.breakdown if (cells := pool.table.column(name))]
    strata: dict[str, list[list[str]]] = defaultdict(list)
    for group, *cells in zip(groups, *columns, strict=True):
        if group not in taken:
            strata[group].append([cell.strip().casefold() for cell in cells])
    share = draw.dev * len(pool) / max(1, sum(map(len, strata.values())))
    chosen, owed = set(), 0.0
    for group in sorted(strata, key=lambda group: (sorted(strata[group]), digest(draw.seed, DEV, group))):
        owed += share * len(strata[group])
        if len(strata[group]) < 2 * owed:
            chosen.add(group)
            owed -= len(strata[group])
    return chosen
