"""Raw ratings, gathered from any number of files and checked cell by cell."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from concretext.errors import InputError, UsageError, quoted, unknown_name
from concretext.organizing.shapes import SHAPES, RatingColumn, Shape, find_shape, known_columns
from concretext.tables.cells import id_key, parse_number, text_key
from concretext.tables.reading import TableLike, read_table
from concretext.tables.table import Table
from concretext.tasks.languages import declared_languages, how_to_name_language
from concretext.tasks.task import Task

NO_RATING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "."}


@dataclass
class RawRatings:
    """One language's ratings, an entry for each, with raters and items as the files spell them."""

    task: Task
    excluded: Collection[str] = ()
    raters: list[str] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    described: dict[str, dict[str, str]] = field(default_factory=dict)
    """By id, the cells with which the files describe each item."""
    names: set[str] = field(default_factory=set)
    """All that could have been excluded."""

    def read(self, table: Table) -> None:
        shape = find_shape(self.task, table, self.excluded)
        if not shape.ratings:
            raise InputError(f"{table.name}: no column holds ratings. The header needs {SHAPES}.")
        self.names.update(map(id_key, table.header))
        self._describe(table, shape)
        for column in shape.ratings:
            self._add(table, column)

    def _describe(self, table: Table, shape: Shape) -> None:
        for item, *cells in dict.fromkeys(zip(shape.ids, *shape.descriptions.values(), strict=True)):
            if not item.strip():
                continue
            known = self.described.setdefault(id_key(item), {self.task.column_name("id"): item.strip()})
            for name, cell in zip(shape.descriptions, cells, strict=True):
                known[name] = known.get(name) or cell
                if text_key(cell) not in ("", text_key(known[name])):
                    raise InputError(
                        f"{table.name}: the rows of item {quoted(item)} differ in {name}. "
                        "Give each item its own id."
                    )

    def _add(self, table: Table, column: RatingColumn) -> None:
        keys = {rater: id_key(rater) for rater in set(column.raters)}
        self.names.update(keys.values())
        given = [cell for cell in set(column.cells) if cell.strip().lower() not in NO_RATING]
        numbers, scale = {cell: parse_number(cell) for cell in given}, self.task.scale
        for line, rater, item, cell in zip(
            table.lines, column.raters, column.items, column.cells, strict=True
        ):
            if cell not in numbers or keys[rater] in self.excluded:
                continue
            if not scale.low <= numbers[cell] <= scale.high:
                hint = f" If the column {column.title!r} holds no ratings, name it with --exclude."
                raise InputError(
                    f"{table.name}, line {line}: {quoted(cell)} is not a rating from {scale}. "
                    f"Correct it, empty the cell, or change the task's scale.{hint if column.title else ''}"
                )
            if not keys[rater] or not item.strip():
                raise InputError(f"{table.name}, line {line}: a rating lacks its rater or item. Fill it in.")
            self.raters.append(rater)
            self.items.append(item)
            self.values.append(numbers[cell])


def read_raw(
    task: Task, sources: Iterable[TableLike], fallback: str | None = None, exclude: Collection[str] = ()
) -> dict[str, RawRatings]:
    """By language. A file that states none is in `fallback`, or in the task's only language."""
    fallback = fallback or (task.languages[0] if len(task.languages) == 1 else None)
    found: dict[str, RawRatings] = {}
    for source in sources:
        table = read_table(source, known_columns(task))
        parts = declared_languages(task, table, None) or ({fallback: table} if fallback else {})
        if not parts:
            raise UsageError(f"{table.name}: its language is not stated. {how_to_name_language(task)}")
        for language, part in parts.items():
            found.setdefault(language, RawRatings(task, set(map(id_key, exclude)))).read(part)
    names = {name for raw in found.values() for name in raw.names}
    for name in exclude:
        if id_key(name) not in names:
            raise unknown_name("rater or column", name, names)
    return found
