"""Every file that the teams handed in, checked. A broken one affects only its own team."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from concretext.board.times import INCOMPLETE, Arrival, Times, codabench_name
from concretext.errors import InputError, MissingError
from concretext.evaluation.checks import NOT_A_RUN, RunChecker
from concretext.evaluation.manifest import MANIFEST, Manifest
from concretext.evaluation.runfile import CheckedFile, Fault
from concretext.progress import log, track
from concretext.storage import RECORD_SUFFIX
from concretext.tables.cells import name_key
from concretext.tables.sources import archive_files, is_clutter, open_archive, open_source
from concretext.tasks.languages import split_name
from concretext.tasks.task import Task

MAX_REASONS = 5
FAILED_DOWNLOADS = "failed.txt"
"""Codabench lists here the submissions that it left out of a download."""
ADVICE = re.compile(r" [A-Z](?:[^.]|\.(?=\w))*?(?: --\w|task\.toml)(?:[^.]|\.(?=\w))*\.")
"""A sentence about options or settings, which means nothing to a visitor."""


@dataclass
class Submission:
    """One language of one file. Its `file` is relative to the folder of submissions."""

    team: str
    checked: CheckedFile
    arrival: Arrival
    exclusion: str | None = None
    """Why it is not ranked."""
    track: str = ""


@contextmanager
def submissions_folder(path: Path) -> Iterator[Path]:
    """The folder itself, or a copy of the files in a zip of submissions, such as Codabench's download."""
    if path.is_dir():
        yield path
        return
    if path.suffix.lower() != ".zip" or not path.exists():
        raise MissingError(f"{path} is not a folder. Give one that holds TEAM/ folders or TEAM.zip files.")
    with tempfile.TemporaryDirectory() as scratch:
        with open_source(path) as source, open_archive(source) as archive:
            for relative, member in archive_files(archive):
                is_expected = relative.suffix.lower() == ".zip" or relative.name == FAILED_DOWNLOADS
                if not is_expected or (Path(scratch) / relative.name).exists():
                    raise InputError(
                        f"{path} must hold only zip files, with different names. "
                        "Unpack it, and give the folder."
                    )
                with archive.open(member) as packed, (Path(scratch) / relative.name).open("wb") as copy:
                    shutil.copyfileobj(packed, copy)
        yield Path(scratch)


def team_files(folder: Path, task: Task) -> list[tuple[str, Path]]:
    """Each entry, with the team that its name gives."""
    entries, found = list(filter(_is_submitted, sorted(folder.iterdir()))), []
    if folder / FAILED_DOWNLOADS in entries:
        raise InputError(f"{INCOMPLETE}: it holds {FAILED_DOWNLOADS}. Download the submissions again.")
    for entry in entries:
        paths = (sorted(_entries(entry)) if entry.is_dir() else []) or [entry]
        found += [(_team(entry, task), path) for path in paths]
    if not found:
        raise MissingError(f"{folder} is empty. Put each team's runs in {folder}/TEAM/ or {folder}/TEAM.zip.")
    return found


def check_submissions(
    folder: Path, files: list[tuple[str, Path]], checker: RunChecker, times: Times | None
) -> list[Submission]:
    """The times may give a file another team. Names that differ only in letter case are one team."""
    submissions, spellings = [], dict[str, str]()
    for named_team, path in track(files, "Checking runs"):
        relative = path.relative_to(folder)
        for part in _check(path, replace(checker, team_folder=folder / relative.parts[0])):
            name = relative.as_posix() + part.file.removeprefix(str(path))
            arrival = times.of(name, named_team) if times else Arrival()
            team = spellings.setdefault(name_key(arrival.team or named_team), arrival.team or named_team)
            submissions.append(Submission(team, replace(part, file=name), arrival, _exclusion(part)))
    for remedy in dict.fromkeys(str(error) for one in submissions if (error := one.checked.missing_gold)):
        log.warning("%s", remedy)
    return submissions


def _team(entry: Path, task: Task) -> str:
    if upload := codabench_name(entry.name):
        return upload.team
    if entry.is_dir():
        return entry.name
    return entry.stem if entry.suffix.lower() == ".zip" else split_name(task, entry.name)[0]


def _is_submitted(path: Path) -> bool:
    return not is_clutter(PurePosixPath(path.name)) and not path.name.endswith((RECORD_SUFFIX, MANIFEST))


def _entries(folder: Path) -> Iterator[Path]:
    """The files below a folder, and the folders there that are links or cannot be read."""
    unreadable: list[Path] = []
    for parent, folders, files in os.walk(
        folder, onerror=lambda error: unreadable.append(Path(error.filename))
    ):
        folders[:] = [name for name in folders if _is_submitted(Path(name))]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        yield from filter(_is_submitted, (Path(parent, name) for name in files + links))
    yield from unreadable


def _check(path: Path, checker: RunChecker) -> list[CheckedFile]:
    try:
        if path.is_dir() and path.is_symlink() and path != checker.team_folder:
            cause = "a link to a folder, which is not followed. Copy the runs here instead."
        elif path.is_dir():
            cause = "the folder holds no run that can be read."
        elif not path.is_file() or (NOT_A_RUN.search(path.name) and path.suffix.lower() != ".zip"):
            cause = "not a run, so it was passed over."
        elif path.suffix.lower() != ".zip" and path.with_name(MANIFEST).is_file():  # an unpacked archive
            with open_source(path.with_name(MANIFEST)) as source:
                return [replace(part, manifest=Manifest.read(source)) for part in checker.check(path)]
        else:
            return checker.check(path)
    except OSError as error:
        cause = f"it cannot be read ({error.strerror})."
    except Exception as error:  # whatever a file does to its reader, the other teams must still be ranked
        cause = f"it cannot be read ({type(error).__name__}). Save it again as TSV, CSV or xlsx."
    return [CheckedFile(str(path), faults=[Fault(str(path), cause)])]


def _exclusion(part: CheckedFile) -> str | None:
    if part.missing_gold:
        return f"there is no gold for {repr(part.language) if part.language else 'it'} here."
    if part.scores is not None:
        return None
    reasons = [ADVICE.sub("", fault.explanation) for fault in part.faults or part.warnings]
    more = [f"{len(reasons) - MAX_REASONS} more faults."]
    return " ".join(reasons[:MAX_REASONS] + more * (len(reasons) > MAX_REASONS))
