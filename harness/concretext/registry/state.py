"""A predictor's attributes as JSON and numpy arrays. Unlike a pickle, these cannot hold code."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from concretext.errors import InputError
from concretext.registry.discovery import Declaration

COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}


def learned(predictor: object) -> dict[str, Any]:
    """The attributes that `fit` set, and any that the predictor's `__getstate__` adds to be saved."""
    state: Any = predictor.__getstate__()
    return {name: value for name, value in state.items() if is_learned(name)}


def is_learned(attribute: str) -> bool:
    return attribute.endswith("_") and not attribute.startswith("_")


@dataclass
class Codec:
    """Turns a plug-in's values into JSON and back. A type that JSON lacks becomes `{tag: content}`."""

    plugin: Declaration
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    """What is too large for JSON, under the keys that the JSON holds."""

    def encode_attributes(self, attributes: Mapping[str, Any]) -> dict[str, Any]:
        encoded = {}
        for name, value in attributes.items():
            try:
                encoded[name] = self.encode(value)
            except TypeError as error:
                raise InputError(
                    f"{self.plugin.name} cannot be saved: {name} holds {error}. Keep only JSON values, numpy "
                    "arrays, scikit-learn's estimators and torch modules there."
                ) from None
        return encoded

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, PurePath):
            return str(value)
        if isinstance(value, list):
            return list(map(self.encode, value))
        if isinstance(value, Mapping):
            return {"dict": [[self.encode(key), self.encode(inner)] for key, inner in value.items()]}
        if type(value) in COLLECTIONS.values():
            return {type(value).__name__: list(map(self.encode, value))}
        if isinstance(value, np.ndarray):
            return (
                {"objects": self.encode(value.tolist())}
                if value.dtype.hasobject
                else {"array": self._keep(value)}
            )
        if isinstance(value, BaseEstimator):
            from concretext.registry.estimators import packed

            return {"skops": self._keep(np.frombuffer(packed(value), np.uint8))}
        if "torch" in sys.modules and (encoded := self._encode_torch(value)):
            return encoded
        raise TypeError(f"a value of type {type(value).__name__}")

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self.decode, value))
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        if tag == "array":
            return self.arrays[content]
        if tag == "objects":
            return np.array(self.decode(content), dtype=object)
        if tag == "skops":
            from concretext.registry.estimators import unpacked

            return unpacked(self.arrays[content].tobytes())
        if tag in ("tensor", "module", "activation"):
            return self._decode_torch(tag, self.decode(content))
        return {"float": float, "dict": dict, **COLLECTIONS}[tag](self.decode(content))

    def _encode_torch(self, value: Any) -> dict[str, Any] | None:
        from concretext.registry import networks
        from concretext.toolkit.pretrained import torch

        if isinstance(value, torch.Tensor):
            key = self._keep(np.frombuffer(networks.packed(value), np.uint8))
            return {
                "tensor": [key, value.device.type, isinstance(value, torch.nn.Parameter), value.requires_grad]
            }
        if isinstance(value, torch.nn.Module):
            return {"module": self.encode(networks.described(value, self.plugin))}
        name = getattr(value, "__name__", "")
        return {"activation": name} if name and networks.activation(name) is value else None

    def _decode_torch(self, tag: str, content: Any) -> Any:
        from concretext.registry import networks

        if tag == "tensor":
            return networks.unpacked(self.arrays[content[0]].tobytes(), *content[1:])
        return networks.rebuilt(content, self.plugin) if tag == "module" else networks.activation(content)

    def _keep(self, array: NDArray[Any]) -> str:
        key = f"array_{len(self.arrays)}"
        self.arrays[key] = array
        return key
