"""What a rater learns from."""

from dataclasses import dataclass

from concretext.toolkit.words import Span


@dataclass(frozen=True)
class Lessons:
    """Targets in their texts, the rating of each, and how much each counts."""

    texts: list[str]
    spans: list[Span]
    ratings: list[float]
    weights: list[float]

    def __add__(self, other: "Lessons") -> "Lessons":
        return Lessons(
            self.texts + other.texts,
            self.spans + other.spans,
            self.ratings + other.ratings,
            self.weights + other.weights,
        )
