"""A predictor as the harness uses it: its scores are checked, and mapped to the task's scale."""

import hashlib
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from concretext.errors import InputError, UsageError
from concretext.predictor import Predictor
from concretext.progress import log, working
from concretext.registry.discovery import Declaration
from concretext.registry.footprint import Footprint
from concretext.registry.importing import folder_hash, guarded, plugin_member
from concretext.registry.parameters import checked_arguments
from concretext.registry.secrets import is_secret
from concretext.statistics.metrics import Floats
from concretext.tables.cells import text_key
from concretext.tasks.task import ITEM_ROLES, Scale, rescale
from concretext.toolkit.hub import model_revisions
from concretext.toolkit.words import target_spans

ITEM_COLUMNS = [*ITEM_ROLES, "language"]
ROUNDING_SLACK = 1e-5  # rounding to float32 can put a score this far outside the scale


@dataclass
class System:
    """A predictor with its declaration, and with what is known of its training."""

    declaration: Declaration
    predictor: Predictor
    """It may also be a plain scikit-learn regressor, if the user gave one."""
    plugin_sha256: str | None = None
    """The hash of the plug-in's folder when its code was imported, if that is known."""
    trained_on: set[str] = field(default_factory=set)
    """The key of every item that it was fitted on."""
    training: list[dict[str, Any]] = field(default_factory=list)
    """Where those items came from, for the record."""
    saved_in: Path | None = None
    """The folder that it was loaded from."""
    is_users_object: bool = False
    """Whether the caller made the predictor. Such an object is copied before it is fitted."""
    usage: Counter[str] = field(default_factory=Counter)
    """What `predict` has spent, here and in the copies that `unfitted` made."""

    @classmethod
    def create(cls, declaration: Declaration, parameters: Mapping[str, Any], seed: int) -> Self:
        kind = predictor_class(declaration)
        if seed < 0:
            raise UsageError("Use a seed of 0 or more.")
        try:
            arguments = checked_arguments(declaration.name, kind, {**declaration.parameters, **parameters})
        except UsageError as error:
            if any(map(is_secret, parameters)):  # the summary of `llm` says where its key goes
                raise UsageError(f"{error}\n{declaration.name}: {declaration.summary}") from None
            raise
        with guarded(declaration):
            predictor = kind(**arguments)
            if "seed" in predictor.get_params() and "seed" not in parameters:
                predictor.set_params(seed=seed)
        return cls(declaration, predictor, folder_hash(declaration.folder))

    @property
    def name(self) -> str:
        return self.declaration.name

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.predictor.get_params(deep=False))

    @property
    def has_plugin(self) -> bool:
        return bool(self.declaration.class_name)

    @property
    def learns(self) -> bool:
        return getattr(type(self.predictor), "fit", Predictor.fit) is not Predictor.fit

    @property
    def is_fitted(self) -> bool:
        return bool(self.trained_on or self.training)

    @property
    def needs_fitting(self) -> bool:
        return self.declaration.must_fit and not self.is_fitted

    def footprint(self, languages: Collection[str]) -> Footprint:
        return Footprint(self.declaration, self.parameters, languages, self.saved_in)

    def digest(self, languages: Collection[str], *more: object) -> str | None:
        """A hash that changes whenever its scores may, or `more` does. None if that cannot be known."""
        if self.is_users_object or self.declaration.remote:
            return None
        return self.footprint(languages).digest(self.hub_revisions(), *more)

    def hub_revisions(self) -> dict[str, str]:
        with guarded(self.declaration):
            return {} if self.declaration.remote else model_revisions(self.predictor)

    def unfitted(self) -> Self:
        with guarded(self.declaration):
            predictor = clone(self.predictor)
        return replace(self, predictor=predictor, trained_on=set(), training=[], saved_in=None)

    def adopt_scale(self, task_scale: Scale | None) -> None:
        """Settle the scale of a system that takes the task's. Its parameter `scale`, if set, has priority."""
        if not self.declaration.takes_task_scale:
            return
        scale = task_scale or self.declaration.scale
        if self.has_plugin and "scale" in self.parameters:
            if self.parameters["scale"] is not None:
                scale = _checked_scale(self.name, self.parameters["scale"])
            elif task_scale:
                self.predictor.set_params(scale=list(task_scale))
        self.declaration = replace(self.declaration, scale=scale)

    def fit(self, items: pd.DataFrame, ratings: Floats, scale: Scale) -> None:
        own_ratings = rescale(ratings, self.declaration.scale_within(scale), self.declaration.scale)
        with guarded(self.declaration), working(f"Fitting {self.name} on {len(items):,} items"):
            if self.is_users_object:
                self.predictor, self.training = clone(self.predictor), []
            self.predictor.fit(_item_columns(items), own_ratings)
        self.trained_on.update(item_keys(items["target"], items["text"]))

    def predict(self, items: pd.DataFrame, scale: Scale) -> Floats:
        """Scores on `scale`, or an error that names the first item without a valid one."""
        size = self.declaration.batch_size
        batches = [self._own_scores(items.iloc[start : start + size]) for start in range(0, len(items), size)]
        scores = np.concatenate([np.empty(0), *batches])
        return rescale(scores, self.declaration.scale, self.declaration.scale_within(scale)).clip(*scale)

    def coverage(self, items: pd.DataFrame) -> dict[str, float]:
        if not isinstance(self.predictor, Predictor):
            return {}
        with guarded(self.declaration), working(f"Measuring the coverage of {self.name}"):
            shares = self.predictor.coverage(_item_columns(items))
            return {name: float(share) for name, share in shares.items()}

    @contextmanager
    def reporting_usage(self) -> Iterator[None]:
        """Print what the system has spent when the block ends, also if it fails."""
        try:
            yield
        finally:
            if self.usage:
                counts = ", ".join(f"{count:,} {name}" for name, count in self.usage.items())
                log.info("%s used %s.", self.name, counts)

    def _own_scores(self, items: pd.DataFrame) -> Floats:
        with guarded(self.declaration), self._counting_usage():
            given: object = self.predictor.predict(_item_columns(items))
            # The index of a Series says which item each score is for.
            scores = np.asarray(given.sort_index() if isinstance(given, pd.Series) else given, np.float64)
        if scores.shape != (len(items),):
            raise InputError(
                f"{self.name} gave scores of shape {scores.shape} for {len(items):,} items. "
                "Make predict return one number for each item."
            )
        own = self.declaration.scale
        is_valid = (scores >= own.low - ROUNDING_SLACK) & (scores <= own.high + ROUNDING_SLACK)
        if not is_valid.all() and not isinstance(self.predictor, Predictor) and np.isfinite(scores).all():
            # scikit-learn's own regressors know no scale, and a linear one often passes its ends.
            log.warning("%s: clipped %d of %d scores to %s.", self.name, (~is_valid).sum(), len(scores), own)
            return scores.clip(*own)
        if not is_valid.all():
            row = int(is_valid.argmin())
            raise InputError(
                f"{self.name} gave {scores[row]:g} for {items['target'].iloc[row]!r} in "
                f"{items['text'].iloc[row][:60]!r}, which is not a number from {own}. {self._scale_remedy()}"
            )
        return scores

    def _scale_remedy(self) -> str:
        if not self.has_plugin:
            return "Make predict keep to the task's scale."
        if self.declaration.takes_task_scale and "scale" in self.parameters:
            return "If it uses another scale, name that, as in --set scale=[0,1]."
        return "Make predict keep to that, or declare its scale in system.toml."

    @contextmanager
    def _counting_usage(self) -> Iterator[None]:
        totals = self.predictor.usage if isinstance(self.predictor, Predictor) else dict[str, int]
        before = dict(totals())
        try:
            yield
        finally:
            self.usage.update({name: int(total - before.get(name, 0)) for name, total in totals().items()})


