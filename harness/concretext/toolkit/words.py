"""Tokens, lemmas, content words, and where an item's target is in its text."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from os.path import commonprefix
from pathlib import Path
from typing import TYPE_CHECKING

from concretext.errors import InputError, unknown_name

if TYPE_CHECKING:
    import pandas as pd

Span = tuple[int, int]
"""The characters `text[start:end]`."""

# Letters, with any combining accents. Apostrophes and hyphens separate words: "l'acqua" is two.
WORD = re.compile(r"[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*")
TOKEN = re.compile(r"\S+")
REMEMBERED_WORDS = 2**17
"""The bound on each cache of words, which keeps memory flat however many items pass."""
STEM_LETTERS = 3


def normal_form(text: str) -> str:
    """The spelling under which the toolkit's tables hold words: lower case, with composed accents."""
    return unicodedata.normalize("NFC", text.strip().lower())


def tokens(text: str) -> list[str]:
    """The text's words in their normal form, without punctuation and numbers."""
    return WORD.findall(normal_form(text))


@lru_cache(maxsize=REMEMBERED_WORDS)
def lemma(word: str, language: str) -> str:
    """The word's dictionary form, judged without context; an unknown word is its own lemma."""
    import simplemma

    return normal_form(simplemma.lemmatize(word, lang=language)) if word else word


@cache
def function_words(language: str) -> frozenset[str]:
    lists = tomllib.loads(Path(__file__).with_name("function_words.toml").read_text("utf-8"))
    if language not in lists:
        raise unknown_name("language", language, lists)
    return frozenset(lists[language].split())


def content_words(text: str, language: str) -> list[str]:
    closed_class = function_words(language)
    return [word for word in tokens(text) if word not in closed_class]


def without(text: str, span: Span) -> str:
    """The context of a target: its text with the span blanked."""
    return f"{text[: span[0]]} {text[span[1] :]}"


def target_lemmas(items: "pd.DataFrame") -> list[str]:
    return list(map(normal_form, items["target"].tolist()))


def context_words(items: "pd.DataFrame") -> Iterator[list[str]]:
    """For each item, the content words of its text other than the target."""
    contexts = map(without, items["text"].tolist(), target_spans(items))
    return map(content_words, contexts, items["language"].tolist())


def target_spans(items: "pd.DataFrame") -> list[Span]:
    columns = [items[name].tolist() for name in ("text", "token_index", "target", "language")]
    return list(map(target_span, *columns))


def target_span(text: str, token_index: int, target: str, language: str) -> Span:
    """Where the target word is, without the article or punctuation that shares its token.

    When the token at `token_index` is no form of `target` and another token is, the nearest such one counts.
    """
    token = _token(text, int(token_index))
    target = normal_form(target)
    if token and token[0].lower() == target:
        return token.span()
    pointed_at = list(WORD.finditer(text, *token.span())) if token else []
    for word in pointed_at:
        if not target.isalpha() and text[word.start() : word.start() + len(target)].lower() == target:
            return word.start(), word.start() + len(target)  # "t-shirt", "ice cream"
    for resembles in (_is_form, _shares_stem):
        for word in pointed_at:
            if resembles(normal_form(word[0]), target, language):
                return word.span()
    forms = [word for word in WORD.finditer(text) if _is_form(normal_form(word[0]), target, language)]
    if forms:
        position = token.start() if token else len(text)
        return min(forms, key=lambda word: abs(word.start() - position)).span()
    if token is None:
        raise InputError(
            f"The index {token_index} is outside the text {text[:60]!r}, which has no form of {target!r}. "
            "Count its whitespace-separated tokens from 0."
        )
    return max(pointed_at, key=lambda word: len(word[0]), default=token).span()


def _token(text: str, index: int) -> re.Match[str] | None:
    if index < 0:
        return None
    parts = text.split(maxsplit=index)
    return TOKEN.match(text, len(text) - len(parts[index])) if index < len(parts) else None


def _is_form(word: str, target: str, language: str) -> bool:
    return word == target or lemma(word, language) == target


def _shares_stem(word: str, target: str, language: str) -> bool:
    """Catches what a lemmatiser without context gets wrong, such as "porta" for "portare"."""
    shared = len(commonprefix([word, target]))  # noqa: RUF071
    return shared >= max(STEM_LETTERS, len(target) - 4) and word not in function_words(language)
