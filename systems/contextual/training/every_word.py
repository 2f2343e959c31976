"""Text in which every content word is marked with its rating. data/README.md describes the files."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from concretext.errors import InputError
from concretext.tables.sources import read_text

from .examples import LANGUAGES, Example, Label, with_function_words
from .labelled import DATA

OUT_OF_CONTEXT = ("word", "expression", "gloss", "compound")
"""The kinds of item that are not sentences."""
MARK = re.compile(r"\[|\]?\|([1-7]\d)(?!\d)")
LAST_WORD = re.compile(r"(\w+(?:[-'\u2019.&/]\w+)*)\W?$")
ELISION = re.compile(r"(?!aujourd|quelqu)\w+['\u2019](?=\w)", re.IGNORECASE)
ELIDING_LANGUAGES = ("fr", "it")


class Item(NamedTuple):
    kind: str
    example: Example

    @property
    def is_sentence(self) -> bool:
        return self.kind not in OUT_OF_CONTEXT


def marked_items(name: str, languages: Sequence[str] = LANGUAGES) -> list[Item]:
    """The items of `every_word` or `documents`."""
    return [item for language in languages for item in _items(name, language)]


def parse_line(line: str, kind: str, language: str) -> Example:
    """Read a line such as `He [kicked|27 the bucket|24]|31.` A sentence's other words are function words."""
    text, position, opening, labels = "", 0, None, []
    is_sentence = kind not in OUT_OF_CONTEXT
    for mark in MARK.finditer(line):
        text, position = text + line[position : mark.start()], mark.end()
        if mark[0] == "[":
            opening = len(text)
        elif mark[0].startswith("]") and opening is not None:
            labels.append(Label(opening, len(text), int(mark[1]) / 10, 1.0))
            opening = None
        elif mark[0].startswith("|") and (word := LAST_WORD.search(text)):
            elision = ELISION.match(word[1]) if language in ELIDING_LANGUAGES else None
            start = word.start() + (elision.end() if elision else 0)
            labels.append(Label(start, word.end(1), int(mark[1]) / 10, 1.0, 1.0, float(is_sentence)))
        else:
            raise InputError(f"In {line!r}, {mark[0]} follows no word or expression. Correct the line.")
    text += line[position:]
    if "|" in text or opening is not None or not labels:
        raise InputError(f"{line!r} has a missing or malformed rating. Write each as word|10 to word|70.")
    example = Example(language, text, tuple(labels))
    return with_function_words(example) if is_sentence else example


def _items(name: str, language: str) -> Iterator[Item]:
    kind = ""
    for line in read_text(DATA / f"{name}_{language.upper()}.txt").splitlines():
        if line.startswith("# "):
            kind = line.split()[1]
        else:
            yield Item(kind, parse_line(line, kind, language))
