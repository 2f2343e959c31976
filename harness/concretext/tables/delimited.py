"""TSV, CSV and their relatives."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Literal, TextIO

from concretext.errors import InputError
from concretext.tables.sources import MAX_HEADER_LINE, MAX_LINE_BYTES, SAMPLE_BYTES
from concretext.tables.table import (
    PART_ROWS,
    Expected,
    Header,
    Table,
    column_key,
    header_matches,
    may_be_a_row,
    names_without_header,
)

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = "\t;,| "

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))  # a cell may hold a whole document


@dataclass(frozen=True)
class Layout:
    """How a file is laid out. Its rows start after `skipped` lines."""

    separator: str
    header: list[str]
    skipped: int
    is_padded: bool = False
    is_quoted: bool = True
    lines_above: int = 0

    def reader(self, lines: Iterable[str]) -> "Reader":
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE
        return csv.reader(
            lines, delimiter=self.separator, quoting=quoting, strict=True, skipinitialspace=self.is_padded
        )

    def are_rows(self, lines: Iterable[str]) -> bool:
        """Whether each line, with quote marks taken as text, has a cell for each column."""
        return all(line.count(self.separator) == len(self.header) - 1 for line in lines if line.strip())


def read_delimited(name: str, text: TextIO, expected: Expected) -> Iterator[Table]:
    """The file's rows, a few hundred at a time."""
    try:
        layout = _find_layout(text, expected)
        layout = replace(layout, is_quoted=_is_quoted(name, text, layout))
        yield from _parts(name, text, layout, expected.verbatim)
    except csv.Error as error:
        raise InputError(f"{name}: this is not a table ({error}). Save it as TSV, CSV or xlsx.") from None


def _find_layout(text: TextIO, expected: Expected) -> Layout:
    """The header is the line that gives the most known column names; failing any, the first row."""
    known, namer, _ = expected
    top = list(islice(((number, line) for number, line in enumerate(text) if line.strip()), MAX_HEADER_LINE))
    first_words = "|".join(re.escape(column_key(name).split("_")[0]) for name in known)
    mentions = re.compile(rf"(?<![^\W_])({first_words})(?![^\W_])").search
    candidates = [
        (start, _read_as_header(top[start:], separator))
        for start, (_, line) in enumerate(top)
        if not start or mentions(line.casefold())
        for separator in SEPARATORS
        if separator in line.strip() or separator == "\t"
    ]

    def merit(candidate: tuple[int, Layout]) -> tuple[int, ...]:
        start, layout = candidate
        matches, by_spaces = header_matches(layout.header, known), layout.separator == " "
        if by_spaces and matches < len([cell for cell in layout.header if cell]):
            return (-1,)  # a title that merely mentions a column
        if start and top[start - 1][0] + 1 == top[start][0]:
            above = _read_as_header(top[start - 1 : start], layout.separator).header
            if may_be_a_row(layout.header, matches, above, start):
                return (-1,)
        has_every_name = not start and 0 < matches == len(set(map(column_key, known)))
        return (
            has_every_name,
            matches,
            matches and len(layout.header) > 1,
            -start,
            not by_spaces,
            len(layout.header),
        )

    lines_above, best = max(candidates, key=merit)
    for layout in (layout for start, layout in candidates if not start):
        if names := names_without_header(layout.header, header_matches(best.header, known), namer):
            return replace(layout, header=names, skipped=top[0][0])
    return replace(best, lines_above=lines_above)


def _read_as_header(lines: list[tuple[int, str]], separator: str) -> Layout:
    number, line = lines[0]
    is_padded = separator == " " or (separator != "\t" and f"{separator} " in line)
    layout = Layout(separator, [], number + 1, is_padded)
    reader = layout.reader(line for _, line in lines)
    try:
        return replace(layout, header=next(reader), skipped=lines[reader.line_num - 1][0] + 1)
    except csv.Error:
        return replace(layout, header=next(replace(layout, is_quoted=False).reader([line])))


def _body(text: TextIO, layout: Layout) -> Iterator[str]:
    text.seek(0)
    return islice(text, layout.skipped, None)


def _is_quoted(name: str, text: TextIO, layout: Layout) -> bool:
    """Whether quote marks enclose cells, as in CSV, or are just text, as they often are in TSV."""
    text.seek(0)
    if not any(b'"' in block for block in iter(partial(text.buffer.read, SAMPLE_BYTES), b"")):
        return False
    is_tsv = layout.separator == "\t" and len(layout.header) > 1
    reader, done = layout.reader(_body(text, layout)), 0
    try:
        for row in reader:
            # TSV has no rule for quoting, so there a line with a cell for each column is always a row.
            if is_tsv and reader.line_num > done + 1:
                lines = re.split(r"[\r\n]", '"' + "\t".join(row) + '"')  # the first and last are never blank
                if layout.are_rows(lines):
                    return False
            done = reader.line_num
    except csv.Error:
        if layout.separator != "\t" and not layout.are_rows(_body(text, layout)):
            raise InputError(
                f"{name}, line {layout.skipped + done + 1}: a quoted cell is not closed properly. "
                'End it with a quote mark, and write any quote mark inside it twice ("").'
            ) from None
        return False
    return True


def _parts(name: str, text: TextIO, layout: Layout, verbatim: bool) -> Iterator[Table]:
    header = Header(name, layout.header, verbatim, layout.separator, layout.lines_above)
    done = layout.skipped
    yield header.of_rows([])
    block = "".join(islice(_body(text, layout), PART_ROWS))
    size = len(block)  # reading as many characters again is quicker than reading as many lines
    while block:
        if columns := _plain_columns(block, layout):
            yield header.of_columns(columns, range(done + 1, done + 1 + len(columns[0])))
            done += len(columns[0])
        else:
            batch = list(io.StringIO(block, newline=""))
            reader = layout.reader(chain(batch, text))  # a quoted cell may run on past the block
            rows = []
            while (start := reader.line_num) < len(batch):
                rows.append((done + start + 1, next(reader)))
            yield header.of_rows(rows)
            done += reader.line_num
        block = text.read(size - 1) + text.readline()


def _plain_columns(block: str, layout: Layout) -> list[list[str]] | None:
    """Split whole lines in one step, three times as fast as `csv`, if none is quoted, padded or ragged."""
    separator, width = layout.separator, len(layout.header)
    if layout.is_padded or (layout.is_quoted and '"' in block) or "\r" in block or not block.endswith("\n"):
        return None
    marked = block.replace("\n", f"{separator}\n{separator}")
    lines, cells = (len(marked) - len(block)) // 2, marked.split(separator)
    cells.pop()
    if cells[width :: width + 1] != ["\n"] * lines:
        return None
    return [cells[column :: width + 1] for column in range(width)]
