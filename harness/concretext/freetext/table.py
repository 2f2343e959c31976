"""Rating a table: a score for each document, or for each word or expression."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, groupby, islice
from operator import itemgetter
from statistics import fmean
from typing import IO, TYPE_CHECKING, NamedTuple

from concretext.errors import InputError, UsageError, counted
from concretext.freetext.languages import SAMPLE_CHARACTERS
from concretext.freetext.reading import Text, open_text
from concretext.freetext.scorers import Parameters, Scorer, SystemLike, open_scorer
from concretext.freetext.segment import sentences
from concretext.freetext.targets import Sentence, find_words, take_marks
from concretext.progress import working
from concretext.registry.discovery import PluginFolders
from concretext.storage import Spool
from concretext.tables.reading import TableLike, read_batches
from concretext.tables.sources import MAX_LINE_BYTES, past_limit
from concretext.tables.table import PART_ROWS, Table, TypedCell
from concretext.tables.writing import cell_value
from concretext.tasks import DEFAULT_TASK
from concretext.toolkit.words import normal_form, target_places

if TYPE_CHECKING:
    import pandas as pd

    from concretext.tasks.loading import TaskLike

SCORE_COLUMN, COUNT_COLUMN = "concreteness", "words_rated"
LINE_COLUMN, TEXT_COLUMN = "line", "text"
MAX_NAMED_ROWS = 50
MAX_GROUPS = 50
EMPTY_CELLS = {"NA", "#N/A", "NaN"}
"""What R, Excel and pandas write for an empty cell. In any other letter case these may be words."""


class Columns(NamedTuple):
    """The names of the columns that hold the documents or sentences, the words, and the groups."""

    text: str | None = None
    word: str | None = None
    group: str | None = None


class Row(NamedTuple):
    """A row of the input, with its cells under `Columns`. A column that was not named gives None."""

    line: int
    cells: Sequence[str]
    text: str | None
    word: str | None
    group: str | None


class RatedRow(NamedTuple):
    row: Row
    concreteness: float | None
    words_rated: int

    @property
    def cells(self) -> list[object]:
        return [*self.row.cells, self.concreteness, self.words_rated]


@dataclass
class TableStream:
    """The rows of a table, which are rated as they are asked for. Make one with `rated_rows`."""

    scorer: Scorer
    name: str
    header: list[str]
    """The input's columns, then the two that rating adds."""
    size: int
    rows: Iterable[Row]
    marked: bool
    scored: int = 0
    unplaced: int = 0

    def __iter__(self) -> Iterator[RatedRow]:
        # A row with nothing to rate still passes through the scorer, to keep its place in the order.
        parts = ((row, one) for row in self.rows for one in self._sentences(row) or [Sentence("")])
        with working(f"Rating rows with {self.scorer.about.system}", self.size) as advance:
            for row, rated in groupby(self.scorer.rate(parts), key=itemgetter(0)):
                scores = [score for _, (content, marks) in rated for _, _, score in content + marks]
                self.scored += bool(scores)
                advance(1)
                yield RatedRow(row, fmean(scores) if scores else None, len(scores))
        if self.unplaced > MAX_NAMED_ROWS:
            others = counted(self.unplaced - MAX_NAMED_ROWS, "more row")
            self.scorer.about.warn(f"The word is missing or repeated in {others}, left without a score.")

    def summary(self) -> str:
        return f"Scores for {self.scored:,} of {counted(self.size, 'row')}, {self.scorer.about.rated_by()}."

    def _sentences(self, row: Row) -> list[Sentence]:
        language = self.scorer.language
        texts = sentences(
            io.StringIO("" if row.text in EMPTY_CELLS else row.text or "", newline=None), language
        )
        parts = [take_marks(text) if self.marked else (text, []) for text in texts]
        if row.word is None:
            return [Sentence(text, find_words(text, language)) for text, _ in parts]
        word = take_marks(" ".join(sentences(io.StringIO(row.word, newline=None), language)))[0]
        if row.word in EMPTY_CELLS or not any(map(str.isalnum, word)):
            return []
        if row.text is None:
            return [Sentence(word, marks=[(0, len(word))])]
        return self._in_context(row.line, word, [Sentence(text, marks=marks) for text, marks in parts])

    def _in_context(self, line: int, word: str, context: list[Sentence]) -> list[Sentence]:
        """The one sentence that holds the word, with the word as its only mark."""
        places = [
            (one, span)
            for one in context
            for span in target_places(one.text, word, self.scorer.language.code)
        ]
        in_a_mark = [
            (one, span)
            for one, span in places
            if any(span[0] < end and start < span[1] for start, end in one.marks)
        ]
        as_typed = [
            (one, span) for one, span in places if normal_form(one.text[slice(*span)]) == normal_form(word)
        ]
        places = in_a_mark or as_typed or places
        if len(places) == 1:
            return [Sentence(one.text, marks=[span]) for one, span in places]
        self.unplaced += bool(context)
        if context and self.unplaced <= MAX_NAMED_ROWS:
            fault = (
                f"is in its text {len(places)} times. Put *asterisks* around the right one, and add --marked."
                if places
                else "is not in its text. Write it as it is written there."
            )
            self.scorer.about.warn(
                f"{self.name}, line {line}: {word[:60]!r} has no score, because it {fault}"
            )
        return []


