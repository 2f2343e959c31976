"""Dependency trees, with the tags and relations of Universal Dependencies."""

from typing import NamedTuple

ROOT = -1


class Token(NamedTuple):
    form: str
    lemma: str
    pos: str
    relation: str
    head: int
    """A position in the tree, from 0, or `ROOT`."""


class Tree(NamedTuple):
    tokens: list[Token]
    occurrences: int = 1
    is_fragment: bool = False
    """In a fragment, only the root's dependants are taken to be all there."""
