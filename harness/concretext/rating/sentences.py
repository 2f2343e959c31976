"""Where sentences end, by rule."""

import re
from collections.abc import Iterator
from typing import IO

MAX_CHARACTERS = 1_000
"""A longer stretch with no sentence end is cut between words."""
WRAPPED_LINE = 40
"""A shorter line was ended on purpose, as in a heading or a list."""
CLOSERS = "\"'\u201d\u2019\u00bb)\\]*"
ENDING = re.compile(rf"(?<![.!?\u2026])[.!?\u2026]+[{CLOSERS}]*(?: |$)")
UNFINISHED = re.compile(r"(,|\b(the|an?|and|or|of|to|that|il|la|un|una|e|di|da|del|della|che)) $")
# Soft hyphens, zero-width spaces and terminal colours, which pasted text has inside its words.
INVISIBLE = re.compile(r"[\u00ad\u200b\ufeff]|\x1b\[[\d;]*m")
FIRST_CHARACTER = re.compile(r"\w")
ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|(?i:mr|mrs|ms|dr|prof|st|vs|fig|e\.g|i\.e|cf|sig|sigg|sig\.ra|dott|avv|ing|pag|es))|^\d+)$"
)


def sentences(text: IO[str]) -> Iterator[str]:
    """Each sentence, on one line with single spaces. A line break ends one, unless it only wraps it."""
    pending, may_continue, mid_line = "", False, False
    while line := text.readline(MAX_CHARACTERS):
        words = re.sub(r"\s+", " ", INVISIBLE.sub("", line))
        if not mid_line and not (may_continue and _continues(pending, words.strip())):
            yield from filter(None, [pending.strip()])
            pending = ""
        *complete, pending = _split((pending + words).replace("  ", " ").lstrip())
        yield from complete
        may_continue, mid_line = mid_line or len(words) > WRAPPED_LINE, not line.endswith("\n")
    yield from filter(None, [pending.strip()])


def _continues(before: str, line: str) -> bool:
    """A line in lower case goes on with an open sentence; any other only where none could have ended."""
    start = line.lstrip("*\"'\u201c(")[:1]
    if start.islower():
        return not ENDING.match(before.rstrip().rstrip(CLOSERS)[-1:])
    return start.isalnum() and bool(UNFINISHED.search(before[-12:]))


def _split(text: str) -> list[str]:
    """Whole sentences, then whatever remains."""
    pieces, start = [], 0
    for ending in ENDING.finditer(text):
        following = FIRST_CHARACTER.search(text, ending.end())
        abbreviated = ending[0] == ". " and ABBREVIATION.search(text[start : ending.start()])
        if following and not following[0].islower() and not abbreviated:
            pieces.append(text[start : ending.end()].strip())
            start = ending.end()
    while len(text) - start > MAX_CHARACTERS:
        cut = text.rfind(" ", start, start + MAX_CHARACTERS) + 1 or start + MAX_CHARACTERS
        pieces.append(text[start:cut].strip())
        start = cut
    return [*filter(None, pieces), text[start:]]
