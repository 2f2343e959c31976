"""Whether the optional packages that a plug-in needs are installed."""

from collections.abc import Iterable
from importlib.util import find_spec

from concretext.errors import MissingError

MODULES_OF_EXTRA = {"neural": ("torch", "transformers"), "parser": ("nltk", "spacy"), "cluster": ("dask",)}


def missing_extras(extras: Iterable[str]) -> list[str]:
    return [extra for extra in extras if not all(map(_is_installed, MODULES_OF_EXTRA[extra]))]


def install_command(extras: Iterable[str]) -> str:
    return f'pip install ".[{",".join(extras)}]"'


def require_extras(name: str, extras: Iterable[str]) -> None:
    if missing := missing_extras(extras):
        raise MissingError(
            f"{name} needs the extra {' and '.join(missing)}. "
            f"In the concretext checkout, run: {install_command(missing)}"
        )


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ImportError:
        return False
