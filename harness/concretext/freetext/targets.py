"""The words of a sentence, which of them are content words, and which the user marked."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from concretext.freetext.languages import Language
from concretext.toolkit.words import Span, has_lemmas, lemma, normal_form

REMEMBERED_TOKENS = 2**15

# *word* or *two words*, but not **bold**, 2*3*4, or the stars of a list.
MARK = re.compile(r"(?<![\w*])\*(?=[\d.]*[^\W\d_]|\d+[ -][^\W\d_])([^*]{0,60}[^\s*])\*(?![\w*])")
EMPHASIS = re.compile(r"(?<![\w*])[*_]+(?=[^\s*_])|(?<=[^\s*_])[*_]+(?![\w*])")
ADDRESS = re.compile(
    r"(?i)(?:\b[a-z]+://|\bwww\.)\S*|[\w.+-]*@\w[\w.-]*"
    r"|[\w.-]+\.(?:com|org|net|edu|gov|io|html?|pdf|docx?|xlsx?|txt|jpe?g|png|gif)\b(?:/\S*)?"
)
# Letters and digits, with any hyphens and apostrophes between them; or initials such as "U.S".
WORD = re.compile(
    r"(?:[^\W\d_]\.)+[^\W\d_](?![^\W_])|[^\W_][\w\u0300-\u036f]*(?:[-'\u2019&][\w\u0300-\u036f]+)*(?<!_)"
)
ELIDED = re.compile(r"([^\W\d_]*(?:[^\W\d_aeiou]|qu))'(?=\w)")


class Word(NamedTuple):
    """A word's place in its sentence, and whether the word lists take it for a content word."""

    start: int
    end: int
    is_content: bool


class Sentence(NamedTuple):
    """A sentence that is ready to be rated. `marks` get scores of their own, and no part in its mean."""

    text: str
    words: Sequence[Word] = ()
    marks: Sequence[Span] = ()


def find_words(text: str, language: Language) -> list[Word]:
    """Every word of a sentence with single spaces, apart from those that are never rated."""
    words, offset, previous = [], 0, ""
    for token in text.split(" "):
        for start, end, form, is_content in _token_words(token, language):
            if is_content is not None:
                is_noun = previous in language.articles and form in language.nouns
                words.append(Word(offset + start, offset + end, is_content or is_noun))
            previous = form
        if not token[-1:].isalpha():
            previous = ""
        offset += len(token) + 1
    return words


def take_marks(sentence: str) -> tuple[str, list[Span]]:
    """The sentence without the asterisks of its `*marks*`, and the places of the marked words in that."""
    spans = []
    for count, mark in enumerate(MARK.finditer(sentence)):
        start = mark.start() - 2 * count
        spans.append((start, start + len(mark[1].rstrip(".,;:!?"))))
    return MARK.sub(r"\1", sentence) if spans else sentence, spans


def without_emphasis(text: str, spans: list[Span]) -> tuple[str, list[Span]]:
    """What a system reads: the text without `*`, `**` and `_` around its words, and the spans in that."""
    if "*" not in text and "_" not in text:
        return text, spans
    removed = [place for run in EMPHASIS.finditer(text) for place in range(*run.span())]
    moved = [(start - bisect_left(removed, start), end - bisect_left(removed, end)) for start, end in spans]
    return EMPHASIS.sub("", text), moved


def dictionary_form(words: str, language: str) -> str:
    """The lemma of a word. An expression keeps its own form, in lower case."""
    form = normal_form(words).replace("\u2019", "'")
    return form if " " in form or not has_lemmas(language) else lemma(form, language)


@lru_cache(maxsize=REMEMBERED_TOKENS)
def _token_words(token: str, language: Language) -> tuple[tuple[int, int, str, bool | None], ...]:
    """The start, end, lower-case form and `_is_content` of each word between two spaces."""
    if (word := token.rstrip(".,")).isalpha():  # most tokens, which need none of the work below
        return ((0, len(word), word.lower(), _is_content(word, language)),)
    token = ADDRESS.sub(lambda address: " " * len(address[0]), token).replace("\u2019", "'")
    return tuple(
        (start, end, token[start:end].lower(), _is_content(token[start:end], language))
        for word in WORD.finditer(token)
        for start, end in _without_clitics(token, *word.span(), language)
    )


def _without_clitics(token: str, start: int, end: int, language: Language) -> Iterator[Span]:
    """Split "l'acqua" in two and shorten "dog's" to "dog", but leave "o'clock" and "aujourd'hui" whole."""
    while language.elides and (elided := ELIDED.match(token, start, end)):
        if language.skipped.isdisjoint(elided[1].lower() + vowel for vowel in ("", *"aeio")):
            break
        if elided[1].lower() in language.articles:
            yield elided.span(1)
        start = elided.end()
    while (form := token[start:end].lower()) not in language.whole:
        endings = [len(clitic) for clitic in language.clitics if form.endswith(clitic)]
        if not endings:
            break
        end -= max(endings)
    yield start, end


def _is_content(word: str, language: Language) -> bool | None:
    """None for what is never rated: numbers, single letters, linking words, and codes such as "mp3"."""
    form = word.lower()
    if "." in word:
        return word.isupper() or None  # "U.S", but not "e.g"
    parts = form.split("-")
    is_code = not form.isalpha() and ("_" in form or all(any(map(str.isdigit, part)) for part in parts))
    if len(form) < 2 or is_code or form in language.linking or language.is_in_another_script(form):
        return None
    return not (language.skipped.issuperset(parts) or form.endswith("n't"))
