"""The errors that users see. Each message names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_QUOTED = 20


class ConcretextError(Exception):
    """The base of every error that concretext raises on purpose. `exit_code` is the command line's."""

    exit_code = 1


class InputError(ConcretextError, ValueError):
    """A file that is invalid or past a limit, or a failed check."""


class UsageError(ConcretextError, ValueError):
    """Options or arguments that are wrong, or that contradict each other."""

    exit_code = 2


class MissingError(ConcretextError):
    """A file, resource or package that is not there."""

    exit_code = 2


def unknown_name(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    known = sorted(choices)
    close = get_close_matches(name.lower(), known, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    return UsageError(f"There is no {kind} {name!r}.{guess} Choose from: {', '.join(known) or 'none'}.")


def quoted(cell: str) -> str:
    """A cell, quoted for a message. Messages may be published, so a sentence is cut to its first word."""
    words = cell.split()
    start = (words[0] if len(words) > 2 else cell)[:MAX_QUOTED]
    return repr(cell if start == cell else f"{start}...")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
