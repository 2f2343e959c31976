"""Carrying corrections from the pool into released splits, so that the runs handed in stay valid.

Each cell is compared in three versions: the pool as it was released, the pool now, and the split, which the
organizer may have edited by hand. Whichever changed wins. If both did, the organizer has to choose.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from concretext.errors import InputError, quoted
from concretext.evaluation.runfile import spans
from concretext.organizer.files import COUNT, SD, SOURCE_ID
from concretext.organizer.identity import MADE_ID, source_ids
from concretext.progress import log
from concretext.tables.cells import parse_number
from concretext.tables.table import Table, column_key
from concretext.tasks.items import FORMERLY, Items
from concretext.tasks.task import ITEM_ROLES

NEGLIGIBLE = 1e-6

Row = dict[str, str]
"""Cells by the key of their column."""


@dataclass
class Refresh:
    """One language's splits, and the pool to bring them up to date with."""

    splits: Mapping[str, Items]
    pool: Items
    released_pool: Items | None
    """None for a split of record format 1 whose pool changed before a copy was kept."""

    def refreshed(self, warns: bool) -> dict[str, Items]:
        """The new splits. Every item keeps its split and its id, even one that has left the pool."""
        renamed = self._corrected_ids()
        used = {renamed.get(key, key) for items in self.splits.values() for key in source_ids(items)}
        if warns and (unused := [key for key in self._now if key not in used]):
            log.warning("In the pool, but in no split: %s. --add SPLIT puts them in one.", spans(unused))
        return {name: self._split(name, items, renamed) for name, items in self.splits.items()}

    @cached_property
    def _now(self) -> dict[str, Row]:
        return _pool_rows(self.pool)

    @cached_property
    def _then(self) -> dict[str, Row]:
        if self.released_pool:
            return _pool_rows(self.released_pool)
        return {
            key: row
            for items in self.splits.values()
            for key, row in zip(source_ids(items), _rows(items), strict=True)
        }

    @cached_property
    def _rating_columns(self) -> set[str]:
        return set(map(column_key, [*self.pool.task.columns["rating"], SD, COUNT]))

    def _split(self, name: str, old: Items, renamed: Mapping[str, str]) -> Items:
        sources = source_ids(old)
        still_in_pool = sum(renamed.get(key, key) in self._now for key in sources)
        if still_in_pool <= old.is_scored.sum() / 2:
            raise InputError(
                f"{self.pool.table.name} lacks most of the {name} items. Aggregate all the raw files, with "
                "the ids that they had when the split was drawn."
            )
        rows, dropped = [], []
        for place, (key, source, row) in enumerate(zip(old.ids, sources, _rows(old), strict=True)):
            then, now = self._then.get(source), self._now.get(renamed.get(source, source))
            if now:
                merged = self._merged(old, key, row, then, now)
                merged[column_key(SOURCE_ID)] = renamed.get(source) or row.get(column_key(SOURCE_ID), source)
                versions = old.former_versions.get(place, [])
                rows.append(merged | self._former_cells(versions, then or row, merged, now))
            elif then:  # with no rating it is unscored, so a run may have it or not
                dropped.append(key)
                rows.append({column: "" if column in self._rating_columns else row[column] for column in row})
            else:
                rows.append(row)
        if dropped:
            log.warning("No longer in the pool, so unscored in the %s split: %s.", name, spans(dropped))
        titles = {
            column_key(title): title for title in [*self.pool.table.header, FORMERLY, *old.table.header]
        }
        header = list(dict.fromkeys(column for row in rows for column in row))
        columns = [[row.get(column, "") for row in rows] for column in header]
        table = Table(
            old.table.name, [titles.get(column, SOURCE_ID) for column in header], columns, old.table.lines
        )
        return Items(old.task, old.language, table)

    def _merged(self, split: Items, key: str, row: Row, then: Row | None, now: Row) -> Row:
        is_returning = then is None and not any(row.get(column) for column in self._rating_columns)
        merged = dict(row)
        for column, new in now.items():
            own = row.get(column)
            if own is None and then and column in then:
                continue  # the column was deleted by hand
            released: str | None = (then or row).get(column, "")
            if (self.released_pool is None or is_returning) and column not in self._rating_columns:
                released = None  # unknown, so any difference is a conflict
            if own is None or _same(own, released) or _same(own, new):
                merged[column] = new
            elif _same(new, released):
                log.info(
                    "%s: item %s keeps the %s that was edited there.", split.table.name, key, column.upper()
                )
            else:
                raise InputError(
                    f"{split.table.name}: item {key} may have been edited by hand. Its {column.upper()} is "
                    f"{own!r} there, but {new!r} in the pool. Make the two agree, then refresh again."
                )
        return merged

    def _former_cells(self, versions: list[Row], released: Row, merged: Row, now: Row) -> Row:
        """The FORMERLY cell, if one is needed. Runs may quote any text that a kit has had.

        A text that was edited by hand is listed at once, since nothing else would remember it after the
        next edit.
        """
        before, after, in_pool = map(self._by_role, (released, merged, now))
        quoted_texts = [before] if not before.items() <= after.items() else []
        if not in_pool.items() <= after.items():
            quoted_texts.append(after)
        versions = versions + [cells for cells in quoted_texts if cells not in versions]
        return {column_key(FORMERLY): json.dumps(versions, ensure_ascii=False)} if versions else {}

    def _by_role(self, row: Row) -> Row:
        columns = self.pool.task.columns
        names = ((role, column_key(name)) for role in ITEM_ROLES for name in reversed(columns[role]))
        return {role: row[name] for role, name in names if name in row}

    def _corrected_ids(self) -> dict[str, str]:
        """Where ids are made from the items' cells, a correction changes one. Maps old ids to new ones."""
        released = {
            source: f"{name} item {key}" if is_scored else ""
            for name, items in self.splits.items()
            for key, source, is_scored in zip(items.ids, source_ids(items), items.is_scored, strict=True)
        }
        lost = [key for key in self._then if key not in self._now and MADE_ID.fullmatch(key)]
        new = [key for key in self._now if key not in self._then and key not in released]
        pairs = self._alike(lost, new)
        uses = Counter(key for pair in pairs for key in pair)
        renamed = {old: fresh for old, fresh in pairs if uses[old] == uses[fresh] == 1}
        unexplained = [released[key] for key in lost if key not in renamed and released.get(key)]
        if unexplained and (others := [key for key in new if key not in renamed.values()]):
            first = next(
                cell for column, cell in self._now[others[0]].items() if column not in self._rating_columns
            )
            raise InputError(
                f"{self.pool.table.name}: the raw files have no ids, so it is not clear whether the lost "
                f"{spans(unexplained)} became the new {spans(others)} ({quoted(first)}). If so, put the "
                f"new id in the item's {SOURCE_ID} cell in its split. If not, list the item's id under "
                "rules.unscored in task.toml."
            )
        for old in renamed:
            if released.get(old):
                log.info("The %s was corrected, and keeps its id.", released[old])
        return renamed

    def _alike(self, lost: list[str], new: list[str]) -> list[tuple[str, str]]:
        """The pairs that differ in one column only.

        Their ratings may differ too only if that column is the text, and another column describes the item.
        """
        columns = [column for column in next(iter(self._now.values())) if column not in self._rating_columns]
        texts = set(map(column_key, self.pool.task.columns["text"]))
        pairs = []
        for changed in columns:
            others = [column for column in columns if column != changed]
            if changed not in texts or not others:
                others += sorted(self._rating_columns)
            waiting = defaultdict(list)
            for key in new:
                waiting[tuple(self._now[key].get(column) for column in others)].append(key)
            pairs += [(old, key) for old in lost for key in waiting[tuple(map(self._then[old].get, others))]]
        return pairs


def _rows(items: Items) -> list[Row]:
    header = list(map(column_key, items.table.header))
    return [dict(zip(header, cells, strict=True)) for cells in zip(*items.table.columns, strict=True)]


def _pool_rows(pool: Items) -> dict[str, Row]:
    """By id, the cells that a split takes from the pool."""
    own = set(map(column_key, [*pool.task.columns["id"], SOURCE_ID, FORMERLY]))
    rows = ({column: cell for column, cell in row.items() if column not in own} for row in _rows(pool))
    return dict(zip(pool.row_of_id, rows, strict=True))


def _same(first: str, second: str | None) -> bool:
    """Saving a split in a spreadsheet may drop the last decimals of its numbers, which is no edit."""
    return second is not None and (
        first == second or abs(parse_number(first) - parse_number(second)) < NEGLIGIBLE
    )
