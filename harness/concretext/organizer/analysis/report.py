"""What the teams' runs have in common, for the overview paper: `analyze`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, compress

from concretext.board.field import Field, read_field
from concretext.board.ranking import rank_teams
from concretext.errors import InputError
from concretext.evaluation.published import published_results
from concretext.evaluation.results import measure, method_note, signature, unscored_counts
from concretext.evaluation.validate import GoldFiles
from concretext.organizer.analysis import tables
from concretext.organizer.analysis.figures import Contest, single_rater
from concretext.organizer.annotations.matrix import RatingMatrix
from concretext.organizer.annotations.rated import own_ratings
from concretext.organizer.identity import source_ids
from concretext.reports import Report, Section
from concretext.reports.report import Record, flattened
from concretext.statistics.bootstrap import Resampling
from concretext.storage import PathLike
from concretext.tables.reading import TableLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.loading import TaskLike
from concretext.tasks.task import Task

PRIVATE_NOTICE = "Private: this analysis shows gold ratings. Do not publish it while they are withheld."


@dataclass(repr=False)
class AnalysisReport(Report):
    """The outcome of `analyze`. It shows gold ratings, so it is private.

    Attributes:
        contests: The figures of each language and track, as in the `results` of its JSON.
    """

    task: Task
    signature: str
    method: str
    contests: dict[str, Record]

    def to_dict(self) -> Record:
        return {"signature": self.signature, "private": True, "results": list(self.contests.values())}

    def records(self) -> list[Record]:
        """Everything in one table, with a `kind` for each row."""
        rows: list[Record] = []
        for found in self.contests.values():
            scope: Record = {key: found[key] for key in ("track", "language") if key in found}
            rows += [
                {"kind": kind, **scope, **flattened(row)}
                for key, kind in tables.LISTS.items()
                for row in found[key]
            ]
            names, matrices = [team["team"] for team in found["teams"]], found["correlations"]
            rows += [
                {"kind": "pair", **scope, "team": names[one], "other_team": names[other]}
                | {name: matrix[one][other] for name, matrix in matrices.items()}
                for one, other in combinations(range(len(names)), 2)
            ]
        return rows

    def sections(self) -> list[Section]:
        found = (one for name, own in self.contests.items() for one in tables.sections(self.task, name, own))
        head = Section(self.task.title, [], [], f"{PRIVATE_NOTICE} {self.method}".strip())
        return [head, *(one for one in found if one.rows), Section("", [], [], self.signature)]

    def to_html(self) -> str:
        from concretext.organizer.analysis.page import analysis_page

        return analysis_page(self.task, self.contests, self.method, self)


def analyze(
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
) -> AnalysisReport:
    """Analyse the teams' ranked runs: how alike they are, where they fail, and what they reach together.

    Args:
        folder: As for `leaderboard`.
        task: As for `leaderboard`. If it has `raw/ratings*`, a single rater is scored too.
        split: As for `leaderboard`.
        phase: As for `leaderboard`.
        gold: As for `leaderboard`.
        lang: As for `leaderboard`.
        resamples: How many bootstrap resamples to draw for the means of the best teams.
        resample: As for `leaderboard`.
        seed: As for `leaderboard`.
        clip: As for `leaderboard`.
        published: Also show the best of the task's published results.
        times: As for `leaderboard`.
        unofficial: Let late, replaced and excess runs stand for their teams too.

    Returns:
        The figures of each language and track.

    Raises:
        ConcretextError: As `leaderboard`, or if no team is ranked.
    """
    resampling = Resampling(resamples, resample, seed)
    field = read_field(folder, task, split, phase, gold, lang, clip, times, unofficial)
    contests, runs = list(_contests(field)), field.eligible.all_runs
    if not contests:
        raise InputError(
            "No team is ranked, so there is nothing to analyse. `concretext leaderboard` says why."
        )
    items = {one.items.language: field.gold[one.items.language] for one in contests}
    raws = own_ratings(field.task, {code: {field.split: own} for code, own in items.items()})
    raters = {
        code: single_rater(own, RatingMatrix.of(raws[code], list(compress(source_ids(own), own.is_scored))))
        for code, own in items.items()
        if code in raws
    }
    in_papers = [
        one
        for one in (published_results(field.task, field.split) if published else [])
        if not one.subset.column
    ]
    documents = {}
    for contest in contests:
        code = contest.items.language
        own = [one for one in in_papers if one.language == code]
        documents[contest.name] = tables.document(contest, resampling, raters.get(code), own)
    method = method_note(resampling, unscored_counts(field.gold, runs), field.task.notice)
    return AnalysisReport(field.task, signature(field.gold, runs, resampling, clip), method, documents)


def _contests(field: Field) -> Iterator[Contest]:
    """Ranks need no resamples, which are most of a leaderboard's work."""
    eligible = replace(field.eligible, unofficial=set())
    for track, runs in eligible.runs.items():
        for part in (part for part in measure(field.gold, runs, Resampling(0)) if part.is_whole_language):
            if places := rank_teams(field.task, track, part, eligible).ranking:
                row_of = {(run.team, run.name): row for row, run in enumerate(part.runs)}
                scores = part.scores[[row_of[place["team"], place["run"]] for place in places]]
                yield Contest(track, field.gold[part.language].scored, places, scores)
