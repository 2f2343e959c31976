"""Scores for spans of text. It imports no pandas or scikit-learn, and torch only for the large rater."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from numbers import Real
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from concretext.errors import UsageError
from concretext.storage import digest
from concretext.toolkit.words import Span

from .model.int8 import Int8Rater
from .model.rater import CONTENT, OUTPUTS, SCORE, Rater, logistic
from .model.spacing import is_alone
from .model.weights import Weights

Floats = NDArray[np.float64]

SCALE = (1.0, 7.0)
SMALL_SHARE_ALONE, SMALL_SHARE_IN_CONTEXT = 0.6, 0.2
"""The small rater knows words alone as well as the large one does, but reads a context less well."""
LARGE_FILE, SMALL_FILE = "large.safetensors", "small.safetensors"
SHIPPED = Path(__file__).with_name("weights")
NAMED_WEIGHTS = {"latest": SHIPPED, "first": SHIPPED / "first", "": SHIPPED / "first"}
"""Version 0.1.0 saved its systems with the empty name, so that name means its weights."""


class Engine:
    """A blend of a large and a small rater. A rater with no share is never loaded.

    Args:
        small_share: The small rater's share of the score, from 0 to 1. By default it depends on the target.
        weights: `latest`, `first`, or a folder written by `concretext reproduce contextual`.

    Raises:
        UsageError: The share is out of range.
    """

    def __init__(self, small_share: float | None = None, weights: str = "latest") -> None:
        if small_share is not None and not (isinstance(small_share, Real) and 0 <= small_share <= 1):
            raise UsageError(f"small_share is {small_share!r}. Set it to a number from 0 to 1.")
        self.small_share = small_share
        in_context = SMALL_SHARE_IN_CONTEXT if small_share is None else small_share
        shares = {LARGE_FILE: 1 - in_context, SMALL_FILE: in_context}
        self.shares = {name: share for name, share in shares.items() if share}
        self.folder = NAMED_WEIGHTS.get(weights) or Path(weights).expanduser()
        self.carried: dict[str, bytes] = {}
        """Contents by file name, which replace the folder's files. A saved system brings these."""
        self.correction: tuple[Floats, float] | None = None
        """The slopes and intercept of what to add to a score, from `adapting.fitted_correction`."""

    @cached_property
    def weights(self) -> dict[str, Weights]:
        return {
            name: Weights.parse(self.carried[name], name)
            if name in self.carried
            else Weights.read(self.folder / name)
            for name in self.shares
        }

    @property
    def digest(self) -> str:
        """Names the weights, their shares and any correction, for the signature of `rate`."""
        slopes, intercept = self.correction or (np.empty(0), 0)
        files = [weights.digest for weights in self.weights.values()]
        return digest(files, len(files) > 1 and self.small_share, slopes.tolist(), float(intercept))

    def rate(self, texts: Sequence[str], spans: Sequence[Sequence[Span]], language: str = "") -> list[Floats]:
        """Rate spans in their texts.

        Args:
            texts: Sentences, or words alone.
            spans: For each text, the start and end of each word or expression to rate.
            language: The texts' language. Give it if you can: the French "pain" is not the English one.

        Returns:
            For each text, an array of shape (its spans, 2). It holds each span's score from 1 to 7, and its
            probability of being a content word. The first weights give NaN for that probability.

        Raises:
            MissingError: A file of weights is absent, or an encoder cannot be downloaded.
            InputError: A file of weights is damaged.
        """
        repeated = [text for text, own in zip(texts, spans, strict=True) for _ in own]
        rows = self.read(repeated, [span for own in spans for span in own], language, bool(self.correction))
        if self.correction:
            slopes, intercept = self.correction
            rows[:, SCORE] += np.delete(rows, CONTENT, axis=1) @ slopes + intercept
        rows[:, SCORE] = rows[:, SCORE].clip(*SCALE)
        rows[:, CONTENT] = logistic(rows[:, CONTENT])
        return np.split(rows[:, :OUTPUTS], np.cumsum([len(own) for own in spans], dtype=int))[:-1]

    def read(
        self, texts: Sequence[str], spans: Sequence[Span], language: str, vectors: bool = False
    ) -> Floats:
        """A row for each target: the blended outputs and then, if asked for, each rater's vector."""
        parts = [load_rater(*file).read(texts, spans, language, vectors) for file in self.weights.items()]
        large, small = parts[0][:, :OUTPUTS], parts[-1][:, :OUTPUTS]
        blend = blended(large, small, self.small_share, texts, spans)
        return np.column_stack([blend, *(part[:, OUTPUTS:] for part in parts)])


def blended(
    large: Floats, small: Floats, small_share: float | None, texts: Sequence[str], spans: Sequence[Span]
) -> Floats:
    if small_share is not None:
        return large + small_share * (small - large)
    shares = np.where(list(map(is_alone, texts, spans)), SMALL_SHARE_ALONE, SMALL_SHARE_IN_CONTEXT)
    return large + shares[:, None] * (small - large)


@lru_cache(maxsize=2)
def load_rater(name: str, weights: Weights) -> Rater:
    """One copy for all the engines of a process."""
    if name == SMALL_FILE:
        return Int8Rater(weights)
    from .model.networks import load_network

    return load_network(weights)
