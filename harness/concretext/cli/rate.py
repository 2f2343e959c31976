"""The `rate` command, for a text or a table."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option, Typer

from concretext.cli.options import OutputOption, SeedOption
from concretext.cli.output import FORMAT_OF_SUFFIX, Output
from concretext.cli.systems import PluginsOption, SetOption
from concretext.errors import UsageError
from concretext.progress import log
from concretext.registry.parameters import parse_settings
from concretext.reports import FORMATS
from concretext.storage import writing
from concretext.tasks import DEFAULT_TASK

if TYPE_CHECKING:
    from rich.color import ColorSystem

    from concretext.freetext.document import RatingStream
    from concretext.freetext.table import RatedRow, TableStream

Value = TypeVar("Value")

RATE_FORMATS = ("text", *FORMATS, "jsonl", "xlsx")
RATE_FORMAT_OF_SUFFIX = FORMAT_OF_SUFFIX | {".jsonl": "jsonl", ".ndjson": "jsonl", ".xlsx": "xlsx"}
ROW_FORMATS = ("csv", "tsv", "jsonl", "xlsx")
"""With --by, these formats hold the rated rows, and the others hold the comparison."""

app = Typer()


@app.command()
def rate(
    lang: Annotated[str, Option(metavar="CODE", help="The language: en, it, es, fr, de, nl or pt.")],
    text: Annotated[str | None, Argument(help="In quotes. Mark *words* to list only those.")] = None,
    files: Annotated[
        list[Path] | None,
        Option("--file", metavar="FILE", help="A text, a web page or a table; - is standard input."),
    ] = None,
    text_columns: Annotated[
        list[str] | None,
        Option("--text-column", metavar="COL", help="The table's documents, or its words' sentences."),
    ] = None,
    word_columns: Annotated[
        list[str] | None, Option("--word-column", metavar="COL", help="The table's words or expressions.")
    ] = None,
    by: Annotated[
        list[str] | None, Option("--by", metavar="COL", help="Compare the groups that this column names.")
    ] = None,
    each_line: Annotated[bool, Option("--each-line", help="Rate each line of a text as a document.")] = False,
    marked: Annotated[bool, Option("--marked", help="Read *asterisks* in a file as marks.")] = False,
    all_words: Annotated[bool, Option("--all-words", help="List every content word, marked or not.")] = False,
    system: Annotated[
        str | None, Option("--system", metavar="SYSTEM", help="A name, or a folder written by --save.")
    ] = None,
    task: Annotated[
        str, Option(metavar="NAME_OR_FOLDER", help="Its trial split fits a system that must be fitted.")
    ] = DEFAULT_TASK,
    settings: SetOption = None,
    seed: SeedOption = 0,
    plugins: PluginsOption = None,
    format: Annotated[
        str | None,
        Option(
            "--format",
            metavar="FORMAT",
            help=f"{', '.join(RATE_FORMATS)}. Default: by the ending of -o, or else like the input.",
        ),
    ] = None,
    output: OutputOption = None,
) -> None:
    """Rate the concreteness of your own text, or of each row of a table."""
    from concretext.freetext.rate import text_stream
    from concretext.freetext.scorers import open_scorer
    from concretext.freetext.table import TEXT_COLUMN, Columns, line_parts, rated_rows, table_parts

    file = _single("--file", files)
    columns = Columns(
        _single("--text-column", text_columns), _single("--word-column", word_columns), _single("--by", by)
    )
    is_table = columns.text is not None or columns.word is not None
    _check_input(text, file, is_table, each_line, columns.group)
    opened = sys.stdin.buffer if file == Path("-") else file
    source = (text or "") if opened is None else opened
    scorer = open_scorer(system, lang, parse_settings(settings), task, seed, plugins)
    usual = "table" if columns.group else _format_like(file) if is_table else "tsv" if each_line else "text"
    format = format or RATE_FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "", usual)
    if format.lower() == "xlsx" and not output:
        raise UsageError("A workbook needs a file. Add -o FILE.xlsx")
    read = Path("/dev/stdin") if file == Path("-") else file
    destination = _Destination(format, output, task, [read], scorer.footprint.files())

    if is_table or each_line:
        parts = line_parts(source) if each_line else table_parts(source, columns)
        rows = rated_rows(parts, Columns(TEXT_COLUMN) if each_line else columns, scorer, marked)
        destination.show_table(rows, columns.group)
    else:
        destination.show_text(text_stream(source, scorer, marked, all_words))


class _Destination(Output):
    """Where the ratings go."""

    formats = RATE_FORMATS

    @property
    def report_format(self) -> str:
        return "table" if self.format == "text" else self.format

    def show_text(self, stream: "RatingStream") -> None:
        from concretext.freetext.views import WORD_FIELDS, render, word_rows

        if self.format in ("jsonl", "xlsx"):
            self._write_rows(WORD_FIELDS, word_rows(stream))
        else:
            self.write(render(stream, self.format, None if self.path else _colour_system()))
        if self.path or self.format in ROW_FORMATS:
            log.info("%s", stream.summary())

    def show_table(self, stream: "TableStream", by: str | None) -> None:
        from concretext.freetext.views import render_table

        if by is not None:
            self._compare(stream, by)
            return
        if self.format in (*ROW_FORMATS, "json"):
            self._write_rows(stream.header, (rated.cells for rated in stream))
        else:
            self.write(render_table(stream, self.report_format))
        log.info("%s", stream.summary())

    def _compare(self, stream: "TableStream", by: str) -> None:
        from concretext.freetext.groups import compared

        scores: list[tuple[str, float | None]] = []

        def noted() -> Iterator["RatedRow"]:
            for rated in stream:
                scores.append((sys.intern(str(rated.row.group)), rated.concreteness))
                yield rated

        if self.format not in ROW_FORMATS:
            rows = ((rated.row.group or "", rated.concreteness) for rated in stream)
            self.write([compared(by, rows, stream.scorer.about).render(self.report_format)])
            return
        self._write_rows(stream.header, (rated.cells for rated in noted()))
        comparison = compared(by, scores, stream.scorer.about)
        if self.path:
            Output("table").show(comparison)
        else:
            log.info("%s", comparison.render().rstrip())

    def _write_rows(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        from concretext.tables.writing import format_rows, write_workbook

        if self.format == "xlsx" and self.path:
            with writing(self.path) as file:
                write_workbook(file, header, rows)
        else:
            self.write(format_rows(header, rows, self.format))


def _single(option: str, values: list[Value] | None) -> Value | None:
    """The option's value. By default a repeated option would silently keep only its last one."""
    if values and len(values) > 1:
        raise UsageError(
            f"{option} was given {len(values)} times, but takes one value. Run rate once for each."
        )
    return values[0] if values else None


