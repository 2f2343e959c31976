"""How good runs are: `score`."""

from dataclasses import dataclass, replace
from typing import Self

from concretext.evaluation.results import (
    Result,
    measure,
    method_note,
    signature,
    slice_results,
    unscored_counts,
)
from concretext.evaluation.runfile import Run
from concretext.evaluation.validate import GoldFiles, RunSources, check_runs, valid_runs
from concretext.evaluation.withholding import public_results
from concretext.reports import Report, Section
from concretext.reports.report import Record
from concretext.statistics.bootstrap import Resampling
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import Gold
from concretext.tasks.loading import TaskLike


@dataclass(repr=False)
class ScoreReport(Report):
    """The exact figures of some runs. Its HTML page shows gold ratings, so it is private.

    Attributes:
        results: A row for each run, language and subset.
        signature: Names the gold and every setting that changes a number.
    """

    gold: Gold
    runs: list[Run]
    resampling: Resampling
    signature: str
    results: list[Result]

    def public(self) -> Self:
        """A copy whose tables and JSON may be published, by the same rule as a leaderboard's."""
        return replace(self, results=public_results(self.gold, self.results))

    def to_dict(self) -> Record:
        task = self.gold.task
        notice = {"notice": task.notice} if task.notice else {}
        return {"signature": self.signature, **notice, "results": [one.record(task) for one in self.results]}

    def to_html(self) -> str:
        from concretext.evaluation.page import score_page

        return score_page(self.gold, self.runs, self.results, self.resampling, self)

    def sections(self) -> list[Section]:
        task = self.gold.task
        columns = [
            "Run",
            "Language",
            *task.breakdown,
            "n",
            *(metric.title for metric in task.metrics),
            "Note",
        ]
        rows = [
            [one.run, one.language, *one.subset.cells(task), one.n, *one.estimates.values(), one.note or ""]
            for one in self.results
        ]
        table = Section(
            task.title,
            columns,
            rows,
            method_note(self.resampling, unscored_counts(self.gold, self.runs), task.notice),
        )
        return [table.without_empty("Note"), Section("", [], [], self.signature)]


def score(
    runs: RunSources,
    *,
    task: TaskLike = DEFAULT_TASK,
    split: str | None = None,
    gold: GoldFiles = None,
    lang: str | None = None,
    resamples: int = Resampling.resamples,
    resample: str = Resampling.unit,
    seed: int = Resampling.seed,
    clip: bool = False,
) -> ScoreReport:
    """Validate runs and score them, with intervals.

    Args:
        runs: A path or a DataFrame, a list of them, or DataFrames by name.
        task: The name of a bundled task, or a folder that holds task.toml.
        split: The split that the runs are for. By default `test`, or that of a practice kit.
        gold: Files or DataFrames that replace the split's own.
        lang: The language of files that do not state theirs. A file that states another is refused.
        resamples: How many bootstrap resamples to draw; 0 gives no intervals.
        resample: What is drawn: `target` lemmas with all their items, or each `item` alone.
        seed: Seeds the resamples.
        clip: Clamp scores that are just outside the scale, instead of refusing the run.

    Returns:
        The task's metrics for each run, by language and by each breakdown column.

    Raises:
        ConcretextError: If any run is invalid (the message lists every fault), or the gold is missing.
    """
    resampling = Resampling(resamples, resample, seed)
    reference, checked = check_runs(runs, task, split, gold, lang, clip)
    return score_runs(reference, valid_runs(reference, checked), resampling, clip)


def score_runs(gold: Gold, runs: list[Run], resampling: Resampling, clip: bool = False) -> ScoreReport:
    """Score runs that are already aligned with their gold."""
    slices = measure(gold, runs, resampling)
    results = [result for part in slices for result in slice_results(gold.task, part, resampling)]
    order = {run.name: position for position, run in enumerate(runs)}
    results.sort(key=lambda result: order[result.run])
    return ScoreReport(gold, runs, resampling, signature(gold, runs, resampling, clip), results)
