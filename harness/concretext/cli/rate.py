"""The `rate` command, for a text or a table."""

import os
import sys
from collections import deque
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
    from concretext.freetext.rows import Columns
    from concretext.freetext.table import RatedRow, TableStream

Value = TypeVar("Value")

RATE_FORMATS = ("text", *FORMATS, "jsonl", "xlsx")
RATE_FORMAT_OF_SUFFIX = FORMAT_OF_SUFFIX | {".jsonl": "jsonl", ".ndjson": "jsonl", ".xlsx": "xlsx"}
ROW_FORMATS = ("csv", "tsv", "jsonl", "xlsx")
"""With --by, these formats hold the rated rows, and the others hold the comparison."""

app = Typer()


@app.command()
def rate(
    lang: Annotated[
        str, Option(metavar="CODE", help="The language: en, it, es, fr, de, nl or pt, or its name.")
    ],
    text: Annotated[str | None, Argument(help="In quotes. Mark *words* to list only those.")] = None,
    files: Annotated[
        list[Path] | None,
        Option(
            "--file",
            metavar="FILE",
            help="A text, a web page, a table, or a folder of texts; - is standard input.",
        ),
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
    pair: Annotated[
        list[str] | None,
        Option("--pair", metavar="COL", help="With --by: the item or person that appears in every group."),
    ] = None,
    words: Annotated[bool, Option("--words", help="Give a row for each word of a table or folder.")] = False,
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
    from concretext.freetext.rows import Columns, text_files
    from concretext.freetext.scorers import open_scorer
    from concretext.freetext.table import table_stream

    file = _single("--file", files)
    named = {"--text-column": text_columns, "--word-column": word_columns, "--by": by, "--pair": pair}
    columns = Columns(*(_single(option, values) for option, values in named.items()))
    is_folder = file is not None and file.is_dir()
    is_table = is_folder or columns.text is not None or columns.word is not None
    _check_input(text, file, is_table, each_line, columns)
    if all_words and (is_table or each_line):
        raise UsageError(
            "--all-words is for a text. For a row for each word of a table or folder, use --words."
        )
    if words and not (is_table or each_line):
        raise UsageError("--words is for a table or a folder. For a text's words, use --format csv.")
    opened = sys.stdin.buffer if file == Path("-") else file
    source = (text or "") if opened is None else opened
    scorer = open_scorer(system, lang, parse_settings(settings), task, seed, plugins)
    usual = "table" if columns.group else _format_like(file) if is_table else "tsv" if each_line else "text"
    chosen = format or RATE_FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "")
    if (chosen or "").lower() == "xlsx" and not output:
        raise UsageError("A workbook needs a file. Add -o FILE.xlsx")
    read = text_files(file)[0] if file and is_folder else [Path("/dev/stdin") if file == Path("-") else file]
    destination = _Destination(chosen or usual, output, task, read, scorer.footprint.files())

    if is_table or each_line:
        stream = table_stream(source, columns, scorer, marked, words, each_line)
        if not chosen or (destination.format == "csv" and stream.rows.separator in (";", "|")):
            destination.separator = stream.rows.separator.strip(" ")
        destination.show_table(stream, columns)
    else:
        destination.show_text(text_stream(source, scorer, marked, all_words))
    log.info("%s", scorer.about.signature)


class _Destination(Output):
    """Where the ratings go."""

    formats = RATE_FORMATS
    separator = ""
    """The input's, if the output is to have it too."""

    @property
    def report_format(self) -> str:
        return "table" if self.format == "text" else self.format

    def show_text(self, stream: "RatingStream") -> None:
        from concretext.freetext.table import WORD_FIELDS
        from concretext.freetext.views import render, word_rows

        if self.format in ("jsonl", "xlsx"):
            self._write_rows(WORD_FIELDS, word_rows(stream), stream.signature)
        else:
            self.write(render(stream, self.format, None if self.path else _colour_system()))
        if self.path or self.format in ROW_FORMATS:
            log.info("%s", stream.summary())

    def show_table(self, stream: "TableStream", columns: "Columns") -> None:
        from concretext.freetext.views import render_table

        if columns.group is not None:
            self._compare(stream, columns.group, columns.pair)
            return
        if self.format in (*ROW_FORMATS, "json"):
            self._write_table(stream, stream)
        else:
            self.write(render_table(stream, self.report_format))
        log.info("%s", stream.summary())

    def _compare(self, stream: "TableStream", by: str, pair: str | None) -> None:
        from concretext.freetext.groups import compared

        scores: list[tuple[str, str | None, float | None]] = []

        def noted() -> Iterator["RatedRow"]:
            for rated in stream:
                scores.append((sys.intern(str(rated.row.group)), rated.row.pair, rated.concreteness))
                yield rated

        if self.format in ROW_FORMATS:
            self._write_table(stream, noted())
        else:
            deque(noted(), maxlen=0)
        comparison = compared(by, scores, stream.scorer.about, pair)
        if self.format not in ROW_FORMATS:
            self.write([comparison.render(self.report_format)])
        elif self.path:
            Output("table").show(comparison)
        else:
            log.info("%s", comparison.render().rstrip())

    def _write_table(self, stream: "TableStream", rated: Iterable["RatedRow"]) -> None:
        from concretext.tables.writing import fitting_a_sheet, has_decimal_commas, with_decimal_commas

        given = (row.cells for row in stream.rows)
        rows: Iterable[Sequence[object]] = (one.cells for one in rated)
        if self.format == "xlsx":
            deque(fitting_a_sheet(stream.header, given), maxlen=0)  # a refusal comes before any rating
        elif self.separator == ";" and has_decimal_commas(given):
            rows = with_decimal_commas(rows)
        self._write_rows(stream.header, rows, stream.scorer.about.signature)

    def _write_rows(self, header: Sequence[str], rows: Iterable[Sequence[object]], signature: str) -> None:
        from concretext.tables.writing import format_rows, write_workbook

        if self.format == "xlsx" and self.path:
            with writing(self.path) as file:
                write_workbook(file, header, rows, signature)
        else:
            self.write(format_rows(header, rows, self.format, separator=self.separator))


def _single(option: str, values: list[Value] | None) -> Value | None:
    """The option's value. By default a repeated option would silently keep only its last one."""
    if values and len(values) > 1:
        raise UsageError(
            f"{option} was given {len(values)} times, but takes one value. Run rate once for each."
        )
    return values[0] if values else None


def _check_input(
    text: str | None, file: Path | None, is_table: bool, each_line: bool, columns: "Columns"
) -> None:
    if (text is None) == (file is None):
        raise UsageError("Give either a text in quotes, or --file FILE.")
    if text and Path(text).suffix and os.path.isfile(text):  # noqa: PTH113  # pathlib raises on long text
        raise UsageError(f"{text} is a file. To rate what it holds, write --file before its name.")
    if each_line and file and file.is_dir():
        raise UsageError(f"{file} is a folder, and --each-line is for one text. Name a file in it.")
    if is_table and (file is None or each_line):
        raise UsageError(
            "--text-column and --word-column are for a table. Give --file TABLE, and no --each-line."
        )
    if columns.pair is not None and columns.group is None:
        raise UsageError("--pair says which rows of different groups belong together. Add --by COL.")
    if columns.group is not None and not is_table:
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
