"""What `rate` knows about each language, and a check that a text is in the language that the user gave."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from concretext.toolkit.words import function_words, tokens

SAMPLE_CHARACTERS = 5_000
"""How much of a text is used to check its language."""
MIN_WORDS = 5
USUAL_FUNCTION_SHARE = 0.25
"""In ordinary prose, more than this share of the words are function words."""
FOREIGN_FUNCTION_SHARE = 0.08
MIN_FOREIGN_WORDS = 20
NOT_LATIN = re.compile(r"[^\W\d_A-Za-z\u00aa-\u02ff\u1e00-\u1eff]")


@dataclass(frozen=True, eq=False)
class Language:
    """One table of languages.toml, which explains the fields. Any other language has empty lists."""

    code: str
    name: str = ""
    titles: frozenset[str] = frozenset()
    abbreviations: frozenset[str] = frozenset()
    before_numbers: frozenset[str] = frozenset()
    function_words: frozenset[str] = frozenset()
    linking: frozenset[str] = frozenset()
    skipped: frozenset[str] = frozenset()
    clitics: frozenset[str] = frozenset()
    whole: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    nouns: frozenset[str] = frozenset()
    elides: bool = False
    has_ordinal_stop: bool = False

    def is_in_another_script(self, text: str) -> bool:
        """Whether most letters are not Latin, as those of every language in languages.toml are."""
        if text.isascii() or not self.name:
            return False
        return 2 * len(NOT_LATIN.findall(text)) > sum(map(str.isalpha, text))


@cache
def load_language(code: str) -> Language:
    if code not in _tables():
        return Language(code)
    fields: dict[str, Any] = {
        key: frozenset(value.split()) if isinstance(value, str) and key != "name" else value
        for key, value in _tables()[code].items()
    }
    fields["skipped"] |= function_words(code)
    return Language(code, function_words=function_words(code), **fields)


def language_warning(sample: str, language: Language) -> str | None:
    """What to tell the user if the start of their text does not fit the language."""
    if not language.name:
        return f"There is no list of function words for {language.code!r}, so every word is rated."
    words = Counter(tokens(sample))

    def count(vocabulary: frozenset[str]) -> int:
        return sum(words[word] for word in vocabulary)

    own = language.function_words
    best = max(map(load_language, _tables()), key=lambda other: count(other.function_words))
    # Related languages share many function words, so only those that differ are compared.
    for_best, for_own = count(best.function_words - own), count(own - best.function_words)
    is_likelier = words.total() >= MIN_WORDS and for_best >= 2 * (for_own + 1)
    if is_likelier and count(best.function_words) >= USUAL_FUNCTION_SHARE * words.total():
        return (
            f"The text looks like language {best.code!r} ({best.name}), "
            f"but is being rated as {language.code!r}. Check --lang."
        )
    is_prose = words.total() >= max(MIN_FOREIGN_WORDS, 5 * len(sample.splitlines()))
    if is_prose and count(own) < FOREIGN_FUNCTION_SHARE * words.total():
        return f"The text has hardly any {language.name} function words. Check --lang."
    return None


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
