"""Reading and checking the runs that a user names: `validate` and `pack`."""

import math
import os
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from concretext.errors import InputError, UsageError
from concretext.evaluation.checks import RunChecker
from concretext.evaluation.manifest import MANIFEST, Manifest
from concretext.evaluation.runfile import CheckedFile, Fault, InvalidRunError, Run, gather_runs, run_text
from concretext.outputs import RUN, check_output
from concretext.progress import log, working
from concretext.reports import Cell, Report, Section
from concretext.reports.report import Record
from concretext.storage import PathLike, write_file, zipped
from concretext.tables.reading import TableLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import Gold, listed
from concretext.tasks.languages import named_language
from concretext.tasks.loading import TaskLike, load_task

GoldFiles = TableLike | Sequence[TableLike] | None
RunSources = TableLike | Sequence[TableLike] | Mapping[str, TableLike]


def open_gold(
    task: TaskLike, split: str | None, files: GoldFiles, lang: str | None, runs: Sequence[object]
) -> Gold:
    """The gold for these runs. A gold file that states no language takes the one in the runs' names."""
    loaded = load_task(task)
    named = {named_language(loaded, str(run)) for run in runs if isinstance(run, str | os.PathLike)} - {None}
    with working("Reading the gold"):
        return Gold(loaded, split, files, lang, fallback=named.pop() if len(named) == 1 else None)


def named_sources(runs: RunSources) -> list[tuple[str, TableLike]]:
    """Each source with the name that it takes if it is a DataFrame."""
    if isinstance(runs, Mapping):
        return list(runs.items())
    sources: list[TableLike] = listed(runs)
    if not sources:
        raise UsageError("No run was given. Name at least one file.")
    return [(f"run{n}" if len(sources) > 1 else "run", source) for n, source in enumerate(sources, 1)]


def check_runs(
    runs: RunSources, task: TaskLike, split: str | None, files: GoldFiles, lang: str | None, clip: bool
) -> tuple[Gold, list[CheckedFile]]:
    sources = named_sources(runs)
    gold = open_gold(task, split, files, lang, [source for _, source in sources])
    return gold, check_sources(sources, gold, clip)


def check_sources(sources: Sequence[tuple[str, TableLike]], gold: Gold, clip: bool) -> list[CheckedFile]:
    checker = RunChecker(gold, gold.language, clip)
    with working("Checking runs"):
        checked = [part for name, source in sources for part in checker.check(source, name)]
    # One file may cover many languages, of which the user has the gold for only some.
    judged = {part.file for part in checked if not part.missing_gold}
    for part in checked:
        if part.missing_gold and part.file not in judged:
            raise part.missing_gold
        if part.missing_gold:
            part.warnings.append(
                Fault(part.file, f"its {part.language!r} rows are left out.", str(part.missing_gold))
            )
    return checked


def valid_runs(gold: Gold, checked: Sequence[CheckedFile]) -> list[Run]:
    """The runs, or an error with the faults of all of them."""
    if faults := [fault for part in checked for fault in part.faults]:
        raise InvalidRunError(faults)
    for part in checked:
        for warning in part.warnings:
            log.warning("%s", warning)
    return gather_runs(gold.task, checked)


@dataclass(repr=False)
class ValidationReport(Report):
    """The verdict on some run files. It is true if they are all valid.

    Attributes:
        files: Each language of each file, with its faults.
    """

    files: list[CheckedFile]

    @property
    def faults(self) -> list[Fault]:
        """Everything that makes a file invalid, each with its file, line, cause and remedy."""
        return [fault for part in self.files for fault in part.faults]

    @property
    def warnings(self) -> list[Fault]:
        """What looks wrong but is allowed, such as a constant run."""
        return [warning for part in self.files for warning in part.warnings]

    @property
    def valid(self) -> bool:
        """Whether there are no faults."""
        return not self.faults

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Record:
        return {
            "valid": self.valid,
            "results": [
                {
                    "file": part.file,
                    "language": part.language,
                    "valid": not part.faults,
                    "n": None if part.scores is None else int(np.isfinite(part.scores).sum()),
                }
                for part in self.files
                if part.scores is not None or part.faults
            ],
            "faults": list(map(asdict, self.faults)),
            "warnings": list(map(asdict, self.warnings)),
        }

    def records(self) -> list[Record]:
        """A row for each fault, and one for each valid file."""
        document = self.to_dict()
        valid = [row for row in document["results"] if row["valid"]]
        return valid + [{"valid": False, **fault} for fault in document["faults"]]

    def sections(self) -> list[Section]:
        rows: list[list[Cell]] = [
            [row["file"], row["language"] or "?", row["n"], "valid" if row["valid"] else "invalid"]
            for row in self.to_dict()["results"]
        ]
        sections = [Section("", ["File", "Language", "Items", "Verdict"], rows)]
        if self.faults:
            sections.append(Section("", ["Faults"], [[str(fault)] for fault in self.faults]))
        return sections


