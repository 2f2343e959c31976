"""Which examples a rater sees in an epoch."""

from dataclasses import dataclass
from random import Random
from typing import Self

from .augmenting import compounded, cropped, joined, recased, shuffled
from .every_word import marked_items
from .examples import LANGUAGES, Example, with_function_words
from .labelled import examples_of, labelled_items
from .published_text import label_rows, labelled_sentences

JOINED_SHARE = 0.4
SHUFFLED_SHARE = 0.15
CROPPED_SHARE = 0.15
COMPOUNDED_SHARE = {"de": 1.0, "nl": 1.0, "en": 0.1}
"""English has many more sentences."""
RECASED_SHARE = 0.1
OUT_OF_CONTEXT_WEIGHT = 2.0
"""Sentences have five times as many labels, and would otherwise crowd out words alone."""


@dataclass(frozen=True)
class TrainingSet:
    pointed: list[Example]
    """Sentences that were written to show a word's sense."""
    ordinary: list[Example]
    """Sentences that were written for their own sake."""
    words: list[Example]
    """Words alone."""
    phrases: list[Example]
    """Expressions alone, and words with a cue to their sense."""
    families: list[Example]
    """Lists of a head and its compounds."""

    @classmethod
    def read(cls) -> Self:
        items = marked_items("every_word")
        published = [one for code in LANGUAGES for one in labelled_sentences("published", code).values()]
        return cls(
            examples_of(labelled_items()) + [item.example for item in items if item.is_sentence],
            [*map(with_function_words, published), *(item.example for item in marked_items("documents"))],
            [_weighted(item.example) for item in items if item.kind == "word"],
            [_weighted(item.example) for item in items if item.kind in ("expression", "gloss")],
            [_weighted(item.example) for item in items if item.kind == "compound"],
        )

    def varied(self, random: Random) -> list[Example]:
        """Every label, and some of them in new contexts."""
        pointed = joined(self.pointed, JOINED_SHARE, random)
        words = shuffled(self.words, SHUFFLED_SHARE, random)
        members = [
            [_alone(family, number) for number in range(len(family.labels))] for family in self.families
        ]
        compounds = {(head.language, head.text): [one.text for one in rest] for head, *rest in members}
        return [
            *recased(pointed + words + self.phrases, RECASED_SHARE, random),
            *self.ordinary,
            *cropped(self.ordinary, CROPPED_SHARE, random),
            *compounded(pointed + self.ordinary, compounds, COMPOUNDED_SHARE, random),
            *(one for family in members for one in family),
        ]


def labelled_words(language: str) -> set[str]:
    """What the training set rates in a language. Nothing is downloaded."""
    first = labelled_items()
    examples = [
        item.example for name in ("every_word", "documents") for item in marked_items(name, [language])
    ]
    marked = {
        one.text[label.start : label.end] for one in examples for label in one.labels if label.rating_weight
    }
    published = {form for *_, form, _ in label_rows("published", language)}
    return {*first["target"][first["language"] == language], *marked, *published}


def _weighted(example: Example) -> Example:
    labels = (label._replace(rating_weight=OUT_OF_CONTEXT_WEIGHT) for label in example.labels)
    return example._replace(labels=tuple(labels))


def _alone(example: Example, number: int) -> Example:
    label = example.labels[number]
    return Example(example.language, example.text[label.start : label.end], (label.moved(-label.start),))
