"""Score every team's runs and rank the teams: `leaderboard`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from concretext.board.leaderboard import Leaderboard, public_board, team_rows
from concretext.board.ranking import rank_teams, suspicious_runs
from concretext.board.rules import EligibleRuns, Referee, check_team_names, check_unscored_ids, is_removed
from concretext.board.submissions import check_submissions, submissions_folder, team_files
from concretext.board.tables import leaderboard_document, leaderboard_records, leaderboard_sections
from concretext.board.times import Times
from concretext.errors import UsageError
from concretext.evaluation.checks import RunChecker
from concretext.evaluation.published import published_results
from concretext.evaluation.results import measure, signature, slice_results, unscored_counts
from concretext.evaluation.validate import GoldFiles, open_gold
from concretext.progress import log
from concretext.reports import Report, Section
from concretext.reports.report import Record
from concretext.statistics.bootstrap import Resampling
from concretext.storage import PathLike, bundled
from concretext.tables.reading import TableLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import Gold
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import Task

if TYPE_CHECKING:
    import pandas as pd


EXAMPLES_NOTICE = (
    "This is not the task's official ranking. These runs were made later, by concretext's own systems and by "
    "its reconstructions of the teams' systems."
)


@dataclass(repr=False)
class LeaderboardReport(Report):
    """A leaderboard. Every format shows only what may be published, unless `exact` was asked for.

    Attributes:
        exact: All the figures, at full precision. `to_frame()` gives these.
        shown: The figures in `render()`, `to_dict()` and `to_html()`.
    """

    exact: Leaderboard
    shown: Leaderboard

    def sections(self) -> list[Section]:
        return list(leaderboard_sections(self.shown))

    def to_dict(self) -> Record:
        return leaderboard_document(self.shown)

    def records(self) -> list[Record]:
        return leaderboard_records(self.shown)

    def to_frame(self) -> "pd.DataFrame":
        """Every figure at full precision, with none withheld. It is for the organizer: do not publish it."""
        import pandas as pd

        return pd.DataFrame(leaderboard_records(self.exact))

    def to_html(self) -> str:
        from concretext.board.page import leaderboard_page

        return leaderboard_page(self.shown, self)


def leaderboard(
    folder: PathLike | None = None,
    *,
    task: TaskLike = DEFAULT_TASK,
    split: str | None = None,
    phase: str | None = None,
    gold: GoldFiles = None,
    lang: str | None = None,
    resamples: int = Resampling.resamples,
    resample: str = Resampling.unit,
    seed: int = Resampling.seed,
    clip: bool = False,
    published: bool = False,
    times: TableLike | None = None,
    unofficial: bool = False,
    exact: bool = False,
) -> LeaderboardReport:
    """Score every team's runs and rank the teams.

    Args:
        folder: Holds a folder or a zip archive for each team, or is Codabench's download of submissions.
            By default, the example runs of a bundled task.
        task: The name of a bundled task, or a folder that holds task.toml.
        split: The split that the runs are for. By default the phase's, or else `test`.
        phase: The phase whose split, dates and run limit apply. By default, the one that uses `split`.
        gold: Files or DataFrames that replace the split's own.
        lang: The language of files that do not state theirs.
        resamples: How many bootstrap resamples to draw; 0 gives no intervals.
        resample: What is drawn: `target` lemmas with all their items, or each `item` alone.
        seed: Seeds the resamples.
        clip: Clamp scores that are just outside the scale, instead of refusing the run.
        published: Also show the task's published results.
        times: When each file came in: a table with the columns FILE and TIME, or Codabench's CSV.
        unofficial: Also show the scores of late and excess runs, unranked.
        exact: Show every figure at full precision, in a report that is marked private.

    Returns:
        The ranking, every run's figures, and each file that is not ranked with its reason.

    Raises:
        ConcretextError: If the folder, the gold or the task has a fault. A team's file never raises.
    """
    resampling, loaded = Resampling(resamples, resample, seed), load_task(task)
    period = loaded.phase(phase, split or loaded.default_split)
    if period and split and split.lower() != period.split:
        raise UsageError(f"The phase {period.name} uses the {period.split} split. Leave out --split.")
    split = period.split if period else split or loaded.default_split
    source = _example_runs(loaded) if folder is None else Path(folder)
    if loaded.published and source.resolve().parent == bundled("submissions").resolve():
        loaded = replace(loaded, notice=f"{EXAMPLES_NOTICE} {loaded.notice}".strip())
    referee = Referee(
        loaded, period, None if times is None else Times(times, source.resolve().name), unofficial
    )
    as_published = published_results(loaded, split) if published else []

    with submissions_folder(source) as root:
        files = [(team, path) for team, path in team_files(root, loaded) if not _is_same_file(path, times)]
        check_team_names(loaded, {team for team, _ in files})
        files = [(team, path) for team, path in files if not is_removed(loaded, team)]
        reference = open_gold(loaded, split, gold, lang, [path.name for _, path in files])
        _check_gold(reference)
        submissions = check_submissions(root, files, RunChecker(reference, clip=clip))
    eligible = referee.decide(submissions)
    for one in submissions:
        for warning in () if one.exclusion else one.checked.warnings:
            log.warning("%s", replace(warning, file=one.checked.file))

    stamp, unscored = (
        signature(reference, eligible.runs, resampling, clip),
        unscored_counts(reference, eligible.runs),
    )
    board = Leaderboard(loaded, period, resampling, stamp, unscored, as_published, list(eligible.excluded))
    _fill(board, reference, eligible)
    return LeaderboardReport(board, board if exact else public_board(board, reference))


def _fill(board: Leaderboard, gold: Gold, eligible: EligibleRuns) -> None:
    task, metric = board.task, board.task.primary_metric
    for part in measure(gold, eligible.runs, board.resampling):
        results = [
            replace(
                result,
                is_unofficial=any((code, run.files[code]) in eligible.unofficial for code in part.languages),
            )
            for run, result in zip(part.runs, slice_results(task, part, board.resampling), strict=True)
        ]
        # A subset keeps the order of all the items, since its own order may be one of the things withheld.
        if not part.subset.column:
            order = sorted(range(len(results)), key=lambda row: metric.sort_key(results[row].value(metric)))
        board.results += [results[row] for row in order]
        if part.is_whole_language:
            standings = rank_teams(task, part, eligible)
            board.ranking += standings.ranking
            board.unranked += standings.unranked
            board.p_values[part.language] = standings.p_values
            board.flags += suspicious_runs(task, part)
    board.teams = team_rows(task, board.ranking)


def _check_gold(gold: Gold) -> None:
    """Read the gold before any run, so that a fault in it is not blamed on a team."""
    for items in gold.available():
        items.check_ids()
    check_unscored_ids(gold)


def _example_runs(task: Task) -> Path:
    folder = bundled("submissions") / task.folder.name
    if task.folder.parent != bundled("gold") or not folder.is_dir():
        raise UsageError(f"The task {task.name} has no example runs. Name a folder of teams' runs.")
    log.info("No folder was given, so these are the example runs in %s", folder)
    return folder


def _is_same_file(path: Path, other: object) -> bool:
    return isinstance(other, str | Path) and os.path.realpath(path) == os.path.realpath(other)
