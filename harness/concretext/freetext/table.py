"""Rating a table: a score for each document, or for each word or expression."""

from collections.abc import Iterator, Sequence
from itertools import count
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from concretext.errors import InputError, UsageError, counted
from concretext.freetext.document import Faults, RatedWord, ScoredSentence
from concretext.freetext.places import as_given
from concretext.freetext.reading import Text
from concretext.freetext.rows import Columns, Row, Rows, read_rows
from concretext.freetext.scorers import Parameters, Scorer, SystemLike, open_scorer
from concretext.freetext.segment import sentences_of
from concretext.freetext.targets import Sentence, dictionary_form, find_words, take_marks
from concretext.progress import working
from concretext.registry.discovery import PluginFolders
from concretext.tables.cells import NO_VALUE
from concretext.tables.reading import TableLike
from concretext.tables.writing import cell_value
from concretext.tasks import DEFAULT_TASK
from concretext.toolkit.words import normal_form, target_places

if TYPE_CHECKING:
    import pandas as pd

    from concretext.tasks.loading import TaskLike

SCORE_COLUMN, COUNT_COLUMN = "concreteness", "words_rated"
WORD_FIELDS = ("sentence", *RatedWord._fields, "sentence_mean")


class RatedRow(NamedTuple):
    """A row of the output. `cells` ends with the score and one more figure."""

    row: Row
    cells: list[Any]

    @property
    def concreteness(self) -> float | None:
        score: float | None = self.cells[-2]
        return score


class TableStream:
    """The rows of a table, which are rated as they are asked for."""

    def __init__(self, rows: Rows, scorer: Scorer, marked: bool) -> None:
        self.rows, self.scorer, self.marked = rows, scorer, marked
        self.header = self._header()
        self.scored = 0
        about = scorer.about
        self._unplaced = Faults(
            about, "The word is missing or repeated in {}, left without a score.", "more row"
        )
        self._foreign = Faults(about, "Text in another script was not rated in {}.", "more row")

    def __iter__(self) -> Iterator[RatedRow]:
        with working(f"Rating rows with {self.scorer.about.system}", self.rows.size) as advance:
            for row, scored in self.scorer.rate_documents((row, self._sentences(row)) for row in self.rows):
                self.scored += any(spans for _, spans in scored)
                if any(self.scorer.language.is_in_another_script(text) for text, _ in scored):
                    self._foreign.name(f"{row.place}: text in another script was not rated.")
                advance(1)
                yield from self._rated(row, scored)
        self._unplaced.count_the_rest()
        self._foreign.count_the_rest()

    def summary(self) -> str:
        rows = counted(self.rows.size, "row")
        return f"Scores for {self.scored:,} of {rows}, {self.scorer.about.rated_by()}."

    def _header(self) -> list[str]:
        for name in (SCORE_COLUMN, COUNT_COLUMN):
            if name in self.rows.header:
                raise InputError(
                    f"{self.rows.name} already has a column {name}, which rating adds. Rename or remove it."
                )
        return [*self.rows.header, SCORE_COLUMN, COUNT_COLUMN]

    def _rated(self, row: Row, scored: Sequence[ScoredSentence]) -> Iterator[RatedRow]:
        scores = [score for _, spans in scored for _, _, score in spans]
        yield RatedRow(row, [*row.cells, fmean(scores) if scores else None, len(scores)])

    def _sentences(self, row: Row) -> list[Sentence]:
        language = self.scorer.language
        texts = sentences_of("" if row.text in NO_VALUE else row.text or "", language)
        parts = [take_marks(text) if self.marked else (text, []) for text in texts]
        if row.word is None:
            return [Sentence(text, find_words(text, language)) for text, _ in parts]
        word = take_marks(" ".join(sentences_of(row.word, language)))[0]
        if row.word in NO_VALUE or not any(map(str.isalnum, word)):
            return []
        if row.text is None or language.is_in_another_script(word):
            return [Sentence(word, marks=[(0, len(word))])]
        return self._in_context(row.place, word, [Sentence(text, marks=marks) for text, marks in parts])

    def _in_context(self, place: str, word: str, context: list[Sentence]) -> list[Sentence]:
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
        if context:
            fault = (
                f"is in its text {len(places)} times. Put *asterisks* around the right one, and add --marked."
                if places
                else "is not in its text. Write it as it is written there."
            )
            self._unplaced.name(f"{place}: {word[:60]!r} has no score, because it {fault}")
        return []


