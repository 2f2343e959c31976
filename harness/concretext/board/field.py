"""The field of a task: every team's files, checked against the gold and judged by the rules."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from concretext.board.rules import EligibleRuns, Referee, check_unscored_ids
from concretext.board.submissions import check_submissions, submissions_folder, team_files
from concretext.board.times import Times
from concretext.errors import UsageError
from concretext.evaluation.checks import RunChecker
from concretext.evaluation.validate import GoldFiles, open_gold
from concretext.progress import log
from concretext.storage import PathLike, bundled
from concretext.tables.reading import TableLike
from concretext.tasks.gold import Gold
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import Phase, Task

EXAMPLES_NOTICE = (
    "This is not the task's official ranking. These runs were made later, by concretext's own systems and by "
    "its reconstructions of the teams' systems."
)


@dataclass(frozen=True)
class Field:
    task: Task
    phase: Phase | None
    split: str
    gold: Gold
    eligible: EligibleRuns


def read_field(
    folder: PathLike | None,
    task: TaskLike,
    split: str | None,
    phase: str | None,
    gold: GoldFiles,
    lang: str | None,
    clip: bool,
    times: TableLike | None,
    unofficial: bool,
) -> Field:
    """The arguments are those of `leaderboard`."""
    loaded = load_task(task)
    period = loaded.phase(phase, split or loaded.default_split)
    if period and split and split.lower() != period.split:
        raise UsageError(f"The phase {period.name} uses the {period.split} split. Leave out --split.")
    split = period.split if period else split or loaded.default_split
    source = _example_runs(loaded) if folder is None else Path(folder)
    arrivals = None if times is None else Times(times, source.resolve().name)
    referee = Referee(loaded, period, arrivals, unofficial)

    with submissions_folder(source) as root:
        files = [(team, path) for team, path in team_files(root, loaded) if not _is_same_file(path, times)]
        if arrivals:
            arrivals.refuse_missing_uploads((entry.name for entry in root.iterdir()), period)
        reference = open_gold(loaded, split, gold, lang, [path.name for _, path in files])
        for items in reference.available():  # before any run, so that a fault in it is not blamed on a team
            items.check_ids()
        check_unscored_ids(reference)
        submissions = check_submissions(root, files, RunChecker(reference, clip=clip), arrivals)
    eligible = referee.decide(submissions)
    for one in submissions:
        for warning in () if one.exclusion else one.checked.warnings:
            log.warning("%s", replace(warning, file=one.checked.file))
    examples = {path.name for path in bundled("submissions").joinpath(loaded.name).glob("*")}
    if loaded.published and any(one.team in examples for one in submissions):
        loaded = replace(loaded, notice=f"{EXAMPLES_NOTICE} {loaded.notice}".strip())
    return Field(loaded, period, split, reference, eligible)


def _example_runs(task: Task) -> Path:
    folder = bundled("submissions") / task.folder.name
    if task.folder.parent != bundled("gold") or not folder.is_dir():
        raise UsageError(f"The task {task.name} has no example runs. Name a folder of teams' runs.")
    log.info("No folder was given, so these are the example runs in %s", folder)
    return folder


def _is_same_file(path: Path, other: object) -> bool:
    return isinstance(other, str | Path) and os.path.realpath(path) == os.path.realpath(other)
