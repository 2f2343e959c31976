"""A task as the archive that Codabench turns into a competition."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import yaml

from concretext.errors import MissingError, UsageError, unknown_name
from concretext.evaluation.withholding import with_live_metrics
from concretext.organizer.codabench.columns import leaderboard_columns
from concretext.organizer.codabench.logo import logo_file
from concretext.organizer.codabench.program import IMAGE, program_files
from concretext.organizer.files import current_task
from concretext.organizer.release.contents import Kit, make_kit, published, task_files
from concretext.organizer.release.split import Splitter
from concretext.outputs import BUNDLE, check_output
from concretext.progress import log, working
from concretext.reports.report import Record
from concretext.storage import Files, PathLike, write_file, zipped
from concretext.tables.sources import read_text
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import listed
from concretext.tasks.items import FORMERLY
from concretext.tasks.languages import checked_language
from concretext.tasks.loading import TaskLike, parse_moment
from concretext.tasks.task import Phase

PLATFORMS = ("codabench",)
PAGES = {"Overview": "overview.md", "Submission": "submission.md"}
SETTINGS, TERMS = "competition.yaml", "terms.md"
PROGRAM = "scoring_program.zip"
REFERENCE, STARTING_KIT = "reference_data", "starting_kit"
SECOND = timedelta(seconds=1)


def export_task(
    task: TaskLike = DEFAULT_TASK,
    output: PathLike | None = None,
    *,
    to: str = "codabench",
    phase: str | None = None,
    lang: str | None = None,
    start: str | datetime | None = None,
    keep: str | Sequence[str] = (),
    logo: PathLike | None = None,
    terms: PathLike | None = None,
    wheels: PathLike | None = None,
) -> Path:
    """Write a competition bundle for a released task. It holds the test ratings, so keep it private.

    Args:
        task: The name of a bundled task, or a folder that holds task.toml.
        output: The archive to write. By default `TASK-codabench.zip`.
        to: The platform. There is only `codabench`.
        phase: The only phase to export. By default, all of them.
        lang: The only language to export. By default, all that have gold.
        start: When submissions open, with a time zone, unless task.toml says so. By default, now.
        keep: More columns for the starting kit. By default, those given to `release`.
        logo: A PNG or JPEG picture.
        terms: A Markdown file with the terms that participants accept.
        wheels: A folder with the scorer's libraries, for a machine that is offline.

    Returns:
        The bundle's path.

    Raises:
        ConcretextError: If the task is not released, its phases overlap, or the libraries cannot be fetched.
    """
    if to.lower() not in PLATFORMS:
        raise unknown_name("platform", to, PLATFORMS)
    task = current_task(task)
    language = checked_language(task, lang)
    destination = Path(output or f"{task.folder.resolve().name}-codabench.zip")
    if destination.suffix.lower() != ".zip":
        raise UsageError(f"A bundle is an archive: end {destination} in .zip.")
    check_output(destination, task, writes=BUNDLE)

    splitter = Splitter(task)
    record = splitter.record
    record.keep = listed(keep) or record.keep
    splitter.plan(None, {}, refresh=False)
    if splitter.pending:
        raise MissingError("The pool has not been split. Run `concretext task release` first.")
    phases: Sequence[Phase | None] = task.phases if phase is None else [task.phase(phase)]
    kits = [make_kit(task, one, {}, record, language) for one in phases or [None]]
    if not all(kit.gold for kit in kits):
        raise MissingError("There are no test items yet. Add them with `concretext task release --add test`.")
    if len({frozenset(kit.gold) for kit in kits}) > 1:
        raise UsageError("The phases have different languages. Export one with --phase, or one with --lang.")
    periods = _with_starts([task.period(kit.phase) for kit in kits], start)
    if task.rules.resubmit:  # max_runs then limits an upload, and a quota would forbid the next one
        periods = [replace(period, max_runs=None) for period in periods]

    with working("Packing the bundle"):
        image, picture = logo_file(Path(logo) if logo else None)
        files: dict[str, str | bytes] = {
            SETTINGS: yaml.safe_dump(_competition(kits, periods, image), sort_keys=False),
            image: picture,
            TERMS: (read_text(Path(terms)).strip() if terms else "") or kits[0].render(TERMS, kits),
            **{name: kits[0].render(name, kits) for name in PAGES.values()},
            PROGRAM: zipped(program_files(wheels)),
        }
        for index, kit in enumerate(kits):
            files[_archive(REFERENCE, index)] = zipped(_reference_files(kit, record.keep))
            if _has_starting_kit(kits, periods, index):
                files[_archive(STARTING_KIT, index)] = zipped(kit.files())
        write_file(destination, zipped(files))
    _warn(kits, periods)
    return destination


def _with_starts(phases: Sequence[Phase], start: str | datetime | None) -> list[Phase]:
    """Codabench needs each phase to have a start, which is after the end of the one before."""
    opening = parse_moment(start) if start else phases[0].start or datetime.now(UTC)
    if opening is None:
        raise UsageError("--start needs a time and a zone, as in 2030-09-25T00:00:00+02:00.")
    if phases[0].start not in (None, opening):
        raise UsageError(f"task.toml gives the start of the phase {phases[0].name}. Leave out --start.")
    timed = [replace(phases[0], start=opening)]
    for earlier, later in pairwise(phases):
        if not earlier.deadline or (later.start and later.start < earlier.deadline):
            raise UsageError(
                f"On Codabench, the phase {earlier.name} must end before {later.name} starts. Give it such a "
                "deadline in task.toml, or export one phase with --phase."
            )
        timed.append(replace(later, start=max(later.start or earlier.deadline, earlier.deadline + SECOND)))
    for phase in timed:
        if phase.start and phase.deadline and phase.deadline <= phase.start:
            remedy = ", or pass an earlier --start" if phase is timed[0] else ""
            raise UsageError(
                f"The deadline of {phase.name} is not after its start. Move it in task.toml{remedy}."
            )
    return timed


def _has_starting_kit(kits: Sequence[Kit], periods: Sequence[Phase], index: int) -> bool:
    """Codabench lets participants download every phase's kit at once, so a later one has to stay out."""
    start = periods[index].start
    return kits[index].parts.keys() == kits[0].parts.keys() or bool(start and start <= datetime.now(UTC))


