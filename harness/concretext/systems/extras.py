"""Whether the optional packages that a plug-in needs are installed."""

import re
from collections.abc import Iterable
from importlib.metadata import distributions
from importlib.util import find_spec

from concretext.errors import MissingError


def missing_extras(extras: Iterable[str]) -> list[str]:
    return [extra for extra in extras if not all(map(_is_installed, _packages(extra)))]


def install_command(extras: Iterable[str]) -> str:
    return f'pip install ".[{",".join(extras)}]"'


def require_extras(name: str, extras: Iterable[str]) -> None:
    if missing := missing_extras(extras):
        raise MissingError(
            f"{name} needs the extra {' and '.join(missing)}. "
            f"In the concretext checkout, run: {install_command(missing)}"
        )


def _packages(extra: str) -> list[str]:
    """The packages of an extra, by this project's own metadata."""
    return [
        found[1]
        for distribution in distributions(name="concretext")
        for requirement in distribution.requires or []
        if (found := re.match(rf"([\w-]+).*extra == .{re.escape(extra)}.$", requirement))
    ]


def _is_installed(package: str) -> bool:
    try:
        return find_spec(package.replace("-", "_")) is not None
    except ImportError:
        return False
