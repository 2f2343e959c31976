"""`nlp.add_pipe("concretext")`. spaCy imports this module whenever it starts, so it imports little."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from operator import itemgetter
from statistics import fmean
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

SCORES_KEY, EXTENSION = "concretext", "concreteness"
"""`doc.user_data` holds the start, end and score of each rated word, so that they are saved with a Doc."""


class Concreteness:
    """Rates each Doc's text as `rate` does, whatever its tokens and sentences are.

    Args:
        lang: The language of the texts.
        system: A system's name, or a folder written by `--save`. By default, `contextual-fast`.
        parameters: Values for the system's parameters.
        plugins: A folder in which to look for more systems.
    """

    def __init__(
        self, lang: str, system: str | None, parameters: dict[str, Any], plugins: str | None
    ) -> None:
        from concretext.freetext.scorers import open_scorer
        from concretext.tasks import DEFAULT_TASK

        self._settings = lang, system, parameters, plugins
        self._scorer = open_scorer(system, lang, parameters, DEFAULT_TASK, 0, plugins)
        self.signature = self._scorer.about.signature
        Doc.set_extension(EXTENSION, getter=_of_doc, force=True)
        Span.set_extension(EXTENSION, getter=_of_span, force=True)
        Token.set_extension(EXTENSION, getter=_of_token, force=True)

    def __call__(self, doc: Doc) -> Doc:
        (rated,) = self.pipe([doc])
        return rated

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        """A batch holds some thousands of words, whatever `batch_size` is."""
        from concretext.freetext.places import as_given
        from concretext.freetext.segment import sentences_of
        from concretext.freetext.targets import Sentence, find_words

        language = self._scorer.language
        texts = ((doc, doc.text) for doc in docs)
        documents = (
            ((doc, text), [Sentence(one, find_words(one, language)) for one in sentences_of(text, language)])
            for doc, text in texts
        )
        for (doc, text), scored in self._scorer.rate_documents(documents):
            doc.user_data[SCORES_KEY] = [span for spans in as_given(text, scored, language) for span in spans]
            yield doc

    def __reduce__(self) -> tuple[Any, ...]:
        return Concreteness, self._settings


@Language.factory("concretext", default_config={"system": None, "parameters": {}, "plugins": None})
def make_component(
    nlp: Language, name: str, system: str | None, parameters: dict[str, Any], plugins: str | None
) -> Concreteness:
    return Concreteness(str(nlp.lang), system, parameters, plugins)


def _mean(doc: Doc, start: int, end: int) -> float | None:
    """Over the rated words that overlap these characters."""
    words = doc.user_data.get(SCORES_KEY, [])
    overlapping = words[
        bisect_right(words, start, key=itemgetter(1)) : bisect_left(words, end, key=itemgetter(0))
    ]
    return fmean([score for _, _, score in overlapping]) if overlapping else None


def _of_token(token: Token) -> float | None:
    return None if token.is_punct or token.is_space else _mean(token.doc, token.idx, token.idx + len(token))


def _of_span(span: Span) -> float | None:
    return _mean(span.doc, span.start_char, span.end_char)


def _of_doc(doc: Doc) -> float | None:
    return _of_span(doc[:])
