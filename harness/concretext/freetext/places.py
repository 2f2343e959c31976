"""Where the words of cleaned sentences stand in the text as it was given."""

import io
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from concretext.freetext.cleaning import repairs
from concretext.freetext.document import ScoredSentence, ScoredSpan
from concretext.freetext.languages import Language
from concretext.freetext.segment import pieces
from concretext.toolkit.words import Span

MAX_ALIGNED = 2_000
"""A repair of a longer stretch is not traced letter by letter, which takes quadratic time."""


def as_given(
    given: str, sentences: Iterable[ScoredSentence], language: Language
) -> Iterator[list[ScoredSpan]]:
    """For each sentence that was made from a text, its spans as places in that text."""
    characters = _cleaned_characters(given.replace("\r\n", " \n").replace("\r", "\n"), language)
    for text, spans in sentences:
        # Making sentences only drops characters, such as a mark's asterisks, so each is the next of its kind.
        origins = {
            place: next(origin for character, origin in characters if character == wanted)
            for place, wanted in enumerate(text)
            if wanted != " "
        }
        yield [(origins[start][0], origins[end - 1][1], score) for start, end, score in spans]


def _cleaned_characters(given: str, language: Language) -> Iterator[tuple[str, Span]]:
    start = 0
    for piece in pieces(io.StringIO(given)):
        line = piece.removesuffix("\n")
        origins = [(place, place + 1) for place in range(start, start + len(line))]
        for pattern, repair in repairs(line, language):
            kept, done = [], 0
            for match in pattern.finditer(line):
                kept += origins[done : match.start()]
                kept += _aligned(match[0], repair(match), origins[match.start() : match.end()])
                done = match.end()
            line, origins = pattern.sub(repair, line), kept + origins[done:]
        yield from zip(line, origins, strict=True)
        start += len(piece)


def _aligned(old: str, new: str, origins: list[Span]) -> list[Span]:
    """The origin of each character of `new`, which replaces `old`."""
    if old == new:
        return origins
    if not old or len(old) > MAX_ALIGNED:  # only a space is ever inserted, and its origin is never asked for
        return [(origins[0][0], origins[-1][1]) if origins else (0, 0)] * len(new)
    aligned = []
    for kind, first, last, new_first, new_last in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        changed = origins[first:last] or [origins[max(0, first - 1)]]
        aligned += changed if kind == "equal" else [(changed[0][0], changed[-1][1])] * (new_last - new_first)
    return aligned
