"""Downloads, checked by sha256."""

import hashlib
from pathlib import Path

from concretext.errors import InputError, MissingError
from concretext.progress import log, track
from concretext.resources.catalogue import RemoteFile, Resource, resource
from concretext.storage import exclusive, file_hash, home, staged

TIMEOUT_SECONDS = 30


def fetch(name: str, only: str | None = None) -> list[Path]:
    """The resource's files in path order, downloaded first if need be. `only` picks one by its name."""
    wanted = resource(name)
    if wanted.supplied and not wanted.is_present():
        raise MissingError(
            f"Missing: {wanted.summary}. {wanted.supplied.how} Then run: concretext data add {name} PATH"
        )
    needed = [file for file in wanted.files if only in (None, Path(file.path).name) and not _is_intact(file)]
    if needed:
        log.info(
            f"Downloading {name}: {wanted.summary} ({sum(file.size for file in needed) / 1e6:.1f} MB). "
            f"Publisher: {wanted.publisher}. Cite: {wanted.citation}. Terms: {wanted.terms}."
        )
        for file in track(needed, f"Downloading {name}"):
            _download(wanted, file)
    return [path for path in wanted.paths() if only in (None, path.name)]


def fingerprint(name: str) -> str:
    """One sha256 for all of a resource's files, for cache keys and run records."""
    hashes = [file.sha256 for file in resource(name).files] or [file_hash(path) for path in fetch(name)]
    return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()


def _is_intact(file: RemoteFile) -> bool:
    path = home() / file.path
    return path.is_file() and file_hash(path) == file.sha256


def _download(owner: Resource, file: RemoteFile) -> None:
    import pooch
    from requests import RequestException

    pooch.get_logger().setLevel("WARNING")
    destination = home() / file.path
    with exclusive(destination):
        if _is_intact(file):  # another process got there first
            return
        state = "does not match its checksum" if destination.exists() else "is missing"
        remedy = (
            f"Run `concretext data fetch {owner.name}` when online, or get {file.url} "
            f"and put it at {destination}"
        )
        try:
            with staged(destination) as draft:
                registry = pooch.create(
                    draft.parent, "", registry={draft.name: file.sha256}, urls={draft.name: file.url}
                )
                registry.fetch(draft.name, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS))
        except RequestException as error:
            raise MissingError(
                f"{destination.name} {state}, and its download failed ({type(error).__name__}). {remedy}"
            ) from None
        except ValueError:
            raise InputError(
                f"The download of {destination.name} does not match its checksum and was discarded. {remedy}"
            ) from None
