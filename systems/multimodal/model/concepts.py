"""Which words are nouns and which are verbs (section 3.2)."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ..counting import Counts
from ..datasets.usf import Usf

MAJORITY = 0.7
FEWEST_TAGGED = 5


class Concept(NamedTuple):
    word: str
    pos: str
    """NOUN or VERB."""


def words_of(concepts: Iterable[Concept]) -> list[str]:
    return [concept.word for concept in concepts]


def majority_pos(words: Sequence[str], syntax: Counts) -> dict[str, str]:
    """NOUN or VERB where over 70% of a word's tags agree, else OTHER. Words seldom tagged are left out."""
    tags = syntax.total(words, ["tagged", "NOUN", "VERB"]).tolist()
    return {
        word: "NOUN" if nouns > MAJORITY * tagged else "VERB" if verbs > MAJORITY * tagged else "OTHER"
        for word, (tagged, nouns, verbs) in zip(words, tags, strict=True)
        if tagged >= FEWEST_TAGGED
    }


def perceived_nouns(usf: Usf, mcrae_words: Collection[str]) -> list[Concept]:
    """The concrete nouns, which alone have perceptual input: USF's rated nouns in McRae (section 4.1)."""
    words = sorted(word for word in mcrae_words if word in usf.concreteness)
    return [Concept(word, "NOUN") for word in words if usf.pos.get(word) == "NOUN"]


def rated_concepts(usf: Usf, syntax: Counts) -> list[Concept]:
    """USF's nouns and verbs that have a concreteness rating. The corpus's tags outrank USF's own."""
    words = sorted(word for word in usf.concreteness if word.isalpha())
    pos = usf.pos | majority_pos(words, syntax)
    return [Concept(word, pos[word]) for word in words if pos.get(word) in ("NOUN", "VERB")]
