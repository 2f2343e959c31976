"""Google Syntactic N-grams (Goldberg and Orwant 2013), converted to Universal Dependencies.

A line is `head TAB tokens TAB count TAB year,count ...`, and a token is `word/POS/dependency/head`.
"""

from collections.abc import Iterator
from pathlib import Path

from concretext.toolkit.words import lemma

from .lines import bad_line, numbered_lines
from .trees import ROOT, Token, Tree

REMEDY = "The shard is cut off or damaged. Get it again."
INFLECTED_TAGS = {"NNS", "VBD", "VBG", "VBN", "VBP", "VBZ", "JJR", "JJS", "RBR", "RBS"}
PENN_TAGS = {
    tag: pos
    for pos, tags in {
        "NOUN": "NN NNS",
        "VERB": "VB VBD VBG VBN VBP VBZ",
        "ADJ": "JJ JJR JJS",
        "ADV": "RB RBR RBS",
        "ADP": "IN TO",
    }.items()
    for tag in tags.split()
}
STANFORD_RELATIONS = {
    "dobj": "obj",
    "nsubjpass": "nsubj:pass",
    "auxpass": "aux:pass",
    "prt": "compound:prt",
    "prep": "obl",
}
AUXILIARY_RELATIONS = {"aux", "auxpass", "cop"}


def read_ngrams(path: Path) -> Iterator[Tree]:
    for number, line in numbered_lines(path):
        if line.isspace():
            continue
        try:
            yield _fragment(line)
        except ValueError as fault:
            raise bad_line(path, number, f"{fault}. {REMEDY}") from None


def _fragment(line: str) -> Tree:
    cells = line.rstrip().split("\t", 3)
    if len(cells) < 3 or not cells[2].isdecimal():
        raise ValueError("expected a head word, tokens and a count, separated by tabs")
    occurrences = int(cells[2])
    if not line.endswith("\n") and _sum_of_years(line) != occurrences:
        raise ValueError("the last line stops before its years add up to its count")
    texts = cells[1].split(" ")
    tokens = [_token(text, len(texts)) for text in texts]
    _promote_prepositional_objects(tokens)
    return Tree(tokens, occurrences, is_fragment=True)


def _sum_of_years(line: str) -> int:
    counts = (cell.partition(",")[2] for cell in line.rstrip().split("\t")[3:])
    return sum(int(count) for count in counts if count.isdecimal())


def _token(text: str, length: int) -> Token:
    parts = text.rsplit("/", 3)  # the word itself may hold slashes
    if len(parts) != 4 or not parts[3].isdecimal() or int(parts[3]) > length:
        raise ValueError(f"{text[:40]!r} is not word/POS/dependency/head with a head from 0 to {length}")
    word, tag, relation, head = parts
    form = word.lower()
    pos = "AUX" if relation in AUXILIARY_RELATIONS else PENN_TAGS.get(tag, "X")
    base = lemma(form, "en") if tag in INFLECTED_TAGS else form
    relation = "mark" if (tag, relation) == ("TO", "aux") else STANFORD_RELATIONS.get(relation, relation)
    return Token(form, base, pos, relation, int(head) - 1)


def _promote_prepositional_objects(tokens: list[Token]) -> None:
    """Stanford hangs a noun from its preposition; Universal Dependencies does the reverse."""
    for position, token in enumerate(tokens):
        if token.relation == "pobj" and token.head != ROOT:
            preposition = tokens[token.head]
            tokens[token.head] = preposition._replace(pos="ADP", relation="case", head=position)
            tokens[position] = token._replace(relation="obl", head=preposition.head)
