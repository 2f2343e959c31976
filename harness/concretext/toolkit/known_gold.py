"""Keeping gold sentences out of generated or borrowed training data."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from concretext.errors import MissingError
from concretext.storage import bundled
from concretext.tasks.gold import Gold
from concretext.tasks.loading import load_task
from concretext.toolkit.words import tokens

SHARED_WORDS = 6


class KnownGold:
    """Gold sentences, recognised whatever their letter case, spacing and punctuation."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self._sentences = {tuple(tokens(sentence)) for sentence in sentences}
        self._lengths = {min(len(words), SHARED_WORDS) for words in self._sentences if words}
        self._runs = {run for words in self._sentences for run in _runs(words, min(len(words), SHARED_WORDS))}

    def __contains__(self, sentence: str) -> bool:
        return tuple(tokens(sentence)) in self._sentences

    def overlaps(self, sentence: str) -> bool:
        """Whether it shares six words in a row with gold, or all of a shorter one. Gold was often trimmed."""
        words = tuple(tokens(sentence))
        return any(run in self._runs for length in self._lengths for run in _runs(words, length))


def known_gold(language: str, also: Iterable[str] = ()) -> KnownGold:
    return KnownGold([*also, *gold_sentences(language)])


def gold_sentences(language: str) -> list[str]:
    """The language's sentences in every split of the bundled tasks that can be had."""
    sentences: list[str] = []
    for settings in sorted(bundled("gold").glob("*/task.toml")):
        task = load_task(settings.parent)
        for split in task.splits:
            with suppress(MissingError):
                sentences += Gold(task, split)[language].cells("text") or []
    return sentences


def _runs(words: tuple[str, ...], length: int) -> Iterator[tuple[str, ...]]:
    return (words[start : start + length] for start in range(len(words) - length + 1))
