"""The heat map of a text, and the page of a rated table. Neither has a script."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from operator import attrgetter
from typing import Any

from markupsafe import Markup

from concretext.freetext.document import RatedSentence, RatingStream
from concretext.freetext.table import TableStream
from concretext.reports.pages import render_page
from concretext.reports.templating import template

NAMED_SENTENCES = 5
"""How many of the most abstract sentences, and of the most concrete, are named at the top."""
MIN_NAMED_WORDS = 3
"""The mean of fewer words, as in a heading, is extreme by chance."""
ROWS_PLACE = Markup("<!-- rows -->")
BLOCK_CHARACTERS = 2**20


def heat_map(stream: RatingStream) -> Iterator[str]:
    """The page of a text, a piece at a time."""
    extremes: list[RatedSentence] = []

    def rows() -> Iterator[str]:
        for sentence in stream:
            if sentence.words_rated >= MIN_NAMED_WORDS:
                extremes.append(sentence)
                extremes.sort(key=attrgetter("mean"))
                del extremes[NAMED_SENTENCES:-NAMED_SENTENCES]
            yield _parts().sentence_row(sentence, stream.scale)

    def frame() -> str:
        count = len(extremes) // 2
        return render_page(
            "freetext/templates/heat_map.html",
            styles=["results.css"],
            stream=stream,
            rows=ROWS_PLACE,
            most_abstract=extremes[:count],
            most_concrete=extremes[::-1][:count],
        )

    return _framed(rows(), frame)


def notebook_heat_map(stream: RatingStream) -> str:
    """The heat map without its page, whose styles and content policy would apply to the whole notebook."""
    rows = Markup().join(_parts().sentence_row(sentence, stream.scale) for sentence in stream)
    return str(_parts().for_notebook(stream, rows))


def table_page(stream: TableStream) -> Iterator[str]:
    """The page of a rated table, a piece at a time."""
    rows = (_parts().table_row(rated, stream.scorer.about.scale) for rated in stream)
    page = "freetext/templates/table.html"
    return _framed(rows, partial(render_page, page, styles=["results.css"], stream=stream, rows=ROWS_PLACE))


def _framed(rows: Iterable[str], frame: Callable[[], str]) -> Iterator[str]:
    """The top of a page sums up its rows, so the rows wait in a temporary file until all are rated."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as waiting:
        waiting.writelines(rows)
        waiting.seek(0)
        top, bottom = frame().split(ROWS_PLACE)
        yield top
        yield from iter(partial(waiting.read, BLOCK_CHARACTERS), "")
        yield bottom


@cache
def _parts() -> Any:
    return template("freetext/templates/parts.html").module