class WordStream(TableStream):
    """A row for each content word of each document, with its place in the document as that was given."""

    def _header(self) -> list[str]:
        return ["row", *map(_input_title, self.rows.header), *WORD_FIELDS]

    def _rated(self, row: Row, scored: Sequence[ScoredSentence]) -> Iterator[RatedRow]:
        given, language = row.text or "", self.scorer.language
        for number, (text, spans), places in zip(count(1), scored, as_given(given, scored, language)):
            mean = fmean([score for _, _, score in spans]) if spans else None
            for (first, last, _), (start, end, score) in zip(spans, places, strict=True):
                word = RatedWord(
                    given[start:end], dictionary_form(text[first:last], language.code), start, end, score
                )
                yield RatedRow(row, [row.number, *row.cells, number, *word, mean])


def table_stream(
    source: TableLike | Text,
    columns: Columns,
    scorer: Scorer,
    marked: bool,
    words: bool,
    each_line: bool = False,
) -> TableStream:
    if words and (columns.word is not None or columns.group is not None):
        raise UsageError("--words lists the words of documents. It does not go with --word-column or --by.")
    rows = read_rows(source, columns, scorer, each_line=each_line, keeps_text=not words)
    return (WordStream if words else TableStream)(rows, scorer, marked)


def rate_table(
    table: TableLike,
    lang: str,
    system: SystemLike = None,
    *,
    text: str | None = None,
    word: str | None = None,
    words: bool = False,
    marked: bool = False,
    parameters: Parameters = None,
    task: "TaskLike" = DEFAULT_TASK,
    seed: int = 0,
    plugins: PluginFolders = None,
) -> "pd.DataFrame":
    """Rate each row of a table: a document, or a word or expression, alone or in its sentence.

    Args:
        table: A DataFrame, the path of a CSV, TSV, JSON or xlsx file, or that of a folder of text files.
        lang: The language of the table, such as `en`.
        system: As for `rate`.
        text: The column of documents. With `word`, it holds each word's sentence.
        word: The column of words or expressions.
        words: Give a row for each content word of the documents, with its place in its cell.
        marked: Read asterisks in `text` as marks, which say which word is meant if it is there twice.
        parameters: As for `rate`.
        task: As for `rate`.
        seed: As for `rate`.
        plugins: As for `rate`.

    Returns:
        A copy of the table with two more columns: `concreteness`, which is NaN where nothing was rated, and
        `words_rated`. Its `attrs["concretext"]` holds the fields of `About`, such as the signature.
        With `words`, a row for each word instead, under its document's index.

    Raises:
        ConcretextError: If the table is unreadable, lacks a column or already has one of the new columns, or
            the system cannot rate the language.
    """
    import pandas as pd

    scorer = open_scorer(system, lang, parameters, task, seed, plugins)
    columns = Columns(*(None if name is None else str(name) for name in (text, word)))
    if isinstance(table, pd.DataFrame) and not len(table) and not words:  # as a partition of a corpus may be
        return scorer.about.attached_to(
            table.assign(**{SCORE_COLUMN: np.empty(0), COUNT_COLUMN: np.empty(0, int)})
        )
    stream = table_stream(table, columns, scorer, marked, words)
    rated = [one.cells for one in stream]
    if isinstance(table, pd.DataFrame) and not words:
        frame = table.copy()
    else:
        frame = pd.DataFrame([list(map(cell_value, one[:-2])) for one in rated], columns=stream.header[:-2])
        if isinstance(table, pd.DataFrame):
            frame = _with_own_types(frame, table)
    score, other = stream.header[-2:]
    frame[score] = np.array([cells[-2] for cells in rated], float)
    frame[other] = np.array([cells[-1] for cells in rated], float if words else int)
    return scorer.about.attached_to(frame)


def _with_own_types(words: "pd.DataFrame", table: "pd.DataFrame") -> "pd.DataFrame":
    """Each word's row gets the index and the typed cells of its document's row."""
    documents = table.iloc[words["row"].to_numpy(int) - 1]
    words.index = documents.index
    for name, column in documents.items():
        if (title := _input_title(str(name))) in words:
            words[title] = column.array
    return words


def _input_title(name: str) -> str:
    return f"input_{name}" if name in ("row", *WORD_FIELDS) else name
