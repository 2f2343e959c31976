"""`concretext reproduce contextual-data`: the data card's figures, and the check against gold."""

from itertools import compress
from pathlib import Path

import pandas as pd

from concretext.errors import InputError
from concretext.reports import Cell, Report, Section, TableReport
from concretext.tables.reading import read_table
from concretext.toolkit.known_gold import gold_sentences

from .training.every_word import OUT_OF_CONTEXT, marked_items
from .training.examples import LANGUAGES, Example
from .training.labelled import DATA, FIRST_LANGUAGES, labelled_items
from .training.overlap import overlapping
from .training.published_text import labelled_sentences

RATINGS = ("MEAN", "SECOND")


def audit(folder: Path, *, resamples: int, seed: int) -> Report:
    first = labelled_items()
    first_sizes: list[list[Cell]] = []
    second_sizes: list[list[Cell]] = []
    third_sizes: list[list[Cell]] = []
    for language in LANGUAGES:
        rows, items = first[first["language"] == language], marked_items("every_word", [language])
        sentences = [item.example for item in items if item.is_sentence]
        published = list(labelled_sentences("published", language).values())
        documents = [item.example for item in marked_items("documents", [language])]
        gold = _checked_gold(
            [*rows["text"], *(one.text for one in sentences + published + documents)], language
        )
        alone = ([item.example for item in items if item.kind == kind] for kind in OUT_OF_CONTEXT)
        second_sizes.append([language, len(sentences), _ratings(sentences), *map(_ratings, alone)])
        third_sizes.append(
            [language, len(published), _ratings(published), len(documents), _ratings(documents), gold]
        )
        if len(rows):
            ratings = rows["rating"]
            first_sizes.append([language, len(rows), rows["target"].nunique(), ratings.mean(), ratings.std()])
    return TableReport(
        [
            Section("First set", ["Language", "Items", "Lemmas", "Mean", "SD"], first_sizes),
            Section(
                "Agreement with a second, independent rating",
                ["Language", "Items", "Spearman", "Pearson", "Mean absolute difference"],
                list(map(_agreement, FIRST_LANGUAGES)),
            ),
            Section(
                "Second set",
                [
                    "Language",
                    "Sentences",
                    "Ratings in them",
                    "Words",
                    "Expressions",
                    "Cued",
                    "In compound families",
                ],
                second_sizes,
            ),
            Section(
                "Third set",
                [
                    "Language",
                    "Published sentences",
                    "Their ratings",
                    "Lines of documents",
                    "Ratings in them",
                    "Gold sentences",
                ],
                third_sizes,
                "No sentence of any set repeats or nearly repeats any of these gold sentences.",
            ),
        ]
    )


def _checked_gold(sentences: list[str], language: str) -> int:
    """The number of gold sentences in the language, none of which the training sentences may overlap."""
    gold = gold_sentences(language)
    if gold and (copies := list(compress(sentences, overlapping(sentences, gold)))):
        raise InputError(
            f"{len(copies)} {language} training items overlap gold sentences, such as {copies[0]!r}. "
            f"Remove them from {DATA}, then run `concretext reproduce contextual`."
        )
    return len(gold)


def _ratings(examples: list[Example]) -> int:
    return sum(bool(label.rating_weight) for example in examples for label in example.labels)


def _agreement(language: str) -> list[Cell]:
    table = read_table(DATA / f"second_ratings_{language.upper()}.tsv", RATINGS)
    first, second = (pd.Series(table.require(column)).astype(float) for column in RATINGS)
    gap = (first - second).abs().mean()
    return [language, len(table), first.corr(second, "spearman"), first.corr(second), gap]
