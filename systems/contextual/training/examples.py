"""What a rater learns from."""

import re
from typing import NamedTuple

LANGUAGES = ("en", "it", "es", "fr", "de", "nl", "pt")
WORD = re.compile(r"\w+(?:-\w+)*")


class Label(NamedTuple):
    """The right outputs for `text[start:end]`. An output with a weight of 0 is not known."""

    start: int
    end: int
    rating: float = 0.0
    rating_weight: float = 0.0
    content: float = 0.0
    """The probability that it is a content word."""
    content_weight: float = 0.0

    def moved(self, characters: int) -> "Label":
        return self._replace(start=self.start + characters, end=self.end + characters)


class Example(NamedTuple):
    language: str
    text: str
    labels: tuple[Label, ...] = ()


def with_function_words(sentence: Example) -> Example:
    """Where every content word is labelled, the other words are function words."""
    content_words = [label for label in sentence.labels if label.content_weight]
    covered = {at for label in content_words for at in range(label.start, label.end)}
    others = [
        Label(*word.span(), content_weight=1.0)
        for word in WORD.finditer(sentence.text)
        if covered.isdisjoint(range(*word.span()))
    ]
    return sentence._replace(labels=(*sentence.labels, *others))
