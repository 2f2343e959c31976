"""Which words of a sentence are rated."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from concretext.errors import UsageError
from concretext.toolkit.words import WORD, Span, function_words, lemma, normal_form, tokens

# *word* or *two words*, but not **bold**, 2*3*4, or the stars of a list.
MARK = re.compile(r"(?<![\w*])\*(?=[^\W\d_])([^*]{0,60}[^\s*])\*(?![\w*])")
NOT_PROSE = re.compile(r"://|^\W*www\.|\w@\w")
WITHIN_WORD = re.compile(r"\d|['\u2019]t\b")  # the rest of "mp3" and "won't"


class Target(NamedTuple):
    start: int
    end: int
    token_index: int
    lemma: str


def find_targets(sentence: str, language: str, marked: bool) -> tuple[str, list[Target]]:
    """The sentence without its marks, and its marked words or else its content words."""
    text, marks = _unmarked(sentence)
    try:
        return text, [
            Target(start, end, text.count(" ", 0, start), _lemma(text[start:end], language))
            for start, end in (marks if marked else _content_words(text, language))
        ]
    except ValueError:
        raise UsageError(
            f"Text in {language!r} cannot be analysed. Put the items in a table, and use `concretext run`."
        ) from None


def likelier_language(text: str, language: str, others: Iterable[str]) -> str | None:
    """Another language whose function words far outnumber this one's in the text."""
    words, counts = tokens(text), {}
    for code in {language, *others}:
        with suppress(UsageError):
            counts[code] = sum(map(function_words(code).__contains__, words))
    best = max(counts, key=counts.__getitem__, default=language)
    return best if language in counts and counts[best] >= 3 * (counts[language] + 1) else None


def _unmarked(sentence: str) -> tuple[str, list[Span]]:
    spans = []
    for count, mark in enumerate(MARK.finditer(sentence)):
        start = mark.start() - 2 * count
        spans.append((start, start + len(mark[1].rstrip(".,;:!?"))))
    return MARK.sub(r"\1", sentence) if spans else sentence, spans


def _content_words(text: str, language: str) -> Iterator[Span]:
    closed_class = function_words(language)
    if NOT_PROSE.search(text) or "www." in text:
        text = " ".join("_" * len(token) if NOT_PROSE.search(token) else token for token in text.split(" "))
    for word in WORD.finditer(text):
        start, end = word.span()
        is_whole = not (WITHIN_WORD.match(text, end) or text[start - 1 : start].isdigit())
        if is_whole and end - start > 1 and normal_form(word[0]) not in closed_class:
            yield start, end


def _lemma(words: str, language: str) -> str:
    form = normal_form(words)
    return lemma(form, language) if form.isalpha() else form
