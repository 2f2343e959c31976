"""Fitted scikit-learn estimators as bytes, through skops. They may hold only scikit-learn's own classes."""

import inspect
from importlib import import_module
from typing import Any

import skops.io

UNTRUSTED_PACKAGES = ("sklearn.datasets", "sklearn.externals", "sklearn.utils", "sklearn.conftest")
"""These hold no part of a model, and some of their classes touch files."""
BUNCH = "sklearn.utils._bunch.Bunch"


def packed(estimator: Any) -> bytes:
    """Raises TypeError for an estimator that could not be loaded again."""
    content: bytes = skops.io.dumps(estimator)
    _trusted_types(content)
    return content


def unpacked(content: bytes) -> Any:
    return skops.io.loads(content, trusted=_trusted_types(content))


def _trusted_types(content: bytes) -> list[str]:
    """What to trust besides skops' own list, which lacks parts of estimators such as trees and kernels."""
    names: list[str] = skops.io.get_untrusted_types(data=content)
    for name in names:
        if name != BUNCH and not _is_model_part(name):
            raise TypeError(f"an estimator with {name} inside it, which is not a class of scikit-learn")
    return names


def _is_model_part(name: str) -> bool:
    module, _, member = name.rpartition(".")
    if not module.startswith("sklearn.") or module.startswith(UNTRUSTED_PACKAGES) or ".tests" in module:
        return False
    found = getattr(import_module(module), member, None)
    return inspect.isclass(found) and found.__module__ == module
