"""What a task's data is like, and what is wrong with it."""

from dataclasses import asdict, dataclass, field

from concretext.evaluation.validate import GoldFiles
from concretext.organizer.annotations.choices import Choices, Names
from concretext.organizer.annotations.rated import Splits, own_ratings, ratings_of
from concretext.organizer.audit import descriptives
from concretext.organizer.audit.checks import defects
from concretext.organizer.audit.descriptives import Bin, Figures
from concretext.organizer.files import POOL, RELEASE_RECORD, TEST, declared_split, raw_files
from concretext.organizer.findings import Finding, finding_records, findings_section
from concretext.progress import working
from concretext.reports import Cell, Report, Section
from concretext.reports.report import Record
from concretext.statistics.bootstrap import Resampling
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import Gold, listed, obtained
from concretext.tasks.languages import checked_language
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import POOLED, Task

LABELS = {
    "items": "Items",
    "unscored": "Unscored items",
    "targets": "Unique targets",
    "shared_targets": "Targets in several splits",
    "mean_tokens": "Tokens a sentence",
    "mean_words": "Tokens without punctuation",
    "mean_full_words": "Full words a sentence",
    "raters": "Raters",
    "ratings": "Ratings",
    "min_ratings": "Fewest ratings of an item",
    "reliability": "Split-half reliability",
    "alpha": "Krippendorff's alpha",
    "mean": "Mean rating",
    "median": "Median rating",
    "sd": "SD of the ratings",
    "shapiro_w": "Shapiro-Wilk W",
    "shapiro_p": "Shapiro-Wilk p",
}
SMALLEST_P = 0.001


@dataclass(repr=False)
class AuditReport(Report):
    """The outcome of `audit`.

    Attributes:
        results: The figures of each split and language, and of a language's splits together.
        distribution: How many items have ratings in each part of the scale.
        findings: The faults.
    """

    task: Task
    results: list[Figures] = field(default_factory=list)
    distribution: list[Bin] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def to_dict(self) -> Record:
        results, findings = list(map(_flat, self.results)), list(map(asdict, self.findings))
        return {"results": results, "distribution": self.distribution, "findings": findings}

    def records(self) -> list[Record]:
        return [*map(_flat, self.results), *finding_records(self.findings)]

    def sections(self) -> list[Section]:
        records = list(map(_flat, self.results))
        keys = {key for record in records for key in record} - {"language", "split"}
        rows = [
            [_label(key), *(_cell(record, key) for record in records)]
            for key in sorted(keys, key=lambda key: (list(LABELS).index(_figure(key)), key))
        ]
        sections = [
            Section(self.task.title, ["Statistic", *map(_heading, self.results)], rows, self.task.notice)
        ]
        bins: dict[str, list[Cell]] = {}
        for one in self.distribution:
            bins.setdefault(f"{one['low']:g} to {one['high']:g}", []).append(one["items"])
        if bins:
            headings = [_heading(figures) for figures in self.results if "mean" in figures]
            spread = [[name, *counts] for name, counts in bins.items()]
            sections.append(Section("Items by rating", ["Rating", *headings], spread))
        return [*sections, findings_section(self.findings)]


