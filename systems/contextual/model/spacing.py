"""Text as the encoders know it. The task's files split punctuation off, and ordinary text does not."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from concretext.toolkit.words import Span

STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
ELIDED = (
    r"\b(?:[cdlmnstv]|un|(?:a|da|de|ne|su|co|que|be)ll|quest|quant|tutt|mezz|senz|nessun|dov|com|cos|anch)'"
)
SPLIT_OFF = re.compile(
    rf"^(\s+)|(\s+)(?=$|[.,;:!?%)\]]|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?:[(\[]|{ELIDED})(\s+)", re.IGNORECASE
)
QUOTATION_MARKS = re.compile(r"[\"\u00ab\u00bb\u201e\u2039\u203a]")
SINGLE_QUOTES = re.compile(r"(?<!\w)['\u201a]([^']+)'(?!\w)")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")
SHOUTED = re.compile(r"\b[A-ZÀ-ÖØ-ÞŒ]{3,}\b")
"""Two capitals are more often an abbreviation, such as US."""


def naturally_spaced(texts: Sequence[str], spans: Sequence[Span]) -> tuple[list[str], list[Span]]:
    """Each text as people type it ("do n't stop ." becomes "don't stop."), and where its span moves to."""
    joined = {text: _joined(text) for text in set(texts)}
    new_texts, new_spans = [], []
    for text, (start, end) in zip(texts, spans, strict=True):
        new_text, removed = joined[text]
        new_texts.append(new_text)
        new_spans.append((start - bisect_left(removed, start), end - bisect_left(removed, end)))
    return new_texts, new_spans


def plain(text: str, language: str) -> str:
    """The text without marks that change no word's meaning. Spaces replace them, so that no word moves."""
    text = SINGLE_QUOTES.sub(r" \1 ", QUOTATION_MARKS.sub(" ", text.translate(STRAIGHT_QUOTES)))
    if not text.isupper():
        text = SHOUTED.sub(lambda word: word[0].capitalize() if language == "de" else word[0].lower(), text)
    return text.rstrip(".! ").ljust(len(text))


def is_alone(text: str, span: Span) -> bool:
    """Whether the target is the whole text, apart from punctuation."""
    return not (LETTER_OR_DIGIT.search(text, 0, span[0]) or LETTER_OR_DIGIT.search(text, span[1]))


def as_listed(text: str, language: str) -> str:
    """Lower case for a text in capitals, which the encoders cut into meaningless pieces.

    A word alone also loses the initial capital that spreadsheets add. German nouns keep theirs.
    """
    is_capitalised_word = text.strip().isalpha() and text.istitle() and language not in ("de", "")
    keeps_length = len(text.lower()) == len(text)
    return text.lower() if keeps_length and (is_capitalised_word or text.isupper()) else text


def _joined(text: str) -> tuple[str, list[int]]:
    text = text.translate(STRAIGHT_QUOTES)
    removed = [at for gap in SPLIT_OFF.finditer(text) for at in range(*gap.span(gap.lastindex or 0))]
    kept = [text[start + 1 : end] for start, end in pairwise([-1, *removed, len(text)])]
    return "".join(kept), removed
