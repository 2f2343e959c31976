"""From the lines of a text to its sentences."""

import io
import re
from collections.abc import Iterator
from typing import IO

from concretext.freetext.cleaning import cleaned
from concretext.freetext.languages import Language
from concretext.toolkit.words import is_known

MAX_CHARACTERS = 1_000
"""A longer stretch with no sentence end is cut between words."""
READ_CHARACTERS = 2**16
"""A longer line is read in pieces, so that memory does not grow with it."""
WRAPPED_LINE = 40
"""A shorter line was ended on purpose, as in a heading or a list."""
MAX_ABBREVIATION = 3
"""Many abbreviations of this length or less are also in the dictionary."""
OPENERS = "\"'\u201c\u2018\u201e\u00ab([*\u00bf\u00a1"
CLOSERS = "\"'\u201d\u201c\u2019\u00bb)]*"
# French puts a space before its closing quote mark.
ENDING = re.compile(rf"(?<![.!?\u2026])[.!?\u2026]+(?: \u00bb(?= |$))?[{re.escape(CLOSERS)}]*(?: |$)")
PLAIN_ENDING = re.compile(r"(?:\.|[!?]+) ")
NEXT_WORD = re.compile(r"(\w+)(\.?)")
INITIALS = re.compile(r"(?:[^\W\d_]\.-?)*[^\W\d_]")
SOFT_HYPHEN = "\u00ad"
BROKEN_WORD = re.compile(r"([^\W\d_][\w-]*)(?<=[^\W\d_])[-\u00ad]$")
FIRST_WORD = re.compile(r"[^\W\d_][\w-]*")
LAST_WORD = re.compile(r"[\w.-]*$")


def sentences(text: IO[str], language: Language) -> Iterator[str]:
    """Each sentence, cleaned, on one line with single spaces.

    A line break ends a sentence, unless it seems only to wrap it.
    """
    pending, was_wrapped = "", False
    for line, is_same_line in _lines(text, language):
        if is_same_line:
            pending = f"{pending} {line}".strip()
        elif joined := _rejoined(pending, line, language):
            pending = joined
        elif _continues(pending, line, was_wrapped, language):
            pending = f"{pending.removesuffix(SOFT_HYPHEN)} {line}"
        else:
            yield from filter(None, [pending.removesuffix(SOFT_HYPHEN)])
            pending = line
        *complete, pending = _split(pending, language)
        yield from complete
        was_wrapped = is_same_line or len(line) >= WRAPPED_LINE
    yield from filter(None, [pending.removesuffix(SOFT_HYPHEN)])


def sentences_of(text: str, language: Language) -> Iterator[str]:
    return sentences(io.StringIO(text, newline=None), language)


def pieces(text: IO[str]) -> Iterator[str]:
    """The whole text: each line with its end, or a long line in pieces that are cut after a space."""
    rest = ""
    while piece := rest + text.readline(READ_CHARACTERS):
        is_cut = len(piece) >= READ_CHARACTERS and not piece.endswith("\n")
        end = (piece.rfind(" ") + 1 if is_cut else 0) or len(piece)
        piece, rest = piece[:end], piece[end:]
        yield piece


def _lines(text: IO[str], language: Language) -> Iterator[tuple[str, bool]]:
    """Each line or piece of a long one, and whether it is on the same line as the piece before."""
    is_same_line = False
    for piece in pieces(text):
        for line in cleaned(piece.removesuffix("\n"), language).split("\n"):
            yield " ".join(line.split()), is_same_line
            is_same_line = False
        is_same_line = not piece.endswith("\n")


def _rejoined(before: str, line: str, language: Language) -> str | None:
    """The two as one text, if a word is split between them with a hyphen; otherwise None."""
    if not before.endswith(("-", SOFT_HYPHEN)):
        return None
    head, tail = BROKEN_WORD.search(before[-60:]), FIRST_WORD.match(line)
    if not head or not tail:
        return None
    if before.endswith(SOFT_HYPHEN) or is_known(head[1] + tail[0], language.code):
        return before[:-1] + line
    if tail[0] in language.function_words:  # "pre- and post-war"
        return f"{before} {line}"
    is_compound = "-" in head[1] + tail[0] or all(
        is_known(half, language.code) for half in (head[1], tail[0])
    )
    return before + line if is_compound or tail[0].istitle() else before[:-1] + line


def _continues(before: str, line: str, was_wrapped: bool, language: Language) -> bool:
    """Whether a line goes on with the sentence before it. After a short line, that takes more evidence."""
    start = line.lstrip(OPENERS)[:1]
    if not before or not start.isalnum():
        return False
    if before.rstrip(CLOSERS).endswith((".", "!", "?", "\u2026")):
        return was_wrapped and before.endswith(".") and _is_abbreviation(before[:-1], line, language)
    is_unfinished = before.endswith(",") or (" " in before and before.rpartition(" ")[2] in language.linking)
    return (start.islower() or is_unfinished) if was_wrapped else (start.islower() and is_unfinished)


def _split(text: str, language: Language) -> list[str]:
    """The whole sentences in the text, then whatever remains."""
    pieces, start = [], 0
    for ending in ENDING.finditer(text):
        following = NEXT_WORD.search(text, ending.end(), ending.end() + MAX_CHARACTERS)
        if following and _ends_sentence(text[start : ending.start()], ending[0], following[0], language):
            pieces += _cut(text[start : ending.end()].strip())
            start = ending.end()
    return [*pieces, *_cut(text[start:])]


def _cut(text: str) -> list[str]:
    pieces, start = [], 0
    while len(text) - start > MAX_CHARACTERS:
        cut = text.rfind(" ", start + 1, start + MAX_CHARACTERS) + 1 or start + MAX_CHARACTERS
        pieces.append(text[start:cut].strip())
        start = cut
    return [*pieces, text[start:].strip()]


def _ends_sentence(before: str, ending: str, following: str, language: Language) -> bool:
    if ending == ". " and _is_abbreviation(before, following, language):
        return False
    if not following[0].islower():
        return True
    if not PLAIN_ENDING.fullmatch(ending):  # as in: "Why?" she asked
        return False
    # Some people write without capitals. Otherwise, only a whole word shows that this is no abbreviation.
    word = before.rpartition(" ")[2]
    is_whole = ending == ". " and len(word) > MAX_ABBREVIATION and is_known(word, language.code)
    return is_whole or before[:1].islower()


def _is_abbreviation(before: str, after: str, language: Language) -> bool:
    """Whether the full stop between two texts is part of a word, and ends no sentence."""
    *earlier, token = before[-40:].split(" ")
    last, following = LAST_WORD.search(token), NEXT_WORD.search(after)
    word = last[0] if last else ""
    if not word or not following:
        return False
    if word in language.titles:
        return True
    if before.isdigit():  # the number of an entry in a list
        return True
    if not following[1][0].isupper() and word.lower() in language.before_numbers:
        return True
    if word == "I" and language.code == "en" and not (earlier and earlier[-1].istitle()):
        return False
    is_ordinal = language.has_ordinal_stop and word.isdigit() and len(word) <= 2
    if not (is_ordinal or word.lower() in language.abbreviations or INITIALS.fullmatch(word)):
        return False
    is_initial = len(following[1]) == 1 and following[2]
    return bool(is_initial) or not (
        following[1].istitle() and following[1].lower() in language.function_words
    )
