"""A rated text: its sentences, their words, and the means."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from concretext.errors import counted
from concretext.freetext.targets import dictionary_form
from concretext.progress import log
from concretext.tasks.task import Scale

if TYPE_CHECKING:
    import pandas as pd

MAX_NAMED_FAULTS = 50

ScoredSpan = tuple[int, int, float]
"""The start, end and score of a word."""
ScoredSentence = tuple[str, list[ScoredSpan]]


class RatedWord(NamedTuple):
    """A word or a marked expression. It is `text[start:end]` of its sentence."""

    word: str
    lemma: str
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class RatedSentence:
    """One sentence and its scores.

    Attributes:
        number: Its place in the text, from 1.
        text: The sentence, cleaned, with single spaces.
        mean: The mean score of all its content words, or None if it has none.
        words_rated: How many words the mean covers.
        language: The code of its language.
        spans: The start, end and score of each of `words`.
    """

    number: int
    text: str
    mean: float | None
    words_rated: int
    language: str
    spans: list[ScoredSpan]

    @cached_property
    def words(self) -> list[RatedWord]:
        """The marked words or, if the text has no marks, the content words."""
        # Not every view needs lemmas, and the lemmatiser takes time to load.
        return [
            RatedWord(word := self.text[start:end], dictionary_form(word, self.language), start, end, score)
            for start, end, score in self.spans
        ]

    def pieces(self) -> Iterator[tuple[str, float | None]]:
        """The whole text in order: each listed word with its score, and what lies between with None."""
        position = 0
        for start, end, score in self.spans:
            yield self.text[position:start], None
            yield self.text[start:end], score
            position = end
        yield self.text[position:], None


@dataclass
class About:
    """What a reader must know to interpret some scores.

    Attributes:
        system: The name of the system that gave them.
        language: The code of the language.
        scale: The system's lowest and highest score.
        warnings: Doubts about the input. They are also logged.
        coverage: For each vocabulary that the system consults, the share of its look-ups that it held.
        signature: Names the version, the system, the hash of its weights and the language.
    """

    system: str
    language: str
    scale: Scale
    warnings: list[str] = field(default_factory=list)
    coverage: dict[str, float] = field(default_factory=dict)
    signature: str = ""

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        log.warning("%s", message)

    def facts(self) -> dict[str, Any]:
        """The fields of `About` alone, to make another result with."""
        return {one.name: getattr(self, one.name) for one in fields(About)}

    def attached_to(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        frame.attrs["concretext"] = self.facts() | {"scale": list(self.scale)}
        return frame

    def rated_by(self) -> str:
        return f"rated by {self.system} from {self.scale.low:g} (abstract) to {self.scale.high:g} (concrete)"


@dataclass
class Faults:
    """Warnings of one kind. The first few are given one by one, and the rest are counted."""

    about: About
    about_the_rest: str
    unit: str
    count: int = 0

    def name(self, message: str) -> None:
        self.count += 1
        if self.count <= MAX_NAMED_FAULTS:
            self.about.warn(message)

    def count_the_rest(self) -> None:
        if self.count > MAX_NAMED_FAULTS:
            self.about.warn(self.about_the_rest.format(counted(self.count - MAX_NAMED_FAULTS, self.unit)))


@dataclass
class RatingStream(About):
    """Sentences that are rated as they are asked for. It has the attributes of `About`, and these.

    Attributes:
        words: How many content words the sentences seen so far have.
        total: The sum of their scores.
    """

    source: Iterable[RatedSentence] = ()
    words: int = 0
    total: float = 0.0

    def __iter__(self) -> Iterator[RatedSentence]:
        for sentence in self.source:
            self.words += sentence.words_rated
            self.total += (sentence.mean or 0) * sentence.words_rated
            yield sentence

    @property
    def mean(self) -> float | None:
        """The mean over the words seen so far. A long sentence counts for more than a short one."""
        return self.total / self.words if self.words else None

    def summary(self) -> str:
        if self.mean is None:
            return "No content words were found, so there is no mean."
        return f"Mean {self.mean:.2f} over {counted(self.words, 'word')}, {self.rated_by()}."