def audit(
    task: TaskLike = DEFAULT_TASK,
    *,
    split: str | None = None,
    gold: GoldFiles = None,
    lang: str | None = None,
    ratings: GoldFiles = None,
    rater: str | None = None,
    item: Names = None,
    rating: str | None = None,
    rating_columns: Names = None,
    where: Names = None,
    raw_scale: tuple[float, float] | None = None,
    exclude: Names = None,
    missing: Names = None,
    resamples: int = Resampling.resamples,
    seed: int = Resampling.seed,
) -> AuditReport:
    """Describe a task's items and ratings, and look for faults in them.

    The options from `rater` to `missing` say how to read `ratings`. By default they are the ones that
    `aggregate` remembers for the task's pool.

    Args:
        task: The name of a bundled task, or a folder that holds task.toml.
        split: The only split to audit. By default, all of them.
        gold: Files or DataFrames to audit instead of the task's own.
        lang: The only language to audit, and that of files that do not state theirs.
        ratings: Raw ratings, which add the figures on raters. By default, the task's `raw/ratings*`.
        rater: The column of rater ids.
        item: The column, or columns, that identify an item.
        rating: The column of ratings, in a table with a row for each rating.
        rating_columns: The names of a wide table's rating columns, in which `*` matches anything.
        where: Conditions such as `"round=2"`. Other rows are left out.
        raw_scale: The lowest and highest raw rating.
        exclude: Raters to leave out.
        missing: Codes that stand for no answer.
        resamples: How many random splits to draw for the reliability.
        seed: Seeds the splits.

    Returns:
        The figures and the findings. A fault in the items is a finding, and raises nothing.

    Raises:
        ConcretextError: If there are no items, or the raw ratings cannot be read.
    """
    task = load_task(task)
    language, resampling = checked_language(task, lang), Resampling(resamples, seed=seed)
    choices = Choices.of(rater, item, rating, rating_columns, where, raw_scale, exclude, missing)
    report = AuditReport(task)
    with working("Auditing"):
        languages = _read_splits(task, split, gold, language)
        if listed(ratings) or listed(gold) or choices != Choices():
            own = [] if listed(gold) else raw_files(task, "ratings", language)
            raws = ratings_of(task, listed(ratings) or own, choices, languages)
        else:
            raws = own_ratings(task, languages)
        for code, splits in languages.items():
            views = {name: [items] for name, items in splits.items()}
            if len(splits) > 1:
                views[POOLED] = list(splits.values())
            for name, parts in views.items():
                figures = Figures(language=code, split=name) | descriptives.item_figures(parts)
                if code in raws:
                    figures |= descriptives.rater_figures(parts, raws[code], resampling)
                if (means := descriptives.usable_ratings(parts)) is not None:
                    figures |= descriptives.rating_figures(means)
                    report.distribution += descriptives.histogram(code, name, means, task.scale)
                report.results.append(figures)
            report.findings += defects(code, splits)
    return report


def _read_splits(task: Task, split: str | None, files: GoldFiles, language: str | None) -> dict[str, Splits]:
    """The splits by language. Once the pool has been divided it is left out, since it repeats the others."""
    is_divided = declared_split(task, TEST) or (task.folder / RELEASE_RECORD).exists()
    names = [name for name in task.splits if name.lower() != POOL or not is_divided]
    golds = [
        Gold(task, name, files, language) for name in ([split or TEST] if split or listed(files) else names)
    ]
    keys = [(gold, code) for gold in golds for code in gold.languages if language in (None, code)]
    found: dict[str, Splits] = {}
    for (gold, code), items in obtained(lambda key: key[0][key[1]], keys, split or "rated").items():
        found[code] = {**found.get(code, {}), gold.split: items}
    return found


def _flat(figures: Figures) -> Record:
    """With a key such as `items_N` for each part of speech."""
    record: Record = {}
    for key, value in figures.items():
        if isinstance(value, dict):
            record |= {f"{key.removesuffix('_by_pos')}_{tag}": count for tag, count in value.items()}
        else:
            record[key] = value
    return record


def _figure(key: str) -> str:
    """The figure that a key such as `items_N` gives for one part of speech."""
    return key if key in LABELS else key.partition("_")[0]


def _label(key: str) -> str:
    return LABELS.get(key) or f"{LABELS[_figure(key)]}, {key.partition('_')[2]}"


def _cell(record: Record, key: str) -> Cell:
    if key not in record:
        return 0 if key == "unscored" or _figure(key) in record else None
    return f"<{SMALLEST_P}" if key == "shapiro_p" and record[key] < SMALLEST_P else record.get(key)


def _heading(figures: Figures) -> str:
    return f"{figures['language']} {figures['split']}"
