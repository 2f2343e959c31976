"""A system as `rate` uses it: through its engine if it has one, and otherwise through its predictor."""

import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from pickle import PicklingError
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar, Union

import numpy as np

from concretext.errors import InputError, MissingError, UsageError
from concretext.extras import missing_extras, require_extras
from concretext.freetext.document import About, ScoredSentence, ScoredSpan
from concretext.freetext.languages import language_warning, load_language
from concretext.freetext.targets import Sentence, dictionary_form, without_emphasis
from concretext.registry.discovery import PluginFolders, Registry
from concretext.registry.footprint import Footprint
from concretext.registry.importing import guarded, plugin_member
from concretext.registry.parameters import checked_arguments
from concretext.storage import PathLike, digest
from concretext.tasks.languages import codes_of
from concretext.toolkit.words import Span, token_at
from concretext.version import __version__

if TYPE_CHECKING:
    from concretext.registry.loading import Regressor
    from concretext.registry.system import System
    from concretext.statistics.metrics import Floats
    from concretext.tasks.items import Items
    from concretext.tasks.loading import TaskLike

SystemLike: TypeAlias = Union[PathLike, "Regressor", None]
"""A system's name, a folder written by --save, a predictor, or None for the default system."""
Parameters = Mapping[str, Any] | None
Key = TypeVar("Key")

BATCH_WORDS = 8_192
"""An engine sorts the sentences of a batch by length, so a large batch wastes less time on padding."""
CONTENT_THRESHOLD = 0.5
ROUNDING_SLACK = 1e-5


class Scores(NamedTuple):
    """The scores of a sentence's content words, and those of its marks."""

    content: list[ScoredSpan]
    marks: list[ScoredSpan]


