"""Whether one run is better than others: `compare`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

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
from concretext.evaluation.runfile import Run, name_runs
from concretext.evaluation.validate import GoldFiles, check_sources, open_gold, valid_runs
from concretext.evaluation.withholding import rounded
from concretext.reports import Cell, Estimate, Report, Section
from concretext.reports.report import Record
from concretext.reports.section import Marked
from concretext.statistics.bootstrap import Resampling
from concretext.statistics.metrics import Metric
from concretext.statistics.significance import ALPHA, holm
from concretext.tables.reading import TableLike
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import Gold
from concretext.tasks.loading import TaskLike
from concretext.tasks.task import POOLED, Task

MARKS = {0.01: "\N{DOUBLE DAGGER}", ALPHA: "\N{DAGGER}"}


@dataclass(frozen=True)
class Difference:
    """The first run's figure minus another's, for one metric on one subset."""

    run: str
    language: str
    subset: Subset
    metric: Metric
    values: tuple[float | None, float | None]
    """The first run's figure, and the other's."""
    estimate: Estimate
    p: float | None
    """With Holm's correction for the number of runs that are tested against the first."""
    p_uncorrected: float | None
    note: str | None

    def record(self, task: Task, is_one_of_many: bool) -> Record:
        names = (
            {"run": self.run, "language": self.language} if is_one_of_many else {"language": self.language}
        )
        figures: Record = {
            "metric": self.metric.name,
            "difference": self.estimate.value,
            "ci": self.estimate.ends(),
        }
        figures |= {
            "p": self.p,
            **({"p_uncorrected": self.p_uncorrected} if is_one_of_many else {}),
            "note": self.note,
        }
        return names | subset_record(task, self.subset, figures) | figures


@dataclass(repr=False)
class ComparisonReport(Report):
    """The differences between the first run and each of the others.

    In LaTeX and Markdown it is a paper's table, with a row for each run.

    Attributes:
        names: The runs' names.
        results: A row for each other run, language, subset and metric.
        unscored: By language, how many items are left out of every score.
    """

    task: Task
    names: tuple[str, ...]
    resampling: Resampling
    signature: str
    results: list[Difference]
    unscored: dict[str, int]

    def to_dict(self) -> Record:
        first, *others = self.names
        head = {"signature": self.signature, "a": first, "b": others if len(others) > 1 else others[0]}
        unscored = {"unscored": self.unscored} if self.unscored else {}
        return head | unscored | {"results": [one.record(self.task, len(others) > 1) for one in self.results]}

    def sections(self) -> list[Section]:
        columns = ["Language", *self.task.breakdown, "Metric", "Difference", "p", "Note"]
        errors = " or ".join(metric.name for metric in self.task.metrics if metric.lower_is_better)
        direction = f"A negative difference in {errors} favours the first run. " if errors else ""
        tables = []
        for name in self.names[1:]:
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
                if one.run == name
            ]
            tables.append(Section(f"{self.names[0]} minus {name}", columns, rows).without_empty("Note"))
        tables[-1] = replace(tables[-1], note=f"{direction}p is two-sided and {self._correction}.")
        method = method_note(self.resampling, self.unscored, self.task.notice)
        return [*tables, Section("", [], [], method), Section("", [], [], self.signature)]

    def paper_sections(self) -> list[Section]:
        figures: dict[tuple[str, Metric], dict[str, tuple[float | None, float | None]]] = {}
        for one in (one for one in self.results if one.language != POOLED and not one.subset.column):
            column = figures.setdefault((one.language, one.metric), {self.names[0]: (one.values[0], None)})
            column[one.run] = one.values[1], one.p
        rows: list[list[Cell]] = [[name] for name in self.names]
        for (_, metric), column in figures.items():
            best = rounded(min((value for value, _ in column.values()), key=metric.sort_key))
            for row, name in zip(rows, self.names, strict=True):
                value, p = column.get(name, (None, None))
                mark = next((mark for level, mark in MARKS.items() if p is not None and p < level), "")
                row.append(Marked(value, value is not None and rounded(value) == best, mark))
        marks = " and ".join(f"{mark} p < {level}" for level, mark in reversed(MARKS.items()))
        tests = f"Against {self.names[0]}, {marks} (paired bootstrap, two-sided, {self._correction})."
        notes = [
            "The best in each column is in bold.",
            tests if self.resampling.resamples else "",
            self.task.notice,
            self.signature,
        ]
        titles = [f"{language.upper()} {metric.title}" for language, metric in figures]
        return [
            Section(f"Results on {self.task.title}", ["Run", *titles], rows, " ".join(filter(None, notes)))
        ]

    @property
    def _correction(self) -> str:
        return f"Holm-corrected over the {len(self.names) - 1} runs" if len(self.names) > 2 else "uncorrected"


