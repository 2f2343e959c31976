"""task init, aggregate, audit, release and export."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import concretext
from concretext.cli.evaluation import protected
from concretext.cli.options import FormatOption, GoldOption, LangOption, OutputOption, SeedOption, TaskOption
from concretext.cli.output import Output
from concretext.errors import UsageError
from concretext.progress import log
from concretext.statistics import DEFAULT_RESAMPLES
from concretext.tasks import DEFAULT_TASK

app = Typer(help="Organize a task: from raw ratings to gold, a kit and a competition.", no_args_is_help=True)

SplitsOption = Annotated[int, Option("--resamples", metavar="N", help="Random splits of the raters.")]
ExcludeOption = Annotated[
    list[str] | None, Option(metavar="NAME", help="A rater, or a wide file's column, to skip. Repeatable.")
]
KeepOption = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Another column for participants to see. Repeatable.")
]
TextFormatOption = Annotated[
    str | None,
    Option("--format", metavar="FORMAT", help="Of the report: table, json, csv, markdown or latex."),
]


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
) -> None:
    """Write a task folder, with made-up items and ratings to try every step on."""
    chosen = folder or task
    if not chosen:
        raise UsageError("Name the folder to write, as in `concretext task init my-task`.")
    concretext.init_task(
        chosen, languages=lang or "en", scale=scale, breakdown=breakdown or "POS", title=title
    )
    log.info(
        "Wrote %s. Put your own items and ratings in %s, then run `task aggregate`.", chosen, chosen / "raw"
    )


@app.command()
def aggregate(
    ratings: Annotated[
        list[Path] | None,
        Argument(metavar="[RATINGS]...", help="Long or wide. Default: the task's raw/ratings*."),
    ] = None,
    task: TaskOption = DEFAULT_TASK,
    items: Annotated[
        list[Path] | None, Option(metavar="FILE", help="The rated items. Default: the task's raw/items*.")
    ] = None,
    lang: LangOption = None,
    exclude: ExcludeOption = None,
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
    """Turn raw ratings into gold, and report their reliability."""
    destination = Output(format, None)
    report = concretext.aggregate(
        ratings, output, task=task, items=items, lang=lang, exclude=exclude,
        min_ratings=min_ratings, resamples=resamples, seed=seed,
    )  # fmt: skip
    destination.show(report)


@app.command()
def audit(
    task: TaskOption = DEFAULT_TASK,
    split: Annotated[str | None, Option("--split", metavar="SPLIT", help="Default: all of them.")] = None,
    gold: GoldOption = None,
    lang: LangOption = None,
    ratings: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Raw ratings, for the figures on raters. Repeatable.")
    ] = None,
    exclude: ExcludeOption = None,
    resamples: SplitsOption = DEFAULT_RESAMPLES,
    seed: SeedOption = 0,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Describe the data and look for faults. Exits 1 if it finds any."""
    destination = Output(format, output, protected(task, gold, ratings, Path(task).glob("raw/*")))
    report = concretext.audit(
        task, split=split, gold=gold, lang=lang, ratings=ratings, exclude=exclude or (),
        resamples=resamples, seed=seed,
    )  # fmt: skip
    destination.show(report)
    raise Exit(1 if report.findings else 0)


@app.command()
def release(
    task: TaskOption = DEFAULT_TASK,
    gold: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Rated items to divide. Default: the task's pool.")
    ] = None,
    trial: Annotated[float | None, Option(metavar="SHARE", help="Of the items. Default: 0.2.")] = None,
    by: Annotated[
        str | None, Option(metavar="target|item", help="What stays on one side. Default: target.")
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
    """Draw the trial and test splits if there are none, and write the participants' kit."""
    destination = Output(format, None)
    destination.show(
        concretext.release(
            task, output, gold=gold, trial=trial, by=by, seed=seed, keep=keep or (), refresh=refresh
        )
    )


@app.command()
def export(
    task: TaskOption = DEFAULT_TASK,
    to: Annotated[str, Option(metavar="PLATFORM", help="Only codabench.")] = "codabench",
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
        task, output, to=to, lang=lang, start=start, keep=keep or (), logo=logo, terms=terms, wheels=wheels
    )
    log.info("Wrote %s. It holds the test ratings: upload it to Codabench, and share it with nobody.", bundle)
