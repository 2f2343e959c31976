"""From raw ratings to gold."""

import math
import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from concretext.errors import InputError, MissingError, UsageError
from concretext.evaluation.runfile import spans
from concretext.evaluation.validate import GoldFiles
from concretext.organizer.annotations.attention import failed_checks, read_checks
from concretext.organizer.annotations.choices import Choices, Names
from concretext.organizer.annotations.columns import ITEM_NAMES
from concretext.organizer.annotations.matrix import Codes, RatingMatrix
from concretext.organizer.annotations.read import RawRatings, by_language, check_exclusions, read_raw
from concretext.organizer.annotations.reliability import (
    judge_raters,
    krippendorff_alpha,
    split_half_reliability,
)
from concretext.organizer.annotations.report import AggregationReport, GoldSummary
from concretext.organizer.files import (
    COUNT,
    SD,
    TEST,
    gold_lock,
    holds,
    pool_paths,
    raw_digest,
    raw_files,
    read_record,
)
from concretext.organizer.findings import Finding
from concretext.organizer.identity import raw_key
from concretext.organizer.release.split import changed_since_release, copy_released_pools
from concretext.outputs import GOLD, check_output
from concretext.progress import log, working
from concretext.statistics.bootstrap import Resampling
from concretext.storage import PathLike, file_hash, record_path, write_file
from concretext.tables.reading import TableLike, read_table
from concretext.tables.table import Table, column_key
from concretext.tables.writing import format_tsv
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import listed
from concretext.tasks.headerless import items_namer
from concretext.tasks.items import Items
from concretext.tasks.languages import checked_language
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import POOLED, RAW_FOLDER, Task

FEWEST_RATINGS = 3


def aggregate(
    ratings: GoldFiles = None,
    output: PathLike | None = None,
    *,
    task: TaskLike = DEFAULT_TASK,
    items: GoldFiles = None,
    lang: str | None = None,
    rater: str | None = None,
    item: Names = None,
    rating: str | None = None,
    rating_columns: Names = None,
    where: Names = None,
    raw_scale: tuple[float, float] | None = None,
    exclude: Names = None,
    missing: Names = None,
    min_ratings: int | None = None,
    resamples: int = Resampling.resamples,
    seed: int = Resampling.seed,
) -> AggregationReport:
    """Write each item's mean rating, SD and count as gold, and report on the raters.

    The options from `rater` to `missing` are remembered beside the gold. None keeps what was given last time,
    and an empty value undoes it.

    Args:
        ratings: Files or DataFrames of raw ratings. By default, the task's `raw/ratings*`.
        output: The gold file to write. By default, the task's pool.
        task: The name of a bundled task, or a folder that holds task.toml.
        items: Files or DataFrames that describe the items. By default, the task's `raw/items*`.
        lang: The only language to read, and that of files that do not state theirs.
        rater: The column of rater ids.
        item: The column, or columns, that identify an item.
        rating: The column of ratings, in a table with a row for each rating.
        rating_columns: The names of a wide table's rating columns, in which `*` matches anything.
        where: Conditions such as `"round=2"` or `"kind!=practice"`. Other rows are left out.
        raw_scale: The lowest and highest raw rating, to map linearly onto the task's scale.
        exclude: Raters, or rows or columns of a wide table, to leave out.
        missing: Codes that stand for no answer, such as `"-99"`.
        min_ratings: Items with fewer ratings are a finding. By default half the median, and at least 3.
        resamples: How many random splits to draw for the reliability.
        seed: Seeds the splits.

    Returns:
        What was read as what, the reliability of each language, and findings on raters and items.

    Raises:
        ConcretextError: If the columns are ambiguous, a rating is off the scale, or the gold file has been
            edited by hand. Nothing is written then.
    """
    command = _command(listed(ratings), output, task, listed(items), lang)
    task = load_task(task)
    language = checked_language(task, lang)
    report = AggregationReport(task, Resampling(resamples, seed=seed))
    given = Choices.of(rater, item, rating, rating_columns, where, raw_scale, exclude, missing)
    sources: list[TableLike] = listed(ratings) or [*raw_files(task, "ratings", language)]
    if not sources:
        raise MissingError(f"There is no {task.folder / RAW_FOLDER / 'ratings*'}. Name the ratings files.")
    with working("Reading the ratings"):
        item_tables = _read_item_tables(task, listed(items), language)
        checks = read_checks(task, None, language)
        found = _read(task, sources, given, language, output, item_tables, command)

    golds: dict[Path, tuple[str, Choices, str]] = {}
    for code, raw in found.items():
        if code in checks:
            report.findings += failed_checks(raw, checks[code])
            for key in checks[code].ids:
                raw.described.pop(raw_key(key), None)
        known = _items(raw, item_tables, bool(listed(items)))
        unlisted = unlisted_ids(raw, known)
        matrix = RatingMatrix.of(raw, list(known.row_of_id))
        if not len(matrix.values):
            raise InputError(f"There is no {code!r} rating.{_left_out(raw)} Check the files and the options.")
        path = gold_path(task, code, output)
        if path in golds:
            raise UsageError("In [splits.pool], two languages share a file. Give each its own.")
        golds[path] = format_gold(known, matrix), raw.own_choices(), code
        scored = [path for path in task.split_files() if path not in pool_paths(task).values()]
        check_output(path, task, [*sources, *listed(items), *scored], writes=GOLD)

        raters = judge_raters(code, matrix)
        report.read += raw.readings
        report.results.append(_summary(code, matrix, report.resampling, path))
        report.raters += raters
        report.findings += [
            Finding(code, "rater", [one["rater"]], one["fault"]) for one in raters if one["fault"]
        ]
        report.findings += [
            *_item_findings(known, matrix, unlisted, min_ratings),
            *_merged_spellings(raw),
            *_same_people(raw),
        ]
    _save(task, golds)
    stale = "The splits stay as released until you run `task release` with --refresh, or --add for new items."
    report.findings += [Finding(code, "released", [TEST], stale) for code in changed_since_release(task)]
    return report


