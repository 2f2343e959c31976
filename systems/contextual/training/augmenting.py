"""New contexts for labelled words. Each word keeps its label, so a rater learns to ignore the topic."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from .examples import WORD, Example

CONJUNCTIONS = {
    "en": ("and", "but", "while", "because", "though", "so"),
    "it": ("e", "ma", "mentre", "perché", "anche se", "quindi"),
    "es": ("y", "pero", "mientras", "porque", "aunque"),
    "fr": ("et", "mais", "tandis que", "car", "alors que"),
    "de": ("und", "aber", "denn", "doch"),
    "nl": ("en", "maar", "want", "dus"),
    "pt": ("e", "mas", "enquanto", "porque"),
}
LIST_LENGTH = 6
PHRASE_WORDS = (2, 7)

Compounds = Mapping[tuple[str, str], Sequence[str]]
"""By language and head, the compounds that name a kind of that head."""


def joined(sentences: Sequence[Example], share: float, random: Random) -> list[Example]:
    """The sentences, with a share of them joined in random pairs."""
    chosen, result = _drawn(sentences, share, random)
    for group in _groups(chosen, 2):
        conjunction = random.choice(CONJUNCTIONS[group[0].language])
        link = random.choice([f", {conjunction} ", f" {conjunction} ", f", {conjunction} ", ", ", "; "])
        clauses = [*map(_without_full_stop, group[:1]), *map(_lower_first, group[1:])]
        result.append(_concatenated(clauses, link))
    return result


def shuffled(words: Sequence[Example], share: float, random: Random) -> list[Example]:
    """The words, with a share of them shuffled into lists of unrelated words."""
    chosen, result = _drawn(words, share, random)
    return result + [_concatenated(group, ", ") for group in _groups(chosen, LIST_LENGTH)]


def cropped(sentences: Sequence[Example], share: float, random: Random) -> list[Example]:
    """A bare phrase from each of a share of the sentences. Its words keep their labels."""
    phrases = []
    for sentence in _drawn(sentences, share, random)[0]:
        words = list(WORD.finditer(sentence.text))
        length = random.randint(*PHRASE_WORDS)
        if length < len(words):
            first = random.randrange(len(words) - length + 1)
            start, end = words[first].start(), words[first + length - 1].end()
            labels = [one.moved(-start) for one in sentence.labels if start <= one.start and one.end <= end]
            phrases.append(Example(sentence.language, sentence.text[start:end], tuple(labels)))
    return [phrase for phrase in phrases if any(label.rating_weight for label in phrase.labels)]


def compounded(
    sentences: Sequence[Example], compounds: Compounds, share: Mapping[str, float], random: Random
) -> list[Example]:
    """Copies of a share of the sentences that hold a head, with a compound in its place and its label."""
    copies = []
    for language, text, labels in sentences:
        heads = [
            one for one in labels if one.rating_weight and (language, text[one.start : one.end]) in compounds
        ]
        if heads and random.random() < share[language]:
            head = random.choice(heads)
            compound = random.choice(compounds[language, text[head.start : head.end]])
            label = head._replace(end=head.start + len(compound))
            copies.append(Example(language, text[: head.start] + compound + text[head.end :], (label,)))
    return copies


def thinned(examples: Sequence[Example], share: float, random: Random) -> list[Example]:
    """The examples with a share of their function words' labels, which count for the others too."""
    return [
        example._replace(
            labels=tuple(
                label if label.rating_weight else label._replace(content_weight=label.content_weight / share)
                for label in example.labels
                if label.rating_weight or random.random() < share
            )
        )
        for example in examples
    ]


def recased(examples: Sequence[Example], share: float, random: Random) -> list[Example]:
    """The examples, with a share changed: lower-case ones get a capital, and others lose all of theirs."""
    chosen, result = _drawn(examples, share, random)
    for example in chosen:
        text = example.text.capitalize() if example.text.islower() else example.text.lower()
        result.append(_respelled(example, text))
    return result


def _drawn(examples: Sequence[Example], share: float, random: Random) -> tuple[list[Example], list[Example]]:
    mixed, count = random.sample(examples, len(examples)), round(share * len(examples))
    return mixed[:count], mixed[count:]


def _groups(examples: Sequence[Example], size: int) -> Iterator[list[Example]]:
    for language in CONJUNCTIONS:
        own = [example for example in examples if example.language == language]
        yield from (own[first : first + size] for first in range(0, len(own), size))


def _concatenated(examples: Sequence[Example], link: str) -> Example:
    language, text, labels = examples[0]
    for example in examples[1:]:
        text += link
        labels += tuple(label.moved(len(text)) for label in example.labels)
        text += example.text
    return Example(language, text, labels)


def _without_full_stop(example: Example) -> Example:
    return example._replace(text=example.text.rstrip(".!? "))


def _lower_first(example: Example) -> Example:
    return _respelled(example, example.text[0].lower() + example.text[1:])


def _respelled(example: Example, text: str) -> Example:
    """A few letters change length with their case, which would move the labels."""
    return example._replace(text=text) if len(text) == len(example.text) else example
