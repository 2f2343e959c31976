"""Italian items as English ones, word by word."""

import pandas as pd

from concretext.toolkit.translation import translations
from concretext.toolkit.words import function_words, target_lemmas, target_spans, tokens


def in_english(items: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for text, target, (start, end) in zip(
        items["text"], target_lemmas(items), target_spans(items), strict=True
    ):
        before, after = (_translated(part) for part in (text[:start], text[end:]))
        # The lemma, not the form: "porta" is a door or a form of "portare", and only the lemma says which.
        english = _english(target) or text[start:end]
        rows.append((english, len(before), " ".join([*before, english, *after]), "en"))
    return pd.DataFrame(rows, columns=["target", "token_index", "text", "language"])


def _translated(text: str) -> list[str]:
    """The dictionary lacks most articles and prepositions, which would be noise to an English model."""
    words = tokens(text)
    return [
        _english(word)
        for word in words
        if word not in function_words("it") or translations(word) not in ([], [word])
    ]


def _english(word: str) -> str:
    return next(iter(translations(word)), word)
