"""Sections and records as text. In every format, users' text stays text."""

import html
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence

from concretext.reports.section import Section, printable
from concretext.tables.writing import Rows, format_rows

MAX_PADDED_WIDTH = 60
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}  # `\\` would take [ and * as its arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
# What pdfLaTeX can set without further packages; other characters are written as their code points.
LATEX_UNSUPPORTED = re.compile(r"[^ -~À-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭŁ-ňŌ-ťŨ-űŴ-ž\u2013\u2014\u2018\u2019]")


def as_terminal(section: Section) -> str:
    from rich.cells import cell_len

    rows = [[printable(column) for column in section.columns], *section.texts()]
    widths = [min(MAX_PADDED_WIDTH, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    numeric = section.numeric_columns()

    def line(row: list[str]) -> str:
        padding = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = zip(row, padding, numeric, strict=True)
        return "  ".join(pad + text if right else text + pad for text, pad, right in cells).rstrip()

    table = map(line, rows) if section.rows else []
    return "\n".join(filter(None, [printable(section.title), *table, printable(section.note)]))


def as_markdown(section: Section) -> str:
    def line(row: Sequence[str]) -> str:
        return f"| {' | '.join(map(markdown_text, row))} |"

    rule = "|" + "".join(" ---: |" if right else " --- |" for right in section.numeric_columns())
    table = "\n".join([line(section.columns), rule, *map(line, section.texts())]) if section.rows else ""
    heading = f"### {markdown_text(section.title)}" if section.title else ""
    return "\n\n".join(filter(None, [heading, table, markdown_text(section.note)]))


def markdown_text(text: str) -> str:
    # A pair of brackets makes no link once the bracket or parenthesis after it is escaped.
    return re.sub(r"[\\`*_<>|&~$#@!]|(?<=\])[(\[:]|:(?=//)|(?<=www)\.", r"\\\g<0>", printable(text))


def as_latex(section: Section) -> str:
    def line(row: Sequence[str]) -> str:
        return " & ".join(map(latex_text, row)) + r" \\"

    note = latex_text(section.note)
    if not section.rows:
        return "\n\n".join(filter(None, [latex_text(section.title), note]))
    widths = [max(map(len, column)) for column in zip(*section.texts(), strict=True)]
    alignment = "".join(
        "r" if right else r"p{0.5\linewidth}" if width > MAX_PADDED_WIDTH else "l"
        for right, width in zip(section.numeric_columns(), widths, strict=True)
    )
    # Not a `table` environment: LaTeX can hold only a few of those at a time.
    return "\n".join(
        [
            r"\begin{center}\footnotesize",
            rf"\textbf{{{latex_text(section.title)}}}\par\nopagebreak\smallskip",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\hline",
            line(section.columns),
            r"\hline",
            *map(line, section.texts()),
            r"\hline",
            r"\end{tabular}",
            rf"\par\smallskip {note}",
            r"\end{center}",
        ]
    )


def latex_text(text: str) -> str:
    escaped = printable(text).translate(LATEX_ESCAPES).replace("--", "-{}-")
    return LATEX_UNSUPPORTED.sub(lambda match: f"(U+{ord(match[0]):04X})", escaped)


def as_html(section: Section) -> str:
    def line(tag: str, row: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in row) + "</tr>"

    rows = [line("th", section.columns), *(line("td", row) for row in section.texts())]
    table = f"<table>{''.join(rows)}</table>" if section.rows else ""
    return f"<h4>{html.escape(section.title)}</h4>{table}<p>{html.escape(section.note)}</p>"


def as_json(document: object) -> str:
    def strict(value: object) -> object:
        if isinstance(value, Mapping):
            return {key: strict(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [strict(inner) for inner in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return json.dumps(strict(document), indent=2, allow_nan=False) + "\n"


def as_csv(columns: Sequence[str], rows: Rows, format: str) -> Iterator[str]:
    """A report's rows as `csv` or `tsv`, each on one line."""
    lines = ([printable(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Quoting all text keeps a name in one cell where a spreadsheet also splits on semicolons.
    return format_rows(list(map(printable, columns)), lines, format, quotes_text=format == "csv")