def compare(
    run_a: TableLike,
    run_b: TableLike,
    *others: TableLike,
    task: TaskLike = DEFAULT_TASK,
    split: str | None = None,
    gold: GoldFiles = None,
    lang: str | None = None,
    resamples: int = Resampling.resamples,
    resample: str = Resampling.unit,
    seed: int = Resampling.seed,
    clip: bool = False,
) -> ComparisonReport:
    """Test the difference between a run and each of some others, on the languages that both cover.

    Args:
        run_a: A path or a DataFrame.
        run_b: The run whose figures are subtracted from those of `run_a`.
        *others: More such runs.
        task: The name of a bundled task, or a folder that holds task.toml.
        split: The split that the runs are for. By default `test`, or that of a practice kit.
        gold: Files or DataFrames that replace the split's own.
        lang: The language of files that do not state theirs. A file that states another is refused.
        resamples: How many bootstrap resamples to draw; 0 gives no intervals.
        resample: What is drawn: `target` lemmas with all their items, or each `item` alone.
        seed: Seeds the resamples.
        clip: Clamp scores that are just outside the scale, instead of refusing the run.

    Returns:
        For each metric and subset, the first run minus each other, with a paired interval and a two-sided
        p-value. The p-values have Holm's correction for the number of other runs.

    Raises:
        ConcretextError: If a run is invalid or shares no language with the first, or the gold is missing.
    """
    resampling = Resampling(resamples, resample, seed)
    sources = [run_a, run_b, *others]
    reference = open_gold(task, split, gold, lang, sources)
    runs = _comparable(reference, sources, clip)
    results = []
    for part in (part for part in measure(reference, runs, resampling) if part.runs[0] is runs[0]):
        estimates = part.estimates
        note = too_few_units(resampling) if resamples and not estimates.is_resampled else None
        for metric in reference.task.metrics:
            values, raw = (
                estimates.values[metric.name],
                estimates.p_values(metric, range(len(part.runs)))[0, 1:],
            )
            for row, (run, p, uncorrected) in enumerate(zip(part.runs[1:], holm(raw), raw, strict=True), 1):
                gap = Estimate(
                    defined(values[0] - values[row]), estimates.difference_interval(metric, 0, row)
                )
                both = defined(values[0]), defined(values[row])
                results.append(
                    Difference(
                        run.name,
                        part.language,
                        part.subset,
                        metric,
                        both,
                        gap,
                        defined(p),
                        defined(uncorrected),
                        note,
                    )
                )
    names, stamp = tuple(run.name for run in runs), signature(reference, runs, resampling, clip)
    results.sort(key=lambda one: names.index(one.run))
    return ComparisonReport(
        reference.task, names, resampling, stamp, results, unscored_counts(reference, runs)
    )


def _comparable(gold: Gold, sources: Sequence[TableLike], clip: bool) -> list[Run]:
    """The runs under distinct names, in the languages that the first shares with another."""
    sides = [check_sources([(_letter(n), source)], gold, clip) for n, source in enumerate(sources)]
    if any(part.faults for side in sides for part in side):
        valid_runs(gold, [part for side in sides for part in side])  # raises, with the faults of all
    runs: list[Run] = []
    for side in sides:
        first, *others = valid_runs(gold, side)
        if others:
            raise UsageError(
                f"{side[0].file} is one of {len(others) + 1} runs in its archive. Give just one."
            )
        if runs and runs[0].scores.keys().isdisjoint(first.scores):
            raise UsageError(
                f"{runs[0].name} and {first.name} share no language. Compare runs on the same items."
            )
        runs.append(first)
    name_runs(gold.task, runs)
    shared = runs[0].scores.keys() & {language for run in runs[1:] for language in run.scores}
    return [
        replace(run, scores={code: run.scores[code] for code in shared & run.scores.keys()}) for run in runs
    ]


def _letter(number: int) -> str:
    return ascii_uppercase[number] if number < len(ascii_uppercase) else f"run{number + 1}"


def _p_text(p: float | None) -> str:
    return "n/a" if p is None else "<1e-15" if p < 1e-15 else f"{p:.3g}"
