"""Rating the words of one text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import IO, TYPE_CHECKING

from concretext.freetext import views
from concretext.freetext.document import About, Faults, RatedSentence, RatedWord, RatingStream
from concretext.freetext.languages import SAMPLE_CHARACTERS, Language
from concretext.freetext.reading import Text, open_text
from concretext.freetext.scorers import Parameters, Scorer, SystemLike, open_scorer
from concretext.freetext.segment import sentences
from concretext.freetext.table import WORD_FIELDS
from concretext.freetext.targets import MARK, Sentence, find_words, take_marks
from concretext.progress import working
from concretext.registry.discovery import PluginFolders
from concretext.reports import Report, Section
from concretext.reports.report import Record
from concretext.tasks import DEFAULT_TASK

if TYPE_CHECKING:
    import pandas as pd

    from concretext.tasks.loading import TaskLike


@dataclass(repr=False, kw_only=True)
class RatedText(Report, About):
    """The ratings of a text. It has the attributes of `About`, and shows as a heat map in a notebook.

    Attributes:
        sentences: Each sentence with its scores.
        mean: The mean score of all the content words, or None if there are none.
    """

    sentences: list[RatedSentence]
    mean: float | None

    @property
    def words(self) -> list[RatedWord]:
        """The marked words or, if the text has no marks, the content words."""
        return [word for sentence in self.sentences for word in sentence.words]

    def render(self, format: str = "text") -> str:
        return "".join(views.render(self._stream(), format))

    def sections(self) -> list[Section]:
        return list(views.sections(self._stream()))

    def to_dict(self) -> Record:
        return dict(json.loads(self.render("json")))

    def records(self) -> list[Record]:
        return [dict(zip(WORD_FIELDS, row, strict=True)) for row in views.word_rows(self.sentences)]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return self.attached_to(pd.DataFrame(self.records(), columns=list(WORD_FIELDS)))

    def to_html(self) -> str:
        return self.render("html")

    def _repr_html_(self) -> str:
        from concretext.freetext.pages import notebook_heat_map

        return notebook_heat_map(self._stream())

    def _stream(self) -> RatingStream:
        return RatingStream(**self.facts(), source=self.sentences)


def rate(
    text: Text,
    lang: str,
    system: SystemLike = None,
    *,
    all_words: bool = False,
    marked: bool = False,
    parameters: Parameters = None,
    task: "TaskLike" = DEFAULT_TASK,
    seed: int = 0,
    plugins: PluginFolders = None,
) -> RatedText:
    """Rate the concreteness of a text's words, each in its sentence.

    The means cover all content words. If the text has `*marked*` words, only those are listed.

    Args:
        text: The text itself as a string, or a `Path` to a plain text file or a web page.
        lang: The language of the text, such as `en`.
        system: A system's name, a folder written by `--save`, or a predictor. By default, `contextual-fast`.
        all_words: List every content word, even if some words are marked.
        marked: Read asterisks in a file as marks. In a string they always are.
        parameters: Values for the system's parameters.
        task: The task whose trial split fits a system that must be fitted.
        seed: Seeds the system, if it has anything random.
        plugins: Folders in which to look for more systems.

    Returns:
        The sentences, their words and the means.

    Raises:
        ConcretextError: If the text is empty, unreadable or a table, or the system cannot rate the language.
    """
    stream = rate_stream(
        text, lang, system,
        all_words=all_words, marked=marked, parameters=parameters, task=task, seed=seed, plugins=plugins,
    )  # fmt: skip
    rated = list(stream)
    return RatedText(**stream.facts(), sentences=rated, mean=stream.mean)


def rate_stream(
    text: Text,
    lang: str,
    system: SystemLike = None,
    *,
    all_words: bool = False,
    marked: bool = False,
    parameters: Parameters = None,
    task: "TaskLike" = DEFAULT_TASK,
    seed: int = 0,
    plugins: PluginFolders = None,
) -> RatingStream:
    """Rate a text one sentence at a time, in memory that does not grow with the text.

    Args:
        text: The text itself as a string, a `Path`, or a file that is open in binary mode.
        lang: As for `rate`.
        system: As for `rate`.
        all_words: As for `rate`.
        marked: As for `rate`.
        parameters: As for `rate`.
        task: As for `rate`.
        seed: As for `rate`.
        plugins: As for `rate`.

    Returns:
        The sentences, to loop over once. Its `mean` covers the sentences seen so far.

    Raises:
        ConcretextError: As `rate`. A fault in the text is raised when the loop starts.
    """
    return text_stream(text, open_scorer(system, lang, parameters, task, seed, plugins), marked, all_words)


def text_stream(text: Text, scorer: Scorer, marked: bool, all_words: bool) -> RatingStream:
    source = _rated_sentences(text, scorer, marked or isinstance(text, str), all_words)
    return RatingStream(**scorer.about.facts(), source=source)


def _rated_sentences(text: Text, scorer: Scorer, has_marks: bool, all_words: bool) -> Iterator[RatedSentence]:
    language = scorer.language
    with open_text(text) as lines, working(f"Rating sentences with {scorer.about.system}") as advance:
        scorer.check_language(lines.read(SAMPLE_CHARACTERS))
        lists_marks = has_marks and not all_words and _has_a_mark(lines, language)
        lines.seek(0)
        parts = (take_marks(one) if has_marks else (one, []) for one in sentences(lines, language))
        prepared = (
            (shown, Sentence(shown, find_words(shown, language), marks if lists_marks else ()))
            for shown, marks in parts
        )
        foreign = Faults(scorer.about, "Another script is used in {}, left without a score.", "more sentence")
        for number, (shown, (content, marks)) in enumerate(scorer.rate(prepared), 1):
            mean = fmean([score for _, _, score in content]) if content else None
            advance(1)
            if language.is_in_another_script(shown):
                foreign.name(f"Sentence {number} is in another script, and has no score.")
            yield RatedSentence(
                number, shown, mean, len(content), language.code, marks if lists_marks else content
            )
    foreign.count_the_rest()


def _has_a_mark(lines: IO[str], language: Language) -> bool:
    lines.seek(0)
    return any(map(MARK.search, sentences(lines, language)))
