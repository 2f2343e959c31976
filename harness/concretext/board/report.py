"""Score every team's runs and rank the teams: `leaderboard`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from concretext.board.field import read_field
from concretext.board.leaderboard import Leaderboard, contest, public_board, team_rows
from concretext.board.ranking import rank_teams, suspicious_runs
from concretext.board.rules import EligibleRuns
from concretext.board.tables import leaderboard_document, leaderboard_records, leaderboard_sections
from concretext.evaluation.published import published_results
from concretext.evaluation.results import measure, signature, slice_results, unscored_counts
from concretext.evaluation.validate import GoldFiles
from concretext.reports import Report, Section
from concretext.reports.report import Record
from concretext.statistics.bootstrap import Resampling
from concretext.storage import PathLike
from concretext.tables.reading import TableLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import Gold
from concretext.tasks.loading import TaskLike

if TYPE_CHECKING:
    import pandas as pd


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
    resampling = Resampling(resamples, resample, seed)
    field = read_field(folder, task, split, phase, gold, lang, clip, times, unofficial)
    loaded, eligible, runs = field.task, field.eligible, field.eligible.all_runs
    board = Leaderboard(
        loaded,
        field.phase,
        resampling,
        signature(field.gold, runs, resampling, clip),
        unscored_counts(field.gold, runs),
        published_results(loaded, field.split) if published else [],
        list(eligible.excluded),
        entered=eligible.entered,
    )
    for track in eligible.runs:
        _fill(board, track, field.gold, eligible)
    board.teams = team_rows(loaded, board.ranking)
    return LeaderboardReport(board, board if exact else public_board(board, field.gold))


def _fill(board: Leaderboard, track: str, gold: Gold, eligible: EligibleRuns) -> None:
    task, metric = board.task, board.task.primary_metric
    for part in measure(gold, eligible.runs[track], board.resampling):
        results = [
            replace(
                result,
                track=track,
                is_unofficial=any((code, run.files[code]) in eligible.unofficial for code in part.languages),
            )
            for run, result in zip(part.runs, slice_results(task, part, board.resampling), strict=True)
        ]
        # A subset keeps the order of all the items, since its own order may be one of the things withheld.
        if not part.subset.column:
            order = sorted(range(len(results)), key=lambda row: metric.sort_key(results[row].value(metric)))
        board.results += [results[row] for row in order]
        if part.is_whole_language:
            standings = rank_teams(task, track, part, eligible)
            board.ranking += standings.ranking
            board.unranked += [row for row in standings.unranked if row not in board.unranked]
            board.p_values[contest(track, part.language)] = standings.p_values
            board.flags += suspicious_runs(task, part)
