"""Whether one run is better than another: `compare`."""

from dataclasses import dataclass

from concretext.errors import UsageError
from concretext.evaluation.results import (
    Subset,
    defined,
    measure,
    method_note,
    signature,
    subset_record,
    too_few_units,
    unscored_counts,
)
from concretext.evaluation.runfile import Run
from concretext.evaluation.validate import GoldFiles, check_sources, open_gold, valid_runs
from concretext.reports import Cell, Estimate, Report, Section
from concretext.reports.report import Record
from concretext.statistics.bootstrap import Resampling
from concretext.statistics.metrics import Metric
from concretext.tables.reading import TableLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import Gold
from concretext.tasks.loading import TaskLike
from concretext.tasks.task import Task


@dataclass(frozen=True)
class Difference:
    """The first run's figure minus the second's, for one metric on one subset."""

    language: str
    subset: Subset
    metric: Metric
    estimate: Estimate
    p: float | None
    note: str | None

    def record(self, task: Task) -> Record:
        figures: Record = {
            "metric": self.metric.name,
            "difference": self.estimate.value,
            "ci": self.estimate.ends(),
        }
        figures |= {"p": self.p, "note": self.note}
        return {"language": self.language} | subset_record(task, self.subset, figures) | figures


@dataclass(repr=False)
class ComparisonReport(Report):
    """The differences between two runs.

    Attributes:
        names: The two runs' names.
        results: A row for each language, subset and metric.
        unscored: By language, how many items are left out of every score.
    """

    task: Task
    names: tuple[str, str]
    resampling: Resampling
    signature: str
    results: list[Difference]
    unscored: dict[str, int]

    def to_dict(self) -> Record:
        head = {"signature": self.signature, "a": self.names[0], "b": self.names[1]}
        unscored = {"unscored": self.unscored} if self.unscored else {}
        return head | unscored | {"results": [one.record(self.task) for one in self.results]}

    def sections(self) -> list[Section]:
        columns = ["Language", *self.task.breakdown, "Metric", "Difference", "p", "Note"]
        rows: list[list[Cell]] = [
            [
                one.language,
                *one.subset.cells(self.task),
                one.metric.name,
                one.estimate,
                _p_text(one.p),
                one.note or "",
            ]
            for one in self.results
        ]
        errors = " or ".join(metric.name for metric in self.task.metrics if metric.lower_is_better)
        direction = f"A negative difference in {errors} favours the first run. " if errors else ""
        table = Section(
            " minus ".join(self.names), columns, rows, f"{direction}p is two-sided and uncorrected."
        )
        return [
            table.without_empty("Note"),
            Section("", [], [], method_note(self.resampling, self.unscored, self.task.notice)),
            Section("", [], [], self.signature),
        ]


def compare(
    run_a: TableLike,
    run_b: TableLike,
    *,
    task: TaskLike = DEFAULT_TASK,
    split: str | None = None,
    gold: GoldFiles = None,
    lang: str | None = None,
    resamples: int = Resampling.resamples,
    resample: str = Resampling.unit,
    seed: int = Resampling.seed,
    clip: bool = False,
) -> ComparisonReport:
    """Test the difference between two runs, on the languages that both cover.

    Args:
        run_a: A path or a DataFrame.
        run_b: The run whose figures are subtracted from those of `run_a`.
        task: The name of a bundled task, or a folder that holds task.toml.
        split: The split that the runs are for. By default `test`, or that of a practice kit.
        gold: Files or DataFrames that replace the split's own.
        lang: The language of files that do not state theirs. A file that states another is refused.
        resamples: How many bootstrap resamples to draw; 0 gives no intervals.
        resample: What is drawn: `target` lemmas with all their items, or each `item` alone.
        seed: Seeds the resamples.
        clip: Clamp scores that are just outside the scale, instead of refusing the run.

    Returns:
        For each metric and subset, A minus B with a paired interval and a two-sided p-value.

    Raises:
        ConcretextError: If a run is invalid, the two share no language, or the gold is missing.
    """
    resampling = Resampling(resamples, resample, seed)
    reference = open_gold(task, split, gold, lang, [run_a, run_b])
    pair = _pair(reference, {"A": run_a, "B": run_b}, clip)
    results = []
    for part in measure(reference, pair, resampling):
        estimates = part.estimates
        note = too_few_units(resampling) if resamples and not estimates.is_resampled else None
        for metric in reference.task.metrics:
            first, second = estimates.values[metric.name]
            difference = Estimate(defined(first - second), estimates.difference_interval(metric, 0, 1))
            p = defined(estimates.p_values(metric, [0, 1])[0, 1])
            results.append(Difference(part.language, part.subset, metric, difference, p, note))
    names, stamp = (pair[0].name, pair[1].name), signature(reference, pair, resampling, clip)
    return ComparisonReport(
        reference.task, names, resampling, stamp, results, unscored_counts(reference, pair)
    )


def _pair(gold: Gold, sources: dict[str, TableLike], clip: bool) -> list[Run]:
    sides = [check_sources([source], gold, clip) for source in sources.items()]
    if any(part.faults for side in sides for part in side):
        valid_runs(gold, sides[0] + sides[1])  # raises, with the faults of both
    pair = []
    for side in sides:
        first, *others = valid_runs(gold, side)
        if others:
            raise UsageError(
                f"{side[0].file} is one of {len(others) + 1} runs in its archive. Give just one."
            )
        pair.append(first)
    shared = pair[0].scores.keys() & pair[1].scores.keys()
    if not shared:
        raise UsageError("The two runs share no language. Compare runs on the same items.")
    alike = pair[0].name == pair[1].name
    return [
        Run(
            next(iter(run.files.values())) if alike else run.name,
            scores={language: run.scores[language] for language in shared},
        )
        for run in pair
    ]


def _p_text(p: float | None) -> str:
    return "n/a" if p is None else "<1e-15" if p < 1e-15 else f"{p:.3g}"
