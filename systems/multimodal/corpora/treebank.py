"""CoNLL-U files. Read line by line, since the `conllu` package cannot say where a fault is."""

from collections.abc import Iterator
from pathlib import Path

from .lines import bad_line, numbered_lines
from .trees import Token, Tree

COLUMNS = 10
REMEDY = "The file is cut off or is not CoNLL-U. Get it again, or mend the line."


def read_treebank(path: Path) -> Iterator[Tree]:
    tokens: dict[int, Token] = {}
    for number, line in numbered_lines(path):
        if line.isspace():
            if tokens:
                yield _tree(path, tokens)
            tokens = {}
        elif not line.startswith("#"):
            cells = line.rstrip().split("\t")
            if len(cells) != COLUMNS:
                raise bad_line(path, number, f"{len(cells)} tab-separated columns, not {COLUMNS}. {REMEDY}")
            position, form, lemma, pos, _, _, head, relation, _, _ = cells
            if "-" in position or "." in position:  # a multi-word token or an empty node
                continue
            if position != str(len(tokens) + 1):
                raise bad_line(path, number, f"token {position!r} where {len(tokens) + 1} is due. {REMEDY}")
            if not head.isdecimal() and head != "_":
                raise bad_line(path, number, f"the head {head!r} is not a number. {REMEDY}")
            lemma = form if lemma == "_" else lemma
            tokens[number] = Token(form.lower(), lemma.lower(), pos, relation, int(head.strip("_") or 0) - 1)
    if tokens:
        yield _tree(path, tokens)


def _tree(path: Path, tokens_by_line: dict[int, Token]) -> Tree:
    for number, token in tokens_by_line.items():
        if token.head >= len(tokens_by_line):
            raise bad_line(path, number, f"the head {token.head + 1} is past the sentence's end. {REMEDY}")
    return Tree(list(tokens_by_line.values()))
