"""task init, batches, aggregate, audit, release, export and publish."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer
from typer.core import TyperCommand

import concretext
from concretext.cli.options import FormatOption, GoldOption, LangOption, OutputOption, SeedOption, TaskOption
from concretext.cli.output import Output
from concretext.errors import UsageError
from concretext.progress import log
from concretext.statistics import DEFAULT_RESAMPLES
from concretext.tasks import DEFAULT_TASK

app = Typer(help="Organize a task: from raw ratings to gold, a kit and a competition.", no_args_is_help=True)

SplitsOption = Annotated[int, Option("--resamples", metavar="N", help="Random splits of the raters.")]
RaterOption = Annotated[str | None, Option(metavar="COL", help="The column of rater ids, if there is one.")]
ItemOption = Annotated[list[str] | None, Option(metavar="COL...", help="The columns that identify an item.")]
RatingOption = Annotated[str | None, Option(metavar="COL", help="The column of ratings, one in each row.")]
RatingColumnsOption = Annotated[
    list[str] | None, Option(metavar="GLOB...", help="A wide table's rating columns, as in 'rater_*'.")
]
WhereOption = Annotated[
    list[str] | None, Option(metavar="COL=VALUE...", help="Read only such rows. COL!=VALUE works too.")
]
RawScaleOption = Annotated[
    tuple[float, float] | None, Option(metavar="MIN MAX", help="The raters' scale, if it is not the task's.")
]
ExcludeOption = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="A rater, or a wide table's row or column, to skip. Repeatable."),
]
MissingOption = Annotated[
    list[str] | None, Option(metavar="CODE...", help="Codes that stand for no answer, such as -99.")
]
KeepOption = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Another column for participants to see. Repeatable.")
]
TextFormatOption = Annotated[
    str | None,
    Option("--format", metavar="FORMAT", help="Of the report: table, json, csv, markdown or latex."),
]

LIST_OPTIONS = ("--item", "--rating-columns", "--where", "--missing")


class ListOptionsCommand(TyperCommand):
    """Reads `--item A B` as `--item A --item B`. The list ends at the next option, or at a file's name."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        repeated: list[str] = []
        for word in args:
            follows_value = len(repeated) > 1 and repeated[-2] in LIST_OPTIONS
            is_option = word.startswith("-") and not word[1:2].isdecimal()
            if follows_value and not is_option and not os.path.isfile(word):  # noqa: PTH113
                repeated.append(repeated[-2])
            repeated.append(word)
        return super().parse_args(ctx, repeated)


@app.command()
def init(
    folder: Annotated[Path | None, Argument(metavar="FOLDER", help="A new or empty folder.")] = None,
    task: Annotated[Path | None, Option(metavar="FOLDER", help="The same, as an option.")] = None,
    lang: Annotated[list[str] | None, Option(metavar="CODE", help="Repeatable. Default: en.")] = None,
    scale: Annotated[tuple[float, float], Option(metavar="MIN MAX", help="The ends of the scale.")] = (1, 7),
    breakdown: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Break results down by it. Repeatable. Default: POS.")
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="Default: the folder's name.")] = None,
    qualtrics: Annotated[
        bool, Option("--qualtrics", help="Lay the made-up ratings out as a Qualtrics export.")
    ] = False,
) -> None:
    """Write a task folder, with made-up items and ratings to try every step on."""
    chosen = folder or task
    if not chosen:
        raise UsageError("Name the folder to write, as in `concretext task init my-task`.")
    concretext.init_task(
        chosen,
        languages=lang or "en",
        scale=scale,
        breakdown=breakdown or "POS",
        title=title,
        qualtrics=qualtrics,
    )
    log.info(
        "Wrote %s. Put your own items and ratings in %s, then run `task aggregate`.", chosen, chosen / "raw"
    )


@app.command()
def batches(
    raters: Annotated[int, Option(metavar="N", help="How many raters each item needs.")],
    size: Annotated[int, Option(metavar="N", help="The most items in a list, besides the checks.")],
    task: TaskOption = DEFAULT_TASK,
    checks: Annotated[Path | None, Option(metavar="FILE", help="Attention checks for every list.")] = None,
    lang: LangOption = None,
    seed: SeedOption = 0,
    format: TextFormatOption = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Default: TASK-batches.")
    ] = None,
) -> None:
    """Put the items that still need ratings into lists for a survey."""
    destination = Output(format)
    destination.show(
        concretext.batches(task, output, raters=raters, size=size, checks=checks, lang=lang, seed=seed)
    )


@app.command(cls=ListOptionsCommand)
def aggregate(
    ratings: Annotated[
        list[Path] | None,
        Argument(metavar="[RATINGS]...", help="Tables or exports. Default: the task's raw/ratings*."),
    ] = None,
    task: TaskOption = DEFAULT_TASK,
    items: Annotated[
        list[Path] | None, Option(metavar="FILE", help="The rated items. Default: the task's raw/items*.")
    ] = None,
    lang: LangOption = None,
    rater: RaterOption = None,
    item: ItemOption = None,
    rating: RatingOption = None,
    rating_columns: RatingColumnsOption = None,
    where: WhereOption = None,
    raw_scale: RawScaleOption = None,
    exclude: ExcludeOption = None,
    missing: MissingOption = None,
    min_ratings: Annotated[
        int | None, Option(metavar="N", help="Flag items with fewer. Default: half the median, at least 3.")
    ] = None,
    resamples: SplitsOption = DEFAULT_RESAMPLES,
    seed: SeedOption = 0,
    format: TextFormatOption = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="GOLD.tsv", help="Default: the task's pool.")
    ] = None,
) -> None:
    """Turn raw ratings into gold, and report their reliability. How to read them is remembered."""
    destination = Output(format)
    report = concretext.aggregate(
        ratings, output, task=task, items=items, lang=lang, rater=rater, item=item, rating=rating,
        rating_columns=rating_columns, where=where, raw_scale=raw_scale, exclude=exclude,
        missing=missing, min_ratings=min_ratings, resamples=resamples, seed=seed,
    )  # fmt: skip
    destination.show(report)