def rate_table(
    table: TableLike,
    lang: str,
    system: SystemLike = None,
    *,
    text: str | None = None,
    word: str | None = None,
    marked: bool = False,
    parameters: Parameters = None,
    task: "TaskLike" = DEFAULT_TASK,
    seed: int = 0,
    plugins: PluginFolders = None,
) -> "pd.DataFrame":
    """Rate each row of a table: a document, or a word or expression, alone or in its sentence.

    Args:
        table: A DataFrame, or the path of a CSV, TSV, JSON or xlsx file.
        lang: The language of the table, such as `en`.
        system: As for `rate`.
        text: The column of documents. With `word`, it holds each word's sentence.
        word: The column of words or expressions.
        marked: Read asterisks in `text` as marks, which say which word is meant if it is there twice.
        parameters: As for `rate`.
        task: As for `rate`.
        seed: As for `rate`.
        plugins: As for `rate`.

    Returns:
        A copy of the table with two more columns: `concreteness`, which is NaN where nothing was rated, and
        `words_rated`. Its `attrs["concretext"]` holds the fields of `About`, such as the warnings.

    Raises:
        ConcretextError: If the table is unreadable, lacks a column or already has one of the new columns, or
            the system cannot rate the language.
    """
    import pandas as pd

    scorer = open_scorer(system, lang, parameters, task, seed, plugins)
    columns = Columns(*(None if name is None else str(name) for name in (text, word)))
    stream = rated_rows(table_parts(table, columns), columns, scorer, marked)
    rated = list(stream)
    if isinstance(table, pd.DataFrame):
        frame = table.copy()
    else:
        frame = pd.DataFrame(
            [list(map(cell_value, one.row.cells)) for one in rated], columns=stream.header[:-2]
        )
    frame[SCORE_COLUMN] = pd.array([one.concreteness for one in rated], dtype="float64")
    frame[COUNT_COLUMN] = [one.words_rated for one in rated]
    frame.attrs["concretext"] = vars(scorer.about) | {"scale": list(scorer.about.scale)}
    return frame


def table_parts(source: TableLike | IO[bytes], columns: Columns) -> Iterator[Table]:
    """The rows of a table, some hundreds at a time."""
    if columns.text is None and columns.word is None:
        raise UsageError("Name the column to rate: text=COL for documents, or word=COL for words.")
    next_line = None
    for part in read_batches(source, [name for name in columns if name], PART_ROWS):
        if len(part.header) > 1:
            yield part
            continue
        # In a table of one column an empty cell is an empty line, which the reader leaves out.
        cells, lines = [], []
        for line, cell in zip(part.lines, part.columns[0], strict=True):
            skipped = range(next_line or line, line)
            cells += [*[""] * len(skipped), cell]
            lines += [*skipped, line]
            next_line = line + 1 + cell.count("\n")
        yield Table(part.name, part.header, [cells], lines)


def line_parts(source: Text) -> Iterator[Table]:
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
            yield Table(name, [LINE_COLUMN, TEXT_COLUMN], [list(map(_line_cell, numbers)), cells], numbers)


def rated_rows(parts: Iterable[Table], columns: Columns, scorer: Scorer, marked: bool) -> TableStream:
    """Read the whole table first, so that a fault in it wastes no time on rating."""
    name, header, size = "", list[str](), 0
    groups: set[str] = set()
    stored: Spool[list[Row]] = Spool()
    for part in parts:
        rows = _rows(part, columns)
        if not size:
            name, header = part.name, _extended_header(part)
            if columns.text is not None:
                scorer.check_language("\n".join(row.text or "" for row in rows)[:SAMPLE_CHARACTERS])
        groups.update(filter(None, ((row.group or "").strip() for row in rows)))
        check_group_count(len(groups), columns.group)
        stored.append(rows)
        size += len(rows)
    return TableStream(scorer, name, header, size, chain.from_iterable(stored), marked)


def check_group_count(groups: int, column: str | None) -> None:
    if groups > MAX_GROUPS:
        raise UsageError(
            f"The column {column} has more than {MAX_GROUPS} different values. Compare by a column of groups."
        )


def _line_cell(number: int) -> str:
    cell = TypedCell(number)
    cell.value = number
    return cell


def _rows(part: Table, columns: Columns) -> list[Row]:
    named = [[None] * len(part) if name is None else _column(part, name) for name in columns]
    return list(map(Row, part.lines, zip(*part.columns, strict=True), *named))


def _column(part: Table, name: str) -> list[str]:
    """The column with exactly this name or, failing that, with this name in another letter case."""
    return part.columns[part.header.index(name)] if part.header.count(name) == 1 else part.require(name)


def _extended_header(part: Table) -> list[str]:
    for name in (SCORE_COLUMN, COUNT_COLUMN):
        if name in part.header:
            raise InputError(
                f"{part.name} already has a column {name}, which rating adds. Rename or remove it."
            )
    return [*part.header, SCORE_COLUMN, COUNT_COLUMN]