def raters_so_far(task: Task, language: str | None) -> list[tuple[Items, Codes]]:
    """Each language's items in the task's `raw/`, and how many raters each item has there."""
    tables, sources = _read_item_tables(task, [], language), [*raw_files(task, "ratings", language)]
    command = _command([], None, task, [], language)
    found = _read(task, list(sources), Choices(), language, None, tables, command)
    fallback, counted = language or (task.languages[0] if len(task.languages) == 1 else None), {}
    for code, table in (part for one in tables for part in by_language(task, one, fallback).items()):
        if code in counted:
            raise UsageError(f"Two files in {task.folder / RAW_FOLDER} hold {code!r} items. Join them.")
        items = with_ids(Items(task, code, table))
        raw = found.get(code, RawRatings(task, code, Choices()))
        counted[code] = items, RatingMatrix.of(raw, list(items.row_of_id)).counts
    return [counted[code] for code in counted if language in (None, code)]


def _read_item_tables(task: Task, named: Sequence[TableLike], language: str | None) -> list[Table]:
    """The items files that were named, or else the task's own."""
    known = [*task.known_columns, *ITEM_NAMES]
    return [read_table(one, known, items_namer(task)) for one in named or raw_files(task, "items", language)]


def item_keys(task: Task, tables: Sequence[Table]) -> set[str]:
    """The ids of the items and of the attention checks."""
    ids = [one.column(*task.columns["id"], *ITEM_NAMES) or map(str, range(1, len(one) + 1)) for one in tables]
    ids += [checks.ids for checks in read_checks(task, None, None).values()]
    return {raw_key(cell) for cells in ids for cell in cells}


def _command(
    ratings: list[TableLike],
    output: PathLike | None,
    task: TaskLike,
    items: list[TableLike],
    lang: str | None,
) -> str:
    """The command line that was given, or that equals this call, without the options on how to read."""
    words: list[object] = ["concretext", "task", "aggregate", *ratings]
    options = [("--task", task.folder if isinstance(task, Task) else task), ("--lang", lang), ("-o", output)]
    for flag, value in [*options, *(("--items", one) for one in items)]:
        if isinstance(value, str | os.PathLike) and value != DEFAULT_TASK:
            words += [flag, value]
    return shlex.join(os.fspath(word) for word in words if isinstance(word, str | os.PathLike))


