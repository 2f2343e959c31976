"""A rated text or table in each format, a piece at a time."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING

from concretext.errors import unknown_name
from concretext.freetext.document import RatedSentence, RatingStream
from concretext.freetext.table import WORD_FIELDS, TableStream
from concretext.reports import FORMATS, Cell, Section
from concretext.reports.formats import as_csv
from concretext.reports.report import SECTION_FORMATS
from concretext.reports.section import printable
from concretext.tables.writing import SEPARATORS
from concretext.tasks.task import Scale, rescale

if TYPE_CHECKING:
    from rich.color import ColorSystem
    from rich.style import Style

VIEWS = ("text", *FORMATS)
JSON_FORMAT = 1
PAGE_ROWS = 1_000

Colour = tuple[int, ...]

# All three are light enough for black text.
ABSTRACT, MIDDLE, CONCRETE = (92, 158, 235), (236, 236, 232), (245, 140, 50)


def render(stream: RatingStream, format: str, colours: "ColorSystem | None" = None) -> Iterator[str]:
    """A text in one of `VIEWS`. The first sentence is rated first, so most errors precede any output."""
    if format not in VIEWS:
        raise unknown_name("format", format, VIEWS)
    rest = iter(stream.source)
    stream.source = chain(list(islice(rest, 1)), rest)
    if format in SECTION_FORMATS:
        yield from _formatted(sections(stream), format)
    elif format in SEPARATORS:
        yield from as_csv(WORD_FIELDS, word_rows(stream), format)
    elif format == "text":
        yield from _text(stream, colours)
    elif format == "json":
        yield from _json(stream)
    else:
        from concretext.freetext.pages import heat_map

        yield from heat_map(stream)


def render_table(stream: TableStream, format: str) -> Iterator[str]:
    """A rated table for people to read: as `table`, `markdown`, `latex` or `html`."""
    if format in SECTION_FORMATS:
        rows = (rated.cells for rated in stream)
        yield from _formatted((Section("", stream.header, page) for page in _pages(rows)), format)
    else:
        from concretext.freetext.pages import table_page

        yield from table_page(stream)


def word_rows(sentences: Iterable[RatedSentence]) -> Iterator[Sequence[Cell]]:
    """The cells under `WORD_FIELDS` of each listed word."""
    return ((sentence.number, *word, sentence.mean) for sentence in sentences for word in sentence.words)


def sections(stream: RatingStream) -> Iterator[Section]:
    """Tables of the listed words, then the text's mean."""
    rows = ((one.number, word.word, word.lemma, word.score, one.mean) for one in stream for word in one.words)
    for page in _pages(rows):
        yield Section("", ["Sentence", "Word", "Lemma", "Score", "Sentence mean"], page)
    yield Section("", [], [], stream.summary())


def _pages(rows: Iterator[Sequence[Cell]]) -> Iterator[list[Sequence[Cell]]]:
    while page := list(islice(rows, PAGE_ROWS)):
        yield page


def _formatted(sections: Iterable[Section], format: str) -> Iterator[str]:
    for number, section in enumerate(sections):
        yield ("\n" if number else "") + SECTION_FORMATS[format](section) + "\n"


def _text(stream: RatingStream, colours: "ColorSystem | None") -> Iterator[str]:
    def painted(text: str, score: float) -> str:
        if not colours:
            return text
        return _style(_colour(score, stream.scale), colours).render(text, color_system=colours)

    for sentence in stream:
        mean = " " * 4 if sentence.mean is None else painted(f"{sentence.mean:4.1f}", sentence.mean)
        pieces = [
            printable(text) if score is None else painted(f"{printable(text)}[{score:.1f}]", score)
            for text, score in sentence.pieces()
        ]
        yield f"{mean}  {''.join(pieces)}\n"
    yield f"\n{stream.summary()}\n"


def _colour(score: float, scale: Scale) -> Colour:
    position = rescale(score, scale, (-1, 1))
    end = CONCRETE if position > 0 else ABSTRACT
    return tuple(
        round(middle + (far - middle) * abs(position)) for middle, far in zip(MIDDLE, end, strict=True)
    )


@cache
def _style(background: Colour, colours: "ColorSystem") -> "Style":
    """Each colour system needs its own Style, because a Style remembers how it was first rendered."""
    from rich.color import Color
    from rich.style import Style

    return Style(color=Color.from_rgb(0, 0, 0), bgcolor=Color.from_rgb(*background))


def _json(stream: RatingStream) -> Iterator[str]:
    """One JSON object, with a sentence on each line."""
    head = {
        "format": JSON_FORMAT,
        "signature": stream.signature,
        "system": stream.system,
        "language": stream.language,
        "scale": stream.scale,
    }
    line = json.dumps(head).removesuffix("}") + ', "sentences": ['
    for sentence in stream:
        yield line + ("\n" if sentence.number == 1 else ",\n")
        facts = {key: getattr(sentence, key) for key in ("number", "text", "mean", "words_rated")}
        line = json.dumps(facts | {"words": [word._asdict() for word in sentence.words]})
    totals = {key: getattr(stream, key) for key in ("words", "mean", "coverage", "warnings")}
    yield f"{line}\n], " + json.dumps(totals).removeprefix("{") + "\n"
