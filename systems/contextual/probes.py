"""Minimal pairs that show whether a rater reads the word, or something else in its sentence."""

import tomllib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from concretext.tables.reading import read_table
from concretext.tables.sources import read_text
from concretext.toolkit.words import Span

from .training.labelled import DATA

COLUMNS = ("KIND", "LANGUAGE", "FIRST", "SECOND")

Scorer = Callable[[Sequence[str], Sequence[Span], str], NDArray[np.float64]]
"""From texts, a span in each, and their language to a score for each."""


class Pair(NamedTuple):
    """Two sentences, each with the same word between asterisks."""

    language: str
    first: str
    second: str


def suite() -> dict[str, list[Pair]]:
    """The pairs of each kind. The word's sense is the same on both sides, so its scores should be equal."""
    table, kinds = read_table(DATA / "pairs.tsv", COLUMNS), dict[str, list[Pair]]()
    for kind, *pair in zip(*map(table.require, COLUMNS), strict=True):
        kinds.setdefault(kind, []).append(Pair(*pair))
    return kinds


def topic_pairs() -> list[Pair]:
    """Only the topic changes, so the scores should be equal."""
    return [
        Pair(group["language"], *(frame.format(f"*{word}*") for frame in frames))
        for group in tomllib.loads(read_text(DATA / "probes.toml"))["topics"]
        for frames in group["frames"]
        for word in group["words"]
    ]


def sense_pairs() -> list[Pair]:
    """The sense changes from concrete to abstract, so the first score should be higher."""
    senses = tomllib.loads(read_text(DATA / "probes.toml"))["senses"]
    return [Pair(language, *pair) for language, pairs in senses.items() for pair in pairs]


def differences(score: Scorer, pairs: Sequence[Pair]) -> NDArray[np.float64]:
    """For each pair, the first score minus the second."""
    found = np.empty(len(pairs))
    for language in {pair.language for pair in pairs}:
        rows = [row for row, pair in enumerate(pairs) if pair.language == language]
        marked = [text for row in rows for text in (pairs[row].first, pairs[row].second)]
        spans = [(text.index("*"), text.rindex("*") - 1) for text in marked]
        scores = score([text.replace("*", "") for text in marked], spans, language)
        found[rows] = scores[::2] - scores[1::2]
    return found