def _read(
    task: Task,
    sources: list[TableLike],
    given: Choices,
    language: str | None,
    output: PathLike | None,
    item_tables: list[Table],
    command: str,
) -> dict[str, RawRatings]:
    languages, fallback = [language] if language else task.languages, language
    if output:
        # One gold file needs no language, so files that state none are read together.
        fallback = language or (POOLED if len(languages) > 1 else None)
        choices = dict.fromkeys([*languages, fallback or languages[0]], given.with_remembered(Path(output)))
    else:
        choices = {code: given.with_remembered(pool_paths(task).get(code)) for code in languages}
    found = read_raw(task, sources, choices, fallback, item_keys(task, item_tables), command)
    check_exclusions((name for raw in found.values() for name in raw.choices.exclude or ()), found.values())
    if output and len(found) > 1:
        raise UsageError("The ratings are in several languages. Choose one with --lang, or leave out -o.")
    return found


def _items(raw: RawRatings, tables: list[Table], is_named: bool) -> Items:
    """The items file that was named, or else the task's own if the ratings are of its items."""
    task, language = raw.task, raw.language
    parts = [part for table in tables for part in by_language(task, table, language).items()]
    candidates = [with_ids(Items(task, code, table)) for code, table in parts if language in (code, POOLED)]
    fitting = [
        one for one in candidates if is_named or not raw.described.keys().isdisjoint(map(raw_key, one.ids))
    ]
    if len(fitting) > 1 or (is_named and not fitting):
        raise UsageError(f"{len(fitting)} items files are in {language!r}. Name exactly one with --items.")
    if candidates and not fitting:
        log.warning("%s holds none of the rated items, so it was not used.", candidates[0].table.name)
    return fitting[0] if fitting else described_items(raw, language)


def _left_out(raw: RawRatings) -> str:
    reasons = [f"{n:,} {reason}" for one in raw.readings for reason, n in one["left_out"].items()]
    return f" Rows left out: {', '.join(reasons)}." if reasons else ""


def _summary(language: str, ratings: RatingMatrix, resampling: Resampling, path: Path) -> GoldSummary:
    halves = split_half_reliability(ratings, resampling)
    return GoldSummary(
        language=language,
        items=int(np.count_nonzero(ratings.counts)),
        raters=len(ratings.rater_names) if ratings.knows_all_raters else None,
        ratings=len(ratings.values),
        split_half=halves.split_half,
        reliability=halves.reliability,
        reliability_ci=halves.reliability_ci,
        ceiling=halves.ceiling,
        alpha=krippendorff_alpha(ratings),
        file=str(path),
    )


def _save(task: Task, golds: dict[Path, tuple[str, Choices, str]]) -> None:
    is_pool = not {path.resolve() for path in golds}.isdisjoint(map(Path.resolve, pool_paths(task).values()))
    with gold_lock(task, is_pool):
        for path, (content, _, _) in golds.items():
            refuse_loss(path, content)
        if is_pool:
            copy_released_pools(task)
        for path, (content, choices, language) in golds.items():
            write_file(path, content)
            choices.remember(path, raw_digest(task, language))


def _merged_spellings(raw: RawRatings) -> Iterator[Finding]:
    for key, spellings in raw.spellings.items():
        if len(spellings) > 1:
            detail = (
                f"{' and '.join(map(repr, sorted(spellings)))} count as one item. If they are not, give them "
                "ids that differ in more than letter case."
            )
            yield Finding(raw.language, "spelling", [raw.described[key][raw.task.column_name("id")]], detail)


def _same_people(raw: RawRatings) -> Iterator[Finding]:
    for (column, person), raters in raw.responses.items():
        if person and len(raters) > 1:
            detail = f"These have one {column}, but count as {len(raters)} raters. Pass --rater {column}."
            yield Finding(raw.language, "same person", sorted(raters), detail)


