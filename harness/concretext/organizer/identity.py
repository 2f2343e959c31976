"""What organizers' commands ask of items: when two rows are the same item, and which have ratings."""

import re
import unicodedata
from collections.abc import Sequence

from concretext.organizer.files import COUNT, SD, SOURCE_ID
from concretext.statistics.metrics import Floats
from concretext.storage import digest
from concretext.tables.cells import id_key, text_key
from concretext.tables.table import column_key
from concretext.tasks.items import FORMERLY, Items

MADE_ID = re.compile(r"item-[0-9a-f]{12}")


def raw_key(cell: str) -> str:
    """An item's or a rater's id, ignoring case, leading zeros and how the system stores accents."""
    return id_key(unicodedata.normalize("NFC", cell))


def made_ids(columns: Sequence[Sequence[str]]) -> list[str]:
    """Ids for items that have none: a hash of the cells that describe each."""
    rows = list(zip(*columns, strict=True))
    ids = {row: f"item-{digest(*map(text_key, row))[:12]}" for row in set(rows) if "".join(row).strip()}
    return [ids.get(row, "") for row in rows]


def other_columns(items: Items) -> list[str]:
    """The columns that task.toml does not name and that this package did not write."""
    known = {*map(column_key, [*items.task.known_columns, SD, COUNT, SOURCE_ID, FORMERLY, ""])}
    return [title for title in items.table.header if column_key(title) not in known]


def identities(items: Items, others: Sequence[str]) -> list[str]:
    """A key that identifies each item, ignoring case and spacing. It is empty if nothing describes the item.

    Items with no text are also told apart by the columns in `others`.
    """
    blank = [""] * len(items)
    targets = map(text_key, items.cells("target") or blank)
    if texts := items.cells("text"):
        columns = [map(text_key, texts), targets, map(id_key, items.cells("token_index") or blank)]
    else:
        cells = [items.cells("pos") or blank, *(items.table.column(name) or blank for name in others)]
        columns = [targets, *(map(id_key, column) for column in cells)]
    return ["\t".join(row).rstrip("\t") for row in zip(*columns, strict=True)]


def source_ids(items: Items) -> list[str]:
    """The ids by which the pool and the raw ratings know the items."""
    cells = items.table.column(SOURCE_ID)
    return list(map(id_key, cells)) if cells else items.ids


def checked_ratings(items: Items) -> Floats:
    """The ratings of the rows that have one. It raises an error if none has, or if one is off the scale."""
    return items.with_ratings().ratings
