"""More training examples. Each gets the rating of its parent: the item that it was made from."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from concretext.toolkit.caches import cached_build
from concretext.toolkit.corpora import Corpus
from concretext.toolkit.finetuning import Example
from concretext.toolkit.known_gold import KnownGold
from concretext.toolkit.substitutes import MaskedModel
from concretext.toolkit.vectors import Matrix, WordVectors, unit
from concretext.toolkit.words import content_words, lemma, target_span, without

FORMAT = 1
SENTENCE_TOKENS = (6, 25)
SENTENCES_PER_LEMMA = 200
SPARE_SUBSTITUTES = 5
"""This many extra substitutes are requested, because forms of the target itself are dropped."""


def substituted(
    parents: Sequence[Example], count: int, language: str, model: MaskedModel, gold: KnownGold
) -> Iterator[Example]:
    """Each parent's sentence with its target replaced by each of its `count` likeliest substitutes."""
    texts, spans = [parent.text for parent in parents], [parent.span for parent in parents]
    found = model.substitutes(texts, spans, count + SPARE_SUBSTITUTES)
    for (target, text, (start, end), rating), words in zip(parents, found, strict=True):
        children = (
            Example(word, text[:start] + word + text[end:], (start, start + len(word)), rating)
            for word in words
            if lemma(word, language) != target
        )
        yield from islice((child for child in children if child.text not in gold), count)


def borrowed(
    parents: Sequence[Example],
    count: int,
    language: str,
    corpus: Corpus,
    vectors: WordVectors,
    gold: KnownGold,
) -> Iterator[Example]:
    """For each parent, the `count` corpus sentences that use its target in the most similar context."""

    def context(example: Example) -> Matrix:
        return unit(vectors.embed(content_words(without(example.text, example.span), language)).sum(axis=0))

    concordance = _concordance(corpus, language)
    for parent in parents:
        candidates = [
            parent._replace(text=text, span=target_span(text, -1, parent.target, language))
            for text in concordance.get(parent.target, [])
            if not gold.overlaps(text)
        ]
        wanted = context(parent)
        distances = [-float(context(candidate) @ wanted) for candidate in candidates]
        yield from (candidates[position] for position in np.argsort(distances, kind="stable")[:count])


def _concordance(corpus: Corpus, language: str) -> dict[str, list[str]]:
    """For each lemma, the corpus's first sentences that contain a form of it."""
    sources = corpus.states()
    inputs = [FORMAT, SENTENCE_TOKENS, SENTENCES_PER_LEMMA, language, corpus.fingerprint()]
    folder = cached_build("concordance", inputs, partial(_write_concordance, corpus, language), sources)
    sentences, positions = json.loads((folder / "concordance.json").read_bytes())
    return {word: [sentences[position] for position in found] for word, found in positions.items()}


def _write_concordance(corpus: Corpus, language: str, folder: Path) -> None:
    kept: dict[str, int] = {}
    positions: dict[str, list[int]] = defaultdict(list)
    for sentence in corpus.sentences():
        if SENTENCE_TOKENS[0] <= len(sentence.split()) <= SENTENCE_TOKENS[1] and sentence not in kept:
            for word in {lemma(word, language) for word in content_words(sentence, language)}:
                if len(positions[word]) < SENTENCES_PER_LEMMA:
                    positions[word].append(kept.setdefault(sentence, len(kept)))
    (folder / "concordance.json").write_text(json.dumps([list(kept), positions]))