def _item_findings(
    items: Items, ratings: RatingMatrix, unlisted: list[str], minimum: int | None
) -> Iterator[Finding]:
    counts = ratings.counts
    if minimum is None:
        minimum = max(FEWEST_RATINGS, math.ceil(np.median(counts[counts > 0]) / 2))

    def ids(rows: object) -> list[str]:
        return [items.table.columns[0][row] for row in np.unique(np.asarray(rows)).tolist()]

    groups = {
        "few ratings": (
            ids(np.flatnonzero((counts > 0) & (counts < minimum))),
            f"Fewer than {minimum} ratings.",
        ),
        "no ratings": (ids(np.flatnonzero(counts == 0)), "Left out of the gold."),
        "not an item": (unlisted, "Rated, but not in the items file: left out of the gold."),
        "rated twice": (
            ids(ratings.items[ratings.repeats > 1]),
            "A rater's repeats count once, as their mean.",
        ),
    }
    return (Finding(items.language, kind, found, detail) for kind, (found, detail) in groups.items() if found)


def described_items(raw: RawRatings, language: str) -> Items:
    """The items as far as the ratings files describe them."""
    described = list(raw.described.values())
    header = list(dict.fromkeys(name for cells in described for name in cells))
    columns = [[cells.get(name, "") for cells in described] for name in header]
    return Items(raw.task, language, Table("The ratings", header, columns, range(1, len(described) + 1)))


def with_ids(items: Items) -> Items:
    """The items with their id column first. An items file may call it ITEM, as a ratings file does."""
    table = items.table
    cells = items.cells("id") or table.column(*ITEM_NAMES) or items.ids
    others = [position for position, column in enumerate(table.columns) if column is not cells]
    header = [items.task.column_name("id"), *(table.header[position] for position in others)]
    columns = [cells, *(table.columns[position] for position in others)]
    return Items(items.task, items.language, Table(table.name, header, columns, table.lines))


def unlisted_ids(raw: RawRatings, items: Items) -> list[str]:
    """The rated ids that the items lack. A few are attention checks, or items that were taken out."""
    listed_keys = set(map(raw_key, items.ids))
    unknown = [key for key in raw.described if key not in listed_keys]
    if 2 * len(unknown) > len(raw.described):
        raise InputError(
            f"{items.table.name} lacks most of the rated items: {spans(unknown[:5])}. Give the items file "
            f"that goes with the ratings, with their ids in a column {items.task.column_name('id')}."
        )
    return unknown


def format_gold(items: Items, ratings: RatingMatrix) -> str:
    task, table = items.task, items.table
    replaced = {*map(column_key, [*task.columns["rating"], *task.columns["score"], SD, COUNT, ""])}
    kept = [position for position, title in enumerate(table.header) if column_key(title) not in replaced]
    header = [*(table.header[position] for position in kept), task.column_name("rating"), SD, COUNT]
    # Twelve digits drop the noise of summing, so that equal means tie.
    means, deviations = (
        ["" if math.isnan(value) else f"{round(value, 12):z.12g}" for value in values.tolist()]
        for values in (ratings.means, ratings.deviations)
    )
    columns = [*(table.columns[position] for position in kept), means, deviations, ratings.counts.tolist()]
    return format_tsv(header, (row for row in zip(*columns, strict=True) if row[-1]))


def gold_path(task: Task, language: str, output: PathLike | None) -> Path:
    if output:
        if Path(output).suffix.lower() not in (".tsv", ".txt"):
            raise UsageError(f"-o names the gold file, which is tab-separated: end {output} in .tsv.")
        return Path(output)
    pool = pool_paths(task)
    if language not in pool:
        raise UsageError(
            f"The task {task.name} has no [splits.pool] file for {language!r}. Name the gold file with "
            "-o FILE.tsv, or your own task with --task FOLDER."
        )
    return pool[language]


def refuse_loss(path: Path, content: str) -> None:
    """Only an earlier result that nobody has edited may be replaced."""
    if not path.exists() or holds(path, content):
        return
    if read_record(record_path(path)).get("sha256") != file_hash(path):
        raise UsageError(
            f"{path} was edited, or not written by `task aggregate`, so it is not replaced. Make the same "
            "edits in the raw files and move this one away, or choose another name with -o."
        )
