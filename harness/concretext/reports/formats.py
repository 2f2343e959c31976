"""Sections and records as text. In every format, users' text stays text."""

import html
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from concretext.reports.section import Section, printable
from concretext.tables.writing import Rows, format_rows

MAX_PADDED_WIDTH = 60
MAX_CAPTION = 1_000
WAITING_TABLES = 16
"""LaTeX fails if many more floating tables than this are waiting for a page."""
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}  # `\\` would take [ and * as its arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}\allowbreak{}",
        "\N{DAGGER}": r"$^\dagger$",
        "\N{DOUBLE DAGGER}": r"$^\ddagger$",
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
    def line(row: Iterable[str]) -> str:
        return f"| {' | '.join(row)} |"

    rule = "|" + "".join(" ---: |" if right else " --- |" for right in section.numeric_columns())
    table = (
        "\n".join(
            [
                line(map(markdown_text, section.columns)),
                rule,
                *map(line, section.texts(markdown_text, "**{}**")),
            ]
        )
        if section.rows
        else ""
    )
    heading = f"### {markdown_text(section.title)}" if section.title else ""
    return "\n\n".join(filter(None, [heading, table, markdown_text(section.note)]))


def markdown_text(text: str) -> str:
    # A pair of brackets makes no link once the bracket or parenthesis after it is escaped.
    return re.sub(r"[\\`*_<>|&~$#@!]|(?<=\])[(\[:]|:(?=//)|(?<=www)\.", r"\\\g<0>", printable(text))


def latex_document(sections: Iterable[Section]) -> Iterator[str]:
    """Each section as LaTeX. One with a title and rows is a `table` with a caption and a label of its own."""
    labels = Counter[str]()
    for section in sections:
        if not (section.title and section.rows):
            yield as_latex(section)
            continue
        label = "-".join(re.findall(r"[a-z\d]+", section.title.lower().replace("'", "")))[:60]
        labels[label] += 1
        title, note = latex_text(section.title), latex_text(section.note)
        caption, below = (
            (f"{title}. {note}".strip(), [])
            if len(note) < MAX_CAPTION
            else (title, [rf"\par\smallskip {note}"])
        )
        suffix = f"-{labels[label]}" if labels[label] > 1 else ""
        head = [
            r"\begin{table}[htbp]\centering\footnotesize",
            rf"\caption{{{caption}}}\label{{tab:{label}{suffix}}}\smallskip",
        ]
        end = [r"\end{table}", *[r"\clearpage"] * (labels.total() % WAITING_TABLES == 0)]
        yield "\n".join([*head, *_tabular(section), *below, *end])


def as_latex(section: Section) -> str:
    """A section that stays where it is put."""
    texts = [latex_text(section.title), latex_text(section.note)]
    if not section.rows:
        return "\n\n".join(filter(None, texts))
    return "\n".join(
        [r"\begin{center}\footnotesize", *_tabular(section), rf"\par\smallskip {texts[1]}", r"\end{center}"]
    )


def _tabular(section: Section) -> list[str]:
    def line(row: Iterable[str]) -> str:
        return " & ".join(row) + r" \\"

    widths = [max(map(len, column)) for column in zip(*section.texts(), strict=True)]
    alignment = "".join(
        "r" if right else r"p{0.5\linewidth}" if width > MAX_PADDED_WIDTH else "l"
        for right, width in zip(section.numeric_columns(), widths, strict=True)
    )
    header, rows = (
        line(map(latex_text, section.columns)),
        map(line, section.texts(latex_text, r"\textbf{{{}}}")),
    )
    return [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\hline",
        header,
        r"\hline",
        *rows,
        r"\hline",
        r"\end{tabular}",
    ]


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