def _archive(stem: str, index: int) -> str:
    return f"{stem}_{index + 1}.zip" if index else f"{stem}.zip"


def _reference_files(kit: Kit, keep: Sequence[str]) -> Files:
    """The kit's task folder with the withheld ratings. The scorer reports the metrics that it lists."""
    parts = dict(kit.parts)
    for language, items in kit.gold.items():
        # The gold keeps its own order, on which the signature and the resamples depend.
        parts[kit.split, language] = published(
            items, [*kit.task.breakdown, *keep, FORMERLY], True, range(len(items))
        )
    return task_files(with_live_metrics(kit.task), kit.phase, parts, {})


def _competition(kits: Sequence[Kit], periods: Sequence[Phase], image: str) -> Record:
    task = kits[0].task
    description = task.description or f"Score each item from {task.scale}."
    return {
        "version": 2,
        "title": task.title or task.name,
        "description": description,
        "image": image,
        "terms": TERMS,
        "docker_image": IMAGE,
        "enable_detailed_results": True,
        "pages": [{"title": title, "file": name} for title, name in PAGES.items()],
        "tasks": [
            {
                "index": index,
                "name": f"{task.name}: {kit.phase.name}" if kit.phase else task.name,
                "description": description,
                "scoring_program": PROGRAM,
                "reference_data": _archive(REFERENCE, index),
            }
            for index, kit in enumerate(kits)
        ],
        "phases": [
            _phase(index, period, _has_starting_kit(kits, periods, index))
            for index, period in enumerate(periods)
        ],
        "leaderboards": [
            {
                "title": "Results",
                "key": "results",
                "submission_rule": "Force_Best"
                if task.rules.counts == "best" and not task.rules.resubmit
                else "Force_Last",
                "columns": leaderboard_columns(with_live_metrics(task), list(kits[0].gold)),
            }
        ],
    }


def _phase(index: int, phase: Phase, has_kit: bool) -> Record:
    # The name comes back in Codabench's CSV of submissions, where `leaderboard` looks for it unchanged.
    entry: Record = {"index": index, "name": phase.name, "description": f"Runs on the {phase.split} items."}
    for key, moment in {"start": phase.start, "end": phase.deadline}.items():
        if moment:  # Codabench takes every time as UTC, whatever zone it names
            entry[key] = f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
    if phase.max_runs:
        entry |= {"max_submissions": phase.max_runs, "max_submissions_per_day": phase.max_runs}
    entry["tasks"] = [index]
    if has_kit:
        entry["starting_kit"] = _archive(STARTING_KIT, index)
    return entry


def _warn(kits: Sequence[Kit], periods: Sequence[Phase]) -> None:
    for index, period in enumerate(periods):
        if not period.max_runs:
            log.warning(
                "No max_runs limits the uploads in %s. Many submissions let a team work out the %s ratings.",
                period.name,
                period.split,
            )
        if not _has_starting_kit(kits, periods, index):
            log.warning(
                "The bundle has no kit for %s, since Codabench would show it from the first day. When that "
                "phase starts, upload what `concretext task release --phase %s -o kit.zip` writes as its "
                "starting kit.",
                period.name,
                shlex.quote(period.name),
            )