def predictor_class(declaration: Declaration) -> type[Predictor]:
    kind = plugin_member(declaration, "predictor", declaration.class_name)
    if not (isinstance(kind, type) and issubclass(kind, Predictor)):
        raise InputError(f"{declaration.name}: make {declaration.class_name} a concretext.Predictor.")
    return kind


def item_keys(targets: Iterable[str], texts: Iterable[str]) -> Iterator[str]:
    """Keys that identify items, ignoring case, spacing and ids. They are hashes, and reveal no text."""
    for target, text in zip(targets, texts, strict=True):
        key = f"{text_key(target)}\t{text_key(text)}".encode(errors="replace")
        yield hashlib.blake2b(key, digest_size=8).hexdigest()


def _checked_scale(owner: str, ends: object) -> Scale:
    match ends:
        case [int() | float() as low, int() | float() as high] if -math.inf < low < high < math.inf:
            return Scale(low, high)
    raise UsageError(f"The scale of {owner} needs a lower number, then a higher one, as in scale=[1,7].")


def _item_columns(items: pd.DataFrame) -> pd.DataFrame:
    """A copy with the item columns alone, so that no rating ever reaches a predictor."""
    spans = target_spans(items)
    forms = [text[start:end] for text, (start, end) in zip(items["text"].tolist(), spans, strict=True)]
    return items[ITEM_COLUMNS].reset_index(drop=True).assign(form=forms, start=[start for start, _ in spans])
