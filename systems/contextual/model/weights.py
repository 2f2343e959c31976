"""A rater as one safetensors file: its design, and what it learned. Needs no torch."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from concretext.errors import InputError, MissingError

FORMAT = 3
REMEDY = "Give a folder written by `concretext reproduce contextual`, or install the package again."
HEADER_START = 8  # a safetensors file begins with the length of its JSON header

Tensors = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Design:
    encoder: str
    """As `toolkit.hub.model_folder` takes it."""
    layers: int
    """The encoder is cut off here, because its middle layers know most about word meaning."""
    rank: int
    rereads_from: int | None = None
    """Above this layer, adapters act on the target alone. With None, on every word in every layer."""
    languages: tuple[str, ...] = ()
    """Each has a learned vector, which tells the French "pain" from the English one."""
    lowers_capitals: bool = False
    """Whether a text that is all in capitals is read in lower case."""
    reads_plainly: bool = False
    """Whether it is shown no quotation marks, no final stop, and no word in capitals."""
    knows_alone: bool = False
    """Whether each language has a second vector, for a target that is its whole text."""

    @property
    def language_rows(self) -> int:
        return (1 + len(self.languages)) * (1 + self.knows_alone)

    def language_row(self, language: str, is_alone: bool) -> int:
        """The row of the language's vector. Row 0 is for text in an unknown language."""
        row = self.languages.index(language) + 1 if language in self.languages else 0
        return row + 1 + len(self.languages) if is_alone and self.knows_alone else row


@dataclass(frozen=True)
class Weights:
    """Adapters, language vectors, a pooling vector that weighs a target's pieces, and a head.

    Two instances are equal when their files are.
    """

    content: bytes = field(repr=False)
    design: Design = field(compare=False)
    tensors: Tensors = field(compare=False, repr=False)

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.is_file():
            raise MissingError(f"There are no weights at {path}. {REMEDY}")
        return cls.parse(path.read_bytes(), str(path))

    @classmethod
    def parse(cls, content: bytes, name: str) -> Self:
        try:
            tensors = load(content)
            header = content[HEADER_START : HEADER_START + int.from_bytes(content[:HEADER_START], "little")]
            settings = json.loads(json.loads(header)["__metadata__"]["rater"])
            found = settings.pop("format")
            if found not in range(1, FORMAT + 1):
                raise InputError(
                    f"{name} has format {found}, and this version reads up to {FORMAT}. {REMEDY}"
                )
            design = Design(**settings | {"languages": tuple(settings.get("languages", ()))})
            return cls(content, design, _upgraded(tensors, found))
        except (SafetensorError, KeyError, TypeError, json.JSONDecodeError):
            raise InputError(f"{name} is damaged, or holds other weights than a rater's. {REMEDY}") from None

    @classmethod
    def of(cls, design: Design, tensors: Tensors) -> Self:
        halved = {name: tensor.astype(np.float16) for name, tensor in tensors.items()}
        return cls(save(halved, {"rater": json.dumps({"format": FORMAT, **asdict(design)})}), design, halved)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def tensor(self, name: str) -> NDArray[np.float32]:
        return self.tensors[name].astype(np.float32)


def _upgraded(tensors: Tensors, found_format: int) -> Tensors:
    """Format 1 has no language vectors and no output for content words. Before 3, pieces weigh the same."""
    head = tensors["head"]
    if found_format == 1:
        tensors = tensors | {
            "head": np.stack([head, np.zeros_like(head)]),
            "bias": np.array([tensors["bias"], np.nan]),
            "languages": np.zeros((1, len(head))),
        }
    return {"pooling": np.zeros(head.shape[-1])} | tensors
