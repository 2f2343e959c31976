"""Dividing rated items into splits, without looking at the ratings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from concretext.errors import InputError, UsageError
from concretext.evaluation.runfile import spans
from concretext.organizer.files import DEV, SOURCE_ID, TEST, TRAIN, TRIAL
from concretext.organizer.identity import identities, raw_key, source_ids
from concretext.organizer.release.leaks import public_columns
from concretext.progress import log
from concretext.statistics.metrics import MIN_ITEMS
from concretext.storage import digest
from concretext.tables.cells import text_key
from concretext.tables.table import Table, column_key
from concretext.tasks.items import Items

USUAL_SHARE = 0.2
NO_COLUMN = "none"

Parts = Mapping[tuple[str, str], Items]
"""By split and language."""


@dataclass(frozen=True)
class Draw:
    """How to divide the pool. The shares are of its items, and what they leave is the test split."""

    trial: float = USUAL_SHARE
    by: str = "target"
    seed: int = 0
    dev: float = 0
    train: float = 0
    together: str = ""
    """A column whose equal cells keep rows in one split. NO_COLUMN says that none is needed."""

    def __post_init__(self) -> None:
        if not all(share >= 0 for share in self._shares.values()):
            raise UsageError(
                "--train, --trial and --dev are shares of the items, as in --trial 0.2. Together they may "
                "be at most 1."
            )
        if self.by not in ("target", "item"):
            raise UsageError(f"Split by 'target' or by 'item', not by {self.by!r}.")

    @property
    def splits(self) -> list[str]:
        """The first takes whatever the others leave."""
        names = [name for name, share in self._shares.items() if share]
        return names if TEST in names else names[::-1]

    @property
    def link_column(self) -> str:
        return "" if self.together.lower() == NO_COLUMN else self.together

    @property
    def _shares(self) -> dict[str, float]:
        rest = round(1 - self.trial - self.dev - self.train, 9)
        return {TEST: rest, TRIAL: self.trial, DEV: self.dev, TRAIN: self.train}


@dataclass(frozen=True)
class Dealer:
    """Puts items that are in no split into one, and never moves those in `placed`.

    Each item's split, place and new id come from a hash of the seed and of what participants see of it.
    A shuffle would not do: whoever guessed the seed could undo it, and get back the pool's order.
    """

    draw: Draw
    shown: Sequence[str]
    """The columns that participants see, besides those with a role."""
    placed: Parts

    def deal(self, pools: Sequence[Items], into: str | None = None) -> Parts:
        """The splits that gain items. With `into`, they all go there, and otherwise by the shares."""
        if len(pools) > 1 and not self.draw.link_column:
            return {key: items for pool in pools for key, items in self.deal([pool], into).items()}
        new = [self._unplaced(pool) for pool in pools]
        groups = self._groups([*new, *self.placed.values()])
        homes: dict[str, set[str]] = defaultdict(set)
        for (split, language), own in zip(self.placed, groups[len(new) :], strict=True):
            if self.draw.link_column or language == pools[0].language:
                for group in own:
                    homes[group].add(split)
        drawn = {} if into else self._drawn(new, groups[: len(new)], set(homes))
        parts: dict[tuple[str, str], Items] = {}
        for items, own in zip(new, groups, strict=False):
            wanted = [homes[group] | {into} if into else homes[group] or {drawn[group]} for group in own]
            parts |= self._numbered(items, wanted, into)
        return parts

    def _unplaced(self, pool: Items) -> Items:
        own = (items for (_, language), items in self.placed.items() if language == pool.language)
        used = {key for items in own for key in source_ids(items)}
        rows = [row for row, key in enumerate(pool.ids) if key not in used]
        return _with_source_ids(pool, rows)

    def _groups(self, parts: Sequence[Items]) -> list[list[str]]:
        """For each row of each part, a name for all the rows that must be in its split."""
        keys = list(map(self._own_keys, parts))
        if not self.draw.link_column:
            return keys
        from scipy.cluster.hierarchy import DisjointSet

        nodes = [[f"{items.language} {key}" for key in own] for items, own in zip(parts, keys, strict=True)]
        linked = DisjointSet(node for own in nodes for node in own)
        first_with: dict[str, str] = {}
        for items, own in zip(parts, nodes, strict=True):
            is_id = column_key(self.draw.link_column) in map(column_key, items.task.columns["id"])
            cells = source_ids(items) if is_id else items.table.require(self.draw.link_column)
            for node, cell in zip(own, cells, strict=True):
                if cell.strip():
                    linked.merge(node, first_with.setdefault(raw_key(cell), node))
        names = {node: name for group in linked.subsets() for name in [min(group)] for node in group}
        return [[names[node] for node in own] for own in nodes]

    def _own_keys(self, items: Items) -> list[str]:
        targets = items.cells("target") if self.draw.by == "target" else None
        keys = list(map(text_key, targets)) if targets else identities(items, self.shown)
        return [key or own for key, own in zip(keys, source_ids(items), strict=True)]

    def _drawn(self, parts: Sequence[Items], groups: Sequence[list[str]], taken: set[str]) -> dict[str, str]:
        """A split for each group that is not `taken`."""
        strata: dict[str, list[list[str]]] = defaultdict(list)
        for items, own in zip(parts, groups, strict=True):
            columns = [cells for name in items.task.breakdown if (cells := items.table.column(name))]
            for group, *cells in zip(own, *columns, strict=True):
                if group not in taken:
                    strata[group].append([cell.strip().casefold() for cell in cells])
        rest, *others = self.draw.splits
        size, drawn = sum(map(len, strata.values())), dict[str, str]()
        for split in sorted(others, key=[TRIAL, DEV, TRAIN].index):
            free = {group: rows for group, rows in strata.items() if group not in drawn}
            choose = _random_groups if split == TRIAL else _stratified_groups
            drawn |= dict.fromkeys(choose(free, getattr(self.draw, split) * size, self.draw.seed), split)
        return dict.fromkeys(strata, rest) | drawn

    def _numbered(self, items: Items, wanted: Sequence[set[str]], into: str | None) -> Parts:
        """The splits with these items after their own. One that is wanted in several splits joins none."""
        language = items.language
        if torn := [key for key, splits in zip(items.ids, wanted, strict=True) if len(splits) > 1]:
            log.warning(
                "Left out of every split, since their lemma or group stands in another: %s %s. "
                "To put them there, give that split to --add.",
                language,
                spans(torn),
            )
        shown = list(zip(items.ids, *public_columns(items, self.shown).values(), strict=True))
        order = sorted(
            range(len(items)),
            key=lambda row: (digest(self.draw.seed, *shown[row][1:]), digest(shown[row][0])),
        )
        names = [into] if into else list(dict.fromkeys([*self.draw.splits, *sorted(set().union(*wanted))]))
        rows = {name: [row for row in order if wanted[row] == {name}] for name in names}
        if not into and any(
            len(rows[name]) < (1 if name == TRIAL else MIN_ITEMS) for name in self.draw.splits
        ):
            sizes = ", ".join(f"{len(own)} {name}" for name, own in rows.items())
            raise InputError(
                f"{items.table.name}: {len(items)} items with {len(set(self._own_keys(items)))} "
                f"{self.draw.by}s give {sizes} items. Add items, change the shares, or pass --by item."
            )
        # No two splits share an id, so that a run on the wrong split is recognised.
        used = [key for (_, code), old in self.placed.items() if code == language for key in old.ids]
        last = max((int(key) for key in used if key.isdecimal()), default=0)
        parts = {}
        for name, own in rows.items():
            if own:
                table, ids = items.table.take(own), [str(last + number + 1) for number in range(len(own))]
                table = replace(table, columns=[ids, *table.columns[1:]])
                last, old = last + len(own), self.placed.get((name, language))
                parts[name, language] = Items(
                    items.task, language, _stacked(old.table, table) if old else table
                )
        return parts


def _with_source_ids(pool: Items, rows: Sequence[int]) -> Items:
    """Rows of the pool with their ids first, and again in a column that keeps them once they get new ones."""
    table, all_ids = pool.table.take(rows), pool.cells("id") or pool.ids
    replaced, ids = {*map(column_key, [*pool.task.columns["id"], SOURCE_ID])}, [all_ids[row] for row in rows]
    kept = [position for position, title in enumerate(table.header) if column_key(title) not in replaced]
    header = [pool.task.column_name("id"), *(table.header[position] for position in kept), SOURCE_ID]
    columns = [ids, *(table.columns[position] for position in kept), ids]
    return Items(pool.task, pool.language, Table(table.name, header, columns, table.lines))


def _stacked(first: Table, second: Table) -> Table:
    header = list({column_key(title): title for title in [*first.header, *second.header]}.values())
    columns = [
        [cell for table in (first, second) for cell in table.column(title) or [""] * len(table)]
        for title in header
    ]
    return Table(first.name, header, columns, range(2, len(first) + len(second) + 2))


def _random_groups(strata: Mapping[str, list[list[str]]], room: float, seed: int) -> set[str]:
    """Take groups in a random order, each if it brings the total closer to `room`."""
    chosen = set()
    for group in sorted(strata, key=lambda group: digest(seed, "group", group)):
        if len(strata[group]) < 2 * room:
            chosen.add(group)
            room -= len(strata[group])
    return chosen


def _stratified_groups(strata: Mapping[str, list[list[str]]], room: float, seed: int) -> set[str]:
    """Systematic sampling: sort the groups by their breakdown values, then take them at even intervals.

    Each value thus gets its share of the items, give or take one group.
    """
    share = room / max(1, sum(map(len, strata.values())))
    chosen, owed = set(), 0.0
    for group in sorted(strata, key=lambda group: (sorted(strata[group]), digest(seed, DEV, group))):
        owed += share * len(strata[group])
        if len(strata[group]) < 2 * owed:
            chosen.add(group)
            owed -= len(strata[group])
    return chosen
