"""Tokens, lemmas, content words, and where an item's target is in its text."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from os.path import commonprefix
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from concretext.errors import InputError, unknown_name

if TYPE_CHECKING:
    import pandas as pd

Span = tuple[int, int]
"""The characters `text[start:end]`."""

# Letters, with any combining accents. Apostrophes and hyphens separate words: "l'acqua" is two.
WORD = re.compile(r"[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*")
WORD_OR_NUMBER = re.compile(r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*")
TOKEN = re.compile(r"\S+")
REMEMBERED_WORDS = 2**15
"""The size of each cache of words. The limit keeps memory from growing with the number of items."""
STEM_LETTERS = 3
MAX_INSERTED_WORDS = 2
"""How many other words may stand inside an expression, as in "picked the ladder up"."""
PLACEHOLDER = re.compile(r"(?<= )(?:(?:one|someone|somebody)['\u2019]s|oneself|someone|somebody|something)\b")
"""What dictionaries write in an expression for words that vary, as in "take one's time"."""
CLAUSE_BREAK = re.compile(r"[.,;:!?]")
LARGE_DICTIONARIES = ("de", "es", "nl", "pt")
"""Unpacked, each of these would take about 100 MB, so they are searched in their packed form."""


class Location(NamedTuple):
    """Where an item's target is. If `is_target` is false, this is only the word that its index points at."""

    span: Span
    token_index: int
    is_target: bool = True


def normal_form(text: str) -> str:
    """The spelling under which the toolkit's tables hold words: lower case, with composed accents."""
    return unicodedata.normalize("NFC", text.strip().lower())


def tokens(text: str) -> list[str]:
    """The text's words in their normal form, without punctuation and numbers."""
    return WORD.findall(normal_form(text))


@lru_cache(maxsize=REMEMBERED_WORDS)
def lemma(word: str, language: str) -> str:
    """Find a word's dictionary form, without its context.

    Args:
        word: One word.
        language: Its language, such as `en`.

    Returns:
        The lemma in normal form. An unknown word is its own lemma.

    Raises:
        ValueError: If the lemmatiser lacks the language. `has_lemmas` tells beforehand.
    """
    import simplemma

    if not word:
        return word
    return normal_form(simplemma.lemmatize(word, lang=language, low_memory=language in LARGE_DICTIONARIES))


@cache
def has_lemmas(language: str) -> bool:
    """Whether `lemma` knows the language."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return language in SUPPORTED_LANGUAGES


def is_known(word: str, language: str) -> bool:
    """Whether the lemmatiser's dictionary has this word."""
    import simplemma

    is_packed = language in LARGE_DICTIONARIES
    return has_lemmas(language) and simplemma.is_known(word, lang=language, low_memory=is_packed)


@cache
def function_words(language: str) -> frozenset[str]:
    """List a language's articles, pronouns, prepositions, conjunctions and auxiliaries.

    Args:
        language: One of `en`, `it`, `es`, `fr`, `de`, `nl` and `pt`.

    Returns:
        The words, in normal form.

    Raises:
        UsageError: For any other language.
    """
    lists = _word_lists("function_words.toml")
    if language not in lists:
        raise unknown_name("language", language, lists)
    return frozenset(lists[language].split())


def content_words(text: str, language: str) -> list[str]:
    """List the words of a text that are not function words.

    Args:
        text: Any text.
        language: Its language.

    Returns:
        The words in order, in normal form.

    Raises:
        UsageError: If the language has no list of function words.
    """
    closed_class = function_words(language)
    return [word for word in tokens(text) if word not in closed_class]


def without(text: str, span: Span) -> str:
    """The context of a target: its text, with a space in place of the span."""
    return f"{text[: span[0]]} {text[span[1] :]}"


def target_lemmas(items: "pd.DataFrame") -> list[str]:
    """Each item's target, in normal form."""
    return list(map(normal_form, items["target"].tolist()))


def context_words(items: "pd.DataFrame") -> Iterator[list[str]]:
    """For each item, the content words of its text other than the target."""
    contexts = map(without, items["text"].tolist(), target_spans(items))
    return map(content_words, contexts, items["language"].tolist())


def target_spans(items: "pd.DataFrame") -> list[Span]:
    """Where each item's target is in its text.

    Args:
        items: A DataFrame with the columns `text`, `token_index`, `target` and `language`. If it has `form`
            and `start` too, they give the span, unless the text has been changed since.

    Returns:
        A span for each row.

    Raises:
        InputError: As `target_span`.
    """
    columns = items.reindex(columns=["form", "start", "text", "token_index", "target", "language"])
    return [
        (int(start), int(start) + len(form))
        if isinstance(form, str) and text.startswith(form, int(start))
        else target_span(text, *rest)
        for form, start, text, *rest in zip(*(column.tolist() for _, column in columns.items()), strict=True)
    ]


