"""Runs as files."""

from collections.abc import Iterable

from concretext.tables.writing import format_tsv
from concretext.tasks.items import Items


def format_run(parts: Iterable[tuple[Items, Iterable[float]]], with_language: bool = False) -> str:
    """Ids and scores only, so that a run can be shared where its sentences cannot."""
    rows: list[list[object]] = []
    roles = ["id", *(["language"] if with_language else []), "score"]
    header = []
    for items, scores in parts:
        header = [items.task.column_name(role) for role in roles]
        language = [items.language] if with_language else []
        ids = items.cells("id") or items.ids
        rows += [[key, *language, float(score)] for key, score in zip(ids, scores, strict=True)]
    return format_tsv(header, rows)