def validate(
    runs: RunSources,
    *,
    task: TaskLike = DEFAULT_TASK,
    split: str | None = None,
    gold: GoldFiles = None,
    lang: str | None = None,
    clip: bool = False,
) -> ValidationReport:
    """Check runs against the items, which need no ratings.

    Args:
        runs: A path or a DataFrame, a list of them, or DataFrames by name.
        task: The name of a bundled task, or a folder that holds task.toml.
        split: The split that the runs are for. By default `test`, or that of a practice kit.
        gold: Files or DataFrames that replace the split's own.
        lang: The language of files that do not state theirs. A file that states another is refused.
        clip: Clamp scores that are just outside the scale, instead of refusing the run.

    Returns:
        A report with `valid` and `faults`. An invalid run is reported there, and raises nothing.

    Raises:
        ConcretextError: If a file or the items are missing, or the task has faults.
    """
    return ValidationReport(check_runs(runs, task, split, gold, lang, clip)[1])


def pack(
    runs: RunSources,
    output: PathLike,
    *,
    task: TaskLike = DEFAULT_TASK,
    split: str | None = None,
    gold: GoldFiles = None,
    lang: str | None = None,
    clip: bool = False,
    track: str = "",
    description: str = "",
) -> list[str]:
    """Validate runs and write them, as clean files of ids and scores, to a zip archive to hand in.

    Args:
        runs: A path or a DataFrame, a list of them, or DataFrames by name.
        output: The archive to write, named after the team.
        task: The name of a bundled task, or a folder that holds task.toml.
        split: The split that the runs are for. By default `test`, or that of a practice kit.
        gold: Files or DataFrames that replace the split's own.
        lang: The language of files that do not state theirs. A file that states another is refused.
        clip: Clamp scores that are just outside the scale, instead of refusing the run.
        track: The track that the runs are for, if the task has several.
        description: One line about the system, for the leaderboard.

    Returns:
        The names of the files in the archive.

    Raises:
        ConcretextError: If a run is invalid, the track is missing, or there are too many runs.
    """
    if Path(output).suffix.lower() != ".zip":
        raise UsageError(f"{output} does not end in .zip. Name the archive after your team, as in TEAM.zip.")
    reference, checked = check_runs(runs, task, split, gold, lang, clip)
    check_output(output, reference.task, [*dict(named_sources(runs)).values(), *listed(gold)], writes=RUN)
    for part in checked:
        if part.missing_gold:  # the archive would silently lack these rows
            raise part.missing_gold
    gathered = valid_runs(reference, checked)

    declared = reference.task
    if len(declared.tracks) > 1 and not track:
        raise UsageError(f"Say which track the runs are for: --track {' or '.join(declared.tracks)}.")
    manifest = Manifest(declared.track(track), description.strip())
    # Several phases may use the split, and the organizer applies the limit of the one that is open.
    phases = [one for one in declared.phases if one.split == (split or declared.default_split).lower()]
    allowed = max(one.max_runs or math.inf for one in phases or [declared.period(None)])
    for language, count in Counter(language for run in gathered for language in run.scores).items():
        if count > allowed:
            raise InputError(f"{count} runs are in {language!r}, and the task allows {allowed}. Pack fewer.")

    files: dict[str, str] = {}
    for run in gathered:
        stem = run.name.replace(os.sep, "-").replace("/", "-").lstrip(".-")
        for language, scores in run.scores.items():
            name = f"{stem}_{language.upper()}.tsv"
            if named_language(reference.task, name) != language:  # the stem names another language
                name = f"run{len(files) + 1}_{language.upper()}.tsv"
            files[name] = run_text(reference[language], scores)
    if manifest != Manifest():
        files[MANIFEST] = manifest.text()
    if zipfile.is_zipfile(output):
        with zipfile.ZipFile(output) as earlier:
            lost = sorted(set(earlier.namelist()) - set(files))
        if lost:
            log.warning(
                "%s is replaced, and no longer holds %s. Pack all your runs at once.", output, ", ".join(lost)
            )
    write_file(output, zipped(files))
    return list(files)
