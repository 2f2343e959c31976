"""The rows that `rate` takes: those of a table, the lines of a text, or the files of a folder."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import NamedTuple

from concretext.errors import InputError, UsageError, counted
from concretext.freetext.languages import SAMPLE_CHARACTERS
from concretext.freetext.reading import Text, open_text
from concretext.freetext.scorers import Scorer
from concretext.storage import Spool
from concretext.tables.cells import natural_key
from concretext.tables.reading import TableLike, read_batches
from concretext.tables.sources import MAX_LINE_BYTES, past_limit, read_text
from concretext.tables.table import PART_ROWS, Table, TypedCell

TEXT_COLUMN = "text"
MAX_GROUPS = 50
TEXT_SUFFIXES = (".txt", ".md")


class Columns(NamedTuple):
    """The names of the columns that hold the documents or sentences, the words, the groups and the pairs."""

    text: str | None = None
    word: str | None = None
    group: str | None = None
    pair: str | None = None


class Row(NamedTuple):
    """A row of the input, with its cells under `Columns`. A column that was not named gives None."""

    number: int
    place: str
    """Where a user finds it."""
    cells: Sequence[str]
    text: str | None
    word: str | None
    group: str | None
    pair: str | None


@dataclass
class Rows:
    """A whole input, checked. It can be read more than once, and is on the disk if it is large."""

    name: str
    header: list[str]
    separator: str
    size: int
    parts: Spool[list[Row]]

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.parts)


def read_rows(
    source: TableLike | Text,
    columns: Columns,
    scorer: Scorer,
    *,
    each_line: bool = False,
    keeps_text: bool = True,
) -> Rows:
    """Read the whole input first, so that a fault in it wastes no time on rating."""
    parts: Iterable[Table]
    folder = (
        Path(source) if not each_line and isinstance(source, str | Path) and Path(source).is_dir() else None
    )
    if folder:
        if columns.text is not None or columns.word is not None:
            raise UsageError(
                f"{folder} is a folder, in which each text file is a row. Name no column to rate."
            )
        parts, columns, keeps_text = _file_parts(folder, scorer), columns._replace(text=TEXT_COLUMN), False
    elif each_line:
        parts, columns = _line_parts(source), columns._replace(text=TEXT_COLUMN)  # type: ignore[arg-type]
    elif columns.text is None and columns.word is None:
        raise UsageError("Name the column to rate: text=COL for documents, or word=COL for words.")
    else:
        parts = read_batches(source, [name for name in columns if name], PART_ROWS, verbatim=True)

    rows, groups = Rows("", [], "", 0, Spool()), set[str]()
    for part in parts:
        named = [[None] * len(part) if name is None else _column(part, name) for name in columns]
        kept = [place for place, column in enumerate(part.columns) if keeps_text or column is not named[0]]
        if not rows.size:
            rows = Rows(part.name, [part.header[place] for place in kept], part.separator, 0, rows.parts)
            if part.lines_above:
                scorer.about.warn(part.describe_lines_above())
            if columns.text is not None:
                scorer.check_language("\n".join(map(str, named[0]))[:SAMPLE_CHARACTERS])
        batch = []
        for line, cells, *meant in zip(part.lines, zip(*part.columns, strict=True), *named, strict=True):
            if len(cells) > 1 and list(cells) == part.header:  # as where two tables were joined
                meant = [None if cell is None else "" for cell in meant]
            rows.size += 1
            where = str(folder / cells[0]) if folder else f"{part.name}, line {line}"
            batch.append(Row(rows.size, where, [cells[place] for place in kept], *meant))
        groups.update(filter(None, ((row.group or "").strip() for row in batch)))
        check_group_count(len(groups), columns.group)
        rows.parts.append(batch)
    return rows


def check_group_count(groups: int, column: str | None) -> None:
    if groups > MAX_GROUPS:
        raise UsageError(
            f"The column {column} has more than {MAX_GROUPS} different values. Compare by a column of groups."
        )


def text_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """The text files in a folder and below it, and its other files, by name. Hidden ones are left out."""
    found = sorted(filter(Path.is_file, folder.rglob("*")), key=lambda path: (natural_key(str(path)), path))
    files = [path for path in found if not any(part[0] in ".~" for part in path.relative_to(folder).parts)]
    return (
        [path for path in files if path.suffix.lower() in TEXT_SUFFIXES],
        [path for path in files if path.suffix.lower() not in TEXT_SUFFIXES],
    )


def _file_parts(folder: Path, scorer: Scorer) -> Iterator[Table]:
    """A table with a row for each text file. Where there are subfolders, they can serve as groups."""
    (texts, others), endings = text_files(folder), " or ".join(TEXT_SUFFIXES)
    if not texts:
        raise InputError(f"{folder} has no file that ends in {endings}. Save each text as plain text.")
    if others:
        scorer.about.warn(
            f"{folder}: left out {counted(len(others), 'file')} not ending in {endings}, such as {others[0]}."
        )
    is_nested = any(path.parent != folder for path in texts)
    for number, path in enumerate(texts, 1):
        file = path.relative_to(folder)
        parts = {"folder": file.parent.as_posix(), "name": file.name} if is_nested else {}
        cells = {"file": file.as_posix(), **parts, TEXT_COLUMN: read_text(path)}
        yield Table(str(folder), list(cells), [[cell] for cell in cells.values()], [number])


def _line_parts(source: Text) -> Iterator[Table]:
    """A text as a table, with a row for each of its lines."""
    name = "The text" if isinstance(source, str) else str(getattr(source, "name", "The input"))
    with open_text(source) as text:
        lines = iter(lambda: text.readline(MAX_LINE_BYTES + 1), "")
        for first in count(1, PART_ROWS):
            cells = [line.removesuffix("\n") for line in islice(lines, PART_ROWS)]
            if not cells:
                return
            if max(map(len, cells)) > MAX_LINE_BYTES:
                raise past_limit(name, f"{MAX_LINE_BYTES >> 20} MB a line")
            numbers = range(first, first + len(cells))
            yield Table(
                name, ["line", TEXT_COLUMN], [[TypedCell.of(n, str(n)) for n in numbers], cells], numbers
            )


def _column(part: Table, name: str) -> list[str]:
    """The column with exactly this name or, failing that, with this name in another letter case."""
    return part.columns[part.header.index(name)] if part.header.count(name) == 1 else part.require(name)
