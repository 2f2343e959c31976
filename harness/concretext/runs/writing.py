"""Runs as files."""

from collections.abc import Iterable

from concretext.tables.writing import format_tsv
from concretext.tasks.items import Items


def format_run(items: Items, scores: Iterable[float]) -> str:
    """Ids and scores only, so that a run can be shared where its sentences cannot."""
    header = [items.task.column_name(role) for role in ("id", "score")]
    return format_tsv(header, zip(items.cells("id") or items.ids, map(float, scores), strict=True))
