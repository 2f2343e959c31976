"""The columns of a split that participants may see."""

from collections.abc import Sequence

from concretext.errors import UsageError
from concretext.organizing.identity import other_columns
from concretext.organizing.layout import SOURCE_ID
from concretext.tables.table import column_key
from concretext.tasks.items import Items
from concretext.tasks.task import ITEM_ROLES

Columns = dict[str, list[str]]


def public_columns(items: Items, keep: Sequence[str]) -> Columns:
    """Only columns that task.toml or `keep` names: any other might hold ratings."""
    task = items.task
    found = {task.column_name(role): items.cells(role) for role in ITEM_ROLES}
    for name in (*task.breakdown, *keep):
        if column_key(name) not in map(column_key, [*found, *task.columns["id"]]):
            found[name] = items.table.column(name)
    return {name: cells for name, cells in found.items() if cells}


def refuse_bare_items(items: Items, keep: Sequence[str]) -> None:
    for name in keep:
        items.table.require(name)
    if not (keep or items.cells("text") or items.cells("target")):
        usual = " or ".join(map(items.task.column_name, ("text", "target")))
        choices = ", ".join(other_columns(items)) or f"{SOURCE_ID} has the ids that the items came with"
        raise UsageError(
            f"{items.table.name} has no {usual}, so a kit would not show what to rate. "
            f"Name the columns that do with --keep: {choices}."
        )