class Scorer(ABC):
    """Scores sentences of one language, a batch at a time."""

    may_choose_words = False
    """Whether `_score` may tell content words from function words, and so must be given both."""

    def __init__(self, footprint: Footprint) -> None:
        declaration, (language,) = footprint.declaration, footprint.languages
        declaration.require_languages([language])
        self.declaration, self.footprint = declaration, footprint
        self.language = load_language(language)
        weights = (self._weights_hash() or "unknown")[:12]
        signature = (
            f"concretext:{__version__}|system:{declaration.name}|weights:{weights}|language:{language}"
        )
        self.about = About(declaration.name, language, declaration.scale, signature=signature)

    def check_language(self, sample: str) -> None:
        if warning := language_warning(sample, self.language):
            self.about.warn(warning)

    def rate(self, sentences: Iterable[tuple[Key, Sentence]]) -> Iterator[tuple[Key, Scores]]:
        """Score each sentence, in order. Its key comes back with its scores."""
        for batch in _batches(sentences):
            keys, given = zip(*batch, strict=True)
            yield from zip(keys, self._rate_batch(given), strict=True)
        if min(self.about.coverage.values(), default=1) < 1:
            shares = "; ".join(f"{share:.1%} in {name}" for name, share in self.about.coverage.items())
            self.about.warn(
                f"{self.about.system} guesses the scores of words that it does not know. "
                f"Its coverage is {shares}."
            )

    def rate_documents(
        self, documents: Iterable[tuple[Key, Sequence[Sentence]]]
    ) -> Iterator[tuple[Key, list[ScoredSentence]]]:
        """Score each document, in order. Batches run across documents."""
        # A document with nothing to rate still passes through, to keep its place in the order.
        parts = (
            ((number, key, one.text), one)
            for number, (key, sentences) in enumerate(documents)
            for one in sentences or [Sentence("")]
        )
        for _, group in groupby(self.rate(parts), key=lambda rated: rated[0][0]):
            rated = list(group)
            yield rated[0][0][1], [(text, content + marks) for (_, _, text), (content, marks) in rated]

    @abstractmethod
    def _weights_hash(self) -> str | None:
        """A hash that changes whenever the scores may. None for a model that only a server knows."""

    @abstractmethod
    def _score(self, texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> "Floats":
        """A row for each span of each text: its score, and the probability that it is a content word.

        The probability is NaN where the system does not give one.
        """

    def _rate_batch(self, sentences: Sequence[Sentence]) -> Iterator[Scores]:
        sentences = [
            Sentence("") if self.language.is_in_another_script(one.text) else one for one in sentences
        ]
        asked = [
            [word for word in one.words if word.is_content or self.may_choose_words] for one in sentences
        ]
        passages = [
            without_emphasis(sentence.text, [*(word[:2] for word in words), *sentence.marks])
            for sentence, words in zip(sentences, asked, strict=True)
            if words or sentence.marks
        ]
        rows = iter(self._score(*zip(*passages, strict=True)).tolist() if passages else ())
        for sentence, words in zip(sentences, asked, strict=True):
            content = [
                (start, end, score)
                for (start, end, is_listed), (score, probability) in zip(words, rows, strict=False)
                if (is_listed if math.isnan(probability) else probability >= CONTENT_THRESHOLD)
            ]
            yield Scores(content, [(start, end, next(rows)[0]) for start, end in sentence.marks])


class EngineScorer(Scorer):
    """Imports neither pandas nor scikit-learn, which would take longer than rating a short text."""

    may_choose_words = True

    def __init__(self, footprint: Footprint, system: "System | None" = None) -> None:
        self._system = system
        self._predictor: Any = system and system.predictor
        super().__init__(footprint)

    def _weights_hash(self) -> str | None:
        with guarded(self.declaration):
            own: str | None = getattr(self._engine, "digest", None)
        return own or (
            _system_hash(self._system, self.language.code) if self._system else self.footprint.digest()
        )

    @cached_property
    def _engine(self) -> Any:
        with guarded(self.declaration):
            if hasattr(self._predictor, "rating_engine"):
                return self._predictor.rating_engine()
            kind = plugin_member(self.declaration, *self.declaration.engine.split(":"))
            given = self.footprint.parameters
            if self._predictor:  # it lists all its parameters, also those that only `fit` needs
                given = {name: given[name] for name in given.keys() & inspect.signature(kind).parameters}
            return kind(**checked_arguments(self.declaration.name, kind, given))

    def _score(self, texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> "Floats":
        with guarded(self.declaration):
            arrays = self._engine.rate(list(texts), list(spans), self.language.code)
            rows = np.concatenate(arrays, dtype=np.float64)
        low, high = self.declaration.scale
        is_complete = [np.shape(array) for array in arrays] == [(len(one), 2) for one in spans]
        if not is_complete or not (abs(rows[:, 0] - rows[:, 0].clip(low, high)) <= ROUNDING_SLACK).all():
            raise InputError(
                f"The engine of {self.declaration.name} must give a row for each span, holding a score from "
                f"{self.declaration.scale} and a probability. Correct the plug-in."
            )
        return rows


class PredictorScorer(Scorer):
    """Turns each word into an item, as in a task's files."""

    def __init__(self, system: "System", language: str, task: "TaskLike") -> None:
        self._system, self._task = system, task
        self._items_seen = 0
        super().__init__(system.footprint([language]))

    @cached_property
    def _training(self) -> list["Items"]:
        from concretext.runner.inputs import training_items
        from concretext.tasks.loading import load_task

        return training_items(self._system, load_task(self._task), None, [self.language.code])

    def _weights_hash(self) -> str | None:
        from concretext.runner.inputs import describe_training

        training = [describe_training(self._training)] if self._system.needs_fitting else []
        return _system_hash(self._system, self.language.code, *training)

    def rate(self, sentences: Iterable[tuple[Key, Sentence]]) -> Iterator[tuple[Key, Scores]]:
        with self._system.reporting_usage():
            yield from super().rate(sentences)

    def _score(self, texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> "Floats":
        import pandas as pd

        from concretext.runner.inputs import fit

        system, language = self._system, self.language.code
        if system.needs_fitting:
            fit(system, self._training)
        rows = [
            (dictionary_form(text[start:end], language), token_at(text, start), text, text[start:end], start)
            for text, places in zip(texts, spans, strict=True)
            for start, end in places
        ]
        items = pd.DataFrame(rows, columns=["target", "token_index", "text", "form", "start"])
        items = items.assign(pos="", language=language)
        scores = system.predict(items, system.declaration.scale)
        self._items_seen += len(items)
        for name, share in system.coverage(items).items():
            so_far = self.about.coverage.get(name, share)
            self.about.coverage[name] = so_far + (share - so_far) * len(items) / self._items_seen
        return np.column_stack([scores, np.full(len(scores), np.nan)])


def open_scorer(
    system: SystemLike, lang: str, parameters: Parameters, task: "TaskLike", seed: int, plugins: PluginFolders
) -> Scorer:
    """The scorer for a system. The arguments are those of `rate`."""
    language, registry = lang.strip().lower(), Registry(plugins)
    if not any(language in declared.languages for declared in registry.systems.values()):
        language = next(iter(codes_of(language)), language)
    if system is None:
        system = _default_system(registry, language)
    # A path, or a name that is also a folder's, is left to `open_system`.
    if isinstance(system, str) and Path(system).name == system and not Path(system).exists():
        declared = registry.system(system)
        if declared.engine and not declared.must_fit:
            return EngineScorer(
                Footprint(declared, {**declared.parameters, **(parameters or {})}, [language])
            )
    from concretext.registry.loading import open_system

    opened = open_system(system, plugins, parameters, seed)
    # Only the predictor's own engine can know what the predictor has learned.
    has_engine = hasattr(opened.predictor, "rating_engine") or (
        opened.declaration.engine and not opened.is_fitted
    )
    if has_engine and not opened.needs_fitting:
        return EngineScorer(opened.footprint([language]), opened)
    return PredictorScorer(opened, language, task)


def _system_hash(system: "System", language: str, *training: object) -> str | None:
    if not system.is_users_object:
        return system.digest([language], *training)
    import joblib

    try:
        return digest(joblib.hash(system.predictor), *training)
    except (PicklingError, TypeError, AttributeError):
        return None


def _default_system(registry: Registry, language: str) -> str:
    """Of the systems that offer to be the default, the last: so a user's plug-in replaces a bundled one."""
    able = [declared for declared in registry.systems.values() if declared.rates(language)]
    ready = [one.name for one in able if not one.must_fit and not missing_extras(one.extras)]
    others = f"choose with --system: {', '.join(ready) or 'see `concretext systems`'}."
    defaults = [declared for declared in able if declared.default_for_rate]
    if not defaults:
        known = {code for one in registry.systems.values() if one.default_for_rate for code in one.languages}
        remedy = f"Give --lang one of {', '.join(sorted(known))}, or {others}" if known else f"So {others}"
        raise UsageError(
            "\n".join([f"There is no default system for {language!r}. {remedy}", *registry.problems])
        )
    try:
        require_extras(f"The default system, {defaults[-1].name},", defaults[-1].extras)
    except MissingError as error:
        raise MissingError(f"{error}\nOr {others}") from None
    return defaults[-1].name


def _batches(sentences: Iterable[tuple[Key, Sentence]]) -> Iterator[list[tuple[Key, Sentence]]]:
    batch, size = [], 0
    for key, sentence in sentences:
        batch.append((key, sentence))
        size += 1 + len(sentence.words) + len(sentence.marks)
        if size >= BATCH_WORDS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
