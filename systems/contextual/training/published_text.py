"""Other people's sentences, which our labels point into by file, sentence and word."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from concretext.resources import fetch, resource
from concretext.tables.reading import read_table
from concretext.tables.sources import read_text
from concretext.toolkit.words import Span

from .examples import WORD, Example, Label
from .labelled import DATA

RESOURCES = ("open-text", "treebanks-en", "treebanks-it")
COLUMNS = ("FILE", "SENT_ID", "WORD_ID", "FORM", "RATING")


class Sentence(NamedTuple):
    text: str
    words: dict[str, Span]
    """Where each word is, by its id."""


def label_rows(name: str, language: str) -> Iterator[tuple[str, ...]]:
    """The cells of `COLUMNS` in one of our files of labels: `published` or `choosing`. Downloads nothing."""
    table = read_table(DATA / f"{name}_{language.upper()}.tsv", COLUMNS)
    return zip(*map(table.require, COLUMNS), strict=True)


def labelled_sentences(name: str, language: str) -> dict[tuple[str, str], Example]:
    """The sentences that a file of labels points into, by file and id."""
    files: dict[str, dict[str, Sentence]] = {}
    examples: dict[tuple[str, str], Example] = {}
    for file, sentence_id, word_id, _, rating in label_rows(name, language):
        if file not in files:
            owner = next(one for one in RESOURCES if any(path.name == file for path in resource(one).paths()))
            files[file] = published_sentences(*fetch(owner, only=file))
        text, words = files[file][sentence_id]
        earlier = examples.get((file, sentence_id), Example(language, text)).labels
        label = Label(*words[word_id], float(rating), 1.0, 1.0, 1.0)
        examples[file, sentence_id] = Example(language, text, (*earlier, label))
    return examples


def published_sentences(path: Path) -> dict[str, Sentence]:
    """A treebank's sentences by their ids, or a plain file's lines. Lines and their words count from 1."""
    content = read_text(path)
    if path.suffix == ".conllu":
        return dict(map(_treebank_sentence, content.strip().split("\n\n")))
    return {
        str(number): Sentence(line, {str(at): word.span() for at, word in enumerate(WORD.finditer(line), 1)})
        for number, line in enumerate(content.splitlines(), 1)
    }


def _treebank_sentence(block: str) -> tuple[str, Sentence]:
    lines = block.split("\n")
    comments = dict(line[2:].partition(" = ")[::2] for line in lines if line.startswith("#"))
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return comments["sent_id"], Sentence(comments["text"], dict(_word_spans(comments["text"], rows)))


def _word_spans(text: str, rows: list[list[str]]) -> Iterator[tuple[str, Span]]:
    """The parts of one written token, such as "aprirlo" or "John's", all get its first word."""
    end, last_id = 0, 0
    for word_id, form, *_ in rows:
        first, _, last = word_id.partition("-")
        if first.isdecimal() and int(first) > last_id:
            start, last_id = text.index(form, end), int(last or first)
            end = start + len(form)
            word = WORD.search(text, start, end)
            span = word.span() if word and last else (start, end)
            yield from ((str(part), span) for part in range(int(first), last_id + 1))