def locate_target(text: str, token_index: int, target: str, language: str) -> Location | None:
    """Find an item's target, and tell how sure that is. The arguments are those of `target_span`.

    Returns:
        Its place. None if the index is outside the text, and the text has no form of the target.
    """
    token, target = _token(text, token_index), normal_form(target)
    if token and token[0].lower() == target:  # most items, which need none of the work below
        return Location(token.span(), token_index)
    start, end = token.span() if token else (len(text), len(text))
    words = list(WORD.finditer(text, start, end))
    for word in words:
        if _is_form(normal_form(word[0]), target, language):
            return Location(word.span(), token_index)
    places = target_places(text, target, language)
    if through := [place for place in places if place[0] < end and start < place[1]]:
        return Location(through[-1], token_index)
    if places:
        nearest = min(places, key=lambda place: abs(place[0] - start))
        return Location(nearest, token_at(text, nearest[0]))
    for word in words if " " not in target else ():
        if _shares_stem(normal_form(word[0]), target, language):
            return Location(word.span(), token_index)
    if token is None:
        return None
    return Location(max(words, key=lambda word: len(word[0]), default=token).span(), token_index, False)


def token_at(text: str, character: int) -> int:
    """The index of the whitespace-separated token that holds a character."""
    return len(text[: character + 1].split()) - 1


def target_span(text: str, token_index: int, target: str, language: str) -> Span:
    """Find an item's target in its text, without the article or punctuation that shares its token.

    If the token at the index is no form of the target, the nearest form in the text is taken. If the text has
    no form of the target, the token's longest word is taken.

    Args:
        text: The item's sentence.
        token_index: The target's place among the whitespace-separated tokens, from 0. For an expression, it
            may be the place of any of its words.
        target: A word or an expression, usually in its dictionary form.
        language: The language of the text.

    Returns:
        The start and end of the target as it is written in the text. An expression is covered whole.

    Raises:
        InputError: If the index is outside the text, and the text has no form of the target.
    """
    if found := locate_target(text, int(token_index), target, language):
        return found.span
    raise InputError(
        f"The index {token_index} is outside the text {text[:60]!r}, which has no form of {target!r}. "
        "Count its whitespace-separated tokens from 0."
    )


def points_at_target(text: str, token_index: int, target: str, language: str) -> bool:
    """Tell whether the token at an index can be a form of the target, or a part of that expression.

    A word that only starts like the target passes, unless the text has a true form elsewhere.

    Args:
        text: The item's sentence.
        token_index: A place among the whitespace-separated tokens, from 0.
        target: A word or an expression.
        language: The language of the text.

    Returns:
        False if the token is another word, or the index is outside the text.
    """
    found = locate_target(text, int(token_index), target, language)
    return found is not None and found.is_target and found.token_index == token_index


def target_places(text: str, target: str, language: str) -> list[Span]:
    """Find every place where a word or an expression stands in a text, in any inflection.

    If an expression is nowhere in one piece, up to two other words may stand between its words.

    Args:
        text: A sentence.
        target: A word or an expression, such as `kick the bucket`.
        language: The language of the text.

    Returns:
        The start and end of each place, in order. The list is empty if the target is not there.
    """
    words, spelled = list(WORD_OR_NUMBER.finditer(text)), normal_form(target)
    fixed, placeholders = PLACEHOLDER.subn("", spelled)
    for expression, inserted in ((spelled, 0), (fixed, MAX_INSERTED_WORDS * max(1, placeholders))):
        parts = WORD_OR_NUMBER.findall(expression)
        spans = (_expression_at(words, first, parts, inserted, language) for first in range(len(words)))
        if places := list(filter(None, spans)):
            return places
    if has_lemmas(language) or not spelled:
        return []
    around = r"\w*" if " " in text.strip() else ""  # without spaces, as in Japanese, no word's ends are known
    return [place.span() for place in re.finditer(f"(?i){around}{re.escape(spelled)}{around}", text)]


def _expression_at(
    words: list[re.Match[str]], first: int, parts: list[str], inserted: int, language: str
) -> Span | None:
    """The expression made of `parts`, if it starts at this word and has at most `inserted` others inside."""
    found = 0
    for place in range(first, len(words) if parts else 0):
        word = words[place]
        if found and inserted and CLAUSE_BREAK.search(word.string, words[place - 1].end(), word.start()):
            return None
        if _is_form(normal_form(word[0]), parts[found], language):
            found += 1
        elif not found or place + 1 - first - found > inserted:
            return None
        if found == len(parts):
            return words[first].start(), word.end()
    return None


def _token(text: str, index: int) -> re.Match[str] | None:
    if index < 0:
        return None
    parts = text.split(maxsplit=index)
    return TOKEN.match(text, len(text) - len(parts[index])) if index < len(parts) else None


def _is_form(word: str, target: str, language: str) -> bool:
    if word == target or not has_lemmas(language):
        return word == target
    return word in _inflected(target, language) or lemma(word, language) in (target, lemma(target, language))


@lru_cache(maxsize=1024)
def _inflected(target: str, language: str) -> frozenset[str]:
    """Forms that the lemmatiser may give to another word: "porta" is a noun, and a form of "portare"."""
    endings = _word_lists("inflections.toml").get(language, {})
    forms = {
        target.removesuffix(ending) + inflected
        for ending, inflections in endings.items()
        if target.endswith(ending)
        for inflected in inflections.split()
    }
    return frozenset(forms - _closed_class(language))


def _shares_stem(word: str, target: str, language: str) -> bool:
    shared = len(commonprefix([word, target]))  # noqa: RUF071
    return shared >= max(STEM_LETTERS, len(target) - 4) and word not in _closed_class(language)


def _closed_class(language: str) -> frozenset[str]:
    return function_words(language) if language in _word_lists("function_words.toml") else frozenset()


@cache
def _word_lists(file: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(file).read_text("utf-8"))