@app.command(cls=ListOptionsCommand)
def audit(
    task: TaskOption = DEFAULT_TASK,
    split: Annotated[str | None, Option("--split", metavar="SPLIT", help="Default: all of them.")] = None,
    gold: GoldOption = None,
    lang: LangOption = None,
    ratings: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Repeatable. Default: the task's raw/ratings*.")
    ] = None,
    rater: RaterOption = None,
    item: ItemOption = None,
    rating: RatingOption = None,
    rating_columns: RatingColumnsOption = None,
    where: WhereOption = None,
    raw_scale: RawScaleOption = None,
    exclude: ExcludeOption = None,
    missing: MissingOption = None,
    resamples: SplitsOption = DEFAULT_RESAMPLES,
    seed: SeedOption = 0,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Describe the data and look for faults. Exits 1 if it finds any."""
    destination = Output(format, output, task, gold, ratings)
    report = concretext.audit(
        task, split=split, gold=gold, lang=lang, ratings=ratings, rater=rater, item=item, rating=rating,
        rating_columns=rating_columns, where=where, raw_scale=raw_scale, exclude=exclude,
        missing=missing, resamples=resamples, seed=seed,
    )  # fmt: skip
    destination.show(report)
    raise Exit(1 if report.findings else 0)


@app.command()
def release(
    task: TaskOption = DEFAULT_TASK,
    phase: Annotated[
        str | None, Option(metavar="NAME", help="Whose kit to write. Default: the first.")
    ] = None,
    gold: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Rated items to divide. Default: the task's pool.")
    ] = None,
    train: Annotated[float | None, Option(metavar="SHARE", help="Of the items. Default: 0.")] = None,
    trial: Annotated[float | None, Option(metavar="SHARE", help="Of the items. Default: 0.2.")] = None,
    dev: Annotated[
        float | None, Option(metavar="SHARE", help="Of the items. Default: 0.2 if a phase needs it.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="target|item", help="What stays in one split. Default: target.")
    ] = None,
    together: Annotated[
        str | None,
        Option(metavar="COLUMN|none", help="Rows with one value stay in one split, in any language."),
    ] = None,
    add: Annotated[
        str | None, Option(metavar="SPLIT", help="Put the items that are in no split here.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Seeds the split. Default: 0.")] = None,
    keep: KeepOption = None,
    refresh: Annotated[
        bool, Option("--refresh", help="Carry a changed pool into the existing split.")
    ] = False,
    format: TextFormatOption = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="KIT", help="A folder or a .zip. Default: TASK-kit.")
    ] = None,
) -> None:
    """Draw the splits if there are none, and write the participants' kit."""
    destination = Output(format)
    report = concretext.release(
        task, output, phase=phase, gold=gold, trial=trial, dev=dev, by=by, seed=seed, keep=keep or (),
        refresh=refresh, train=train, together=together, add=add,
    )  # fmt: skip
    destination.show(report)


@app.command()
def export(
    task: TaskOption = DEFAULT_TASK,
    to: Annotated[str, Option(metavar="PLATFORM", help="Only codabench.")] = "codabench",
    phase: Annotated[str | None, Option(metavar="NAME", help="Export just this one. Default: all.")] = None,
    lang: Annotated[str | None, Option(metavar="CODE", help="Make a competition of one language.")] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="With its zone. Default: now.")] = None,
    keep: KeepOption = None,
    logo: Annotated[Path | None, Option(metavar="FILE", help="A PNG or JPEG picture.")] = None,
    terms: Annotated[Path | None, Option(metavar="FILE", help="Your terms, in Markdown.")] = None,
    wheels: Annotated[Path | None, Option(metavar="DIR", help="The scorer's libraries, if offline.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="BUNDLE.zip", help="Default: TASK-codabench.zip.")
    ] = None,
) -> None:
    """Write a bundle that hosts the task, scored by this package's own code."""
    bundle = concretext.export_task(
        task, output, to=to, phase=phase, lang=lang, start=start, keep=keep or (), logo=logo, terms=terms,
        wheels=wheels,
    )  # fmt: skip
    log.info("Wrote %s. It holds the test ratings: upload it to Codabench, and share it with nobody.", bundle)


@app.command()
def publish(
    task: TaskOption = DEFAULT_TASK,
    keep: KeepOption = None,
    format: TextFormatOption = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="A folder or a .zip. Default: TASK-published."),
    ] = None,
) -> None:
    """Write a finished task with its ratings, for everyone."""
    destination = Output(format)
    destination.show(concretext.publish(task, output, keep=keep or ()))