def _check_input(
    text: str | None, file: Path | None, is_table: bool, each_line: bool, by: str | None
) -> None:
    if (text is None) == (file is None):
        raise UsageError("Give either a text in quotes, or --file FILE.")
    if text and Path(text).suffix and os.path.isfile(text):  # noqa: PTH113  # pathlib raises on long text
        raise UsageError(f"{text} is a file. To rate what it holds, write --file before its name.")
    if is_table and (file is None or each_line):
        raise UsageError(
            "--text-column and --word-column are for a table. Give --file TABLE, and no --each-line."
        )
    if by is not None and not is_table:
        raise UsageError("--by compares the rows of a table. Add --text-column COL or --word-column COL.")


def _format_like(table: Path | None) -> str:
    """The format of the input, if that can be printed; otherwise CSV."""
    suffix = table.suffix.lower() if table else ""
    return {".tsv": "tsv", ".tab": "tsv", ".txt": "tsv", ".json": "json", ".jsonl": "jsonl"}.get(
        suffix, "csv"
    )


def _colour_system() -> "ColorSystem | None":
    """The colours that the terminal can show, with NO_COLOR and FORCE_COLOR respected."""
    from rich.console import COLOR_SYSTEMS, Console

    console = Console()
    return None if console.no_color else COLOR_SYSTEMS.get(console.color_system or "")
