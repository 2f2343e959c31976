"""validate, pack, score, compare, leaderboard and analyze."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import concretext
from concretext.cli.options import (
    ClipOption,
    FormatOption,
    GoldOption,
    LangOption,
    OutputOption,
    ResampleOption,
    ResamplesOption,
    SeedOption,
    SplitOption,
    TaskOption,
)
from concretext.cli.output import Output
from concretext.progress import log
from concretext.statistics import DEFAULT_RESAMPLES
from concretext.tasks import DEFAULT_TASK

app = Typer()

Runs = Annotated[list[Path], Argument(metavar="RUN...", help="TSV, CSV, JSON Lines, xlsx or zip files.")]
Submissions = Annotated[
    Path | None,
    Argument(
        metavar="DIR",
        help="Holds TEAM/ folders or TEAM.zip files, or is Codabench's download. "
        "Default: the task's examples.",
    ),
]
PhaseOption = Annotated[str | None, Option(metavar="NAME", help="Use this phase's split, dates and limit.")]
PublishedOption = Annotated[bool, Option("--published", help="Add the task's published results.")]
TimesOption = Annotated[
    Path | None,
    Option(metavar="FILE", help="When each file came in: columns FILE and TIME, or Codabench's CSV."),
]
UnofficialOption = Annotated[bool, Option("--unofficial", help="Also score late, replaced and excess runs.")]


@app.command()
def validate(
    runs: Runs,
    task: TaskOption = DEFAULT_TASK,
    split: SplitOption = None,
    gold: GoldOption = None,
    lang: LangOption = None,
    clip: ClipOption = False,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Check runs against the items, which need no ratings."""
    destination = Output(format, output, task, runs, gold)
    report = concretext.validate(runs, task=task, split=split, gold=gold, lang=lang, clip=clip)
    for warning in report.warnings:
        log.warning("%s", warning)
    destination.show(report)
    raise Exit(0 if report.valid else 1)


@app.command()
def pack(
    runs: Runs,
    output: Annotated[Path, Option("--output", "-o", metavar="TEAM.zip", help="The archive to write.")],
    task: TaskOption = DEFAULT_TASK,
    split: SplitOption = None,
    gold: GoldOption = None,
    lang: LangOption = None,
    clip: ClipOption = False,
    track: Annotated[str, Option(metavar="NAME", help="If the task has several tracks.")] = "",
    description: Annotated[str, Option(metavar="TEXT", help="One line for the leaderboard.")] = "",
) -> None:
    """Validate runs and put them in one archive to hand in."""
    names = concretext.pack(
        runs, output, task=task, split=split, gold=gold, lang=lang, clip=clip, track=track,
        description=description,
    )  # fmt: skip
    log.info("Wrote %s: %s", output, ", ".join(names))


@app.command()
def score(
    runs: Runs,
    task: TaskOption = DEFAULT_TASK,
    split: SplitOption = None,
    gold: GoldOption = None,
    lang: LangOption = None,
    resamples: ResamplesOption = DEFAULT_RESAMPLES,
    resample: ResampleOption = "target",
    seed: SeedOption = 0,
    clip: ClipOption = False,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Validate and score runs, with intervals."""
    destination = Output(format, output, task, runs, gold)
    report = concretext.score(
        runs, task=task, split=split, gold=gold, lang=lang,
        resamples=resamples, resample=resample, seed=seed, clip=clip,
    )  # fmt: skip
    destination.show(report)


@app.command()
def compare(
    first: Annotated[Path, Argument(metavar="A", help="The run that the others are tested against.")],
    others: Annotated[list[Path], Argument(metavar="B [C...]")],
    task: TaskOption = DEFAULT_TASK,
    split: SplitOption = None,
    gold: GoldOption = None,
    lang: LangOption = None,
    resamples: ResamplesOption = DEFAULT_RESAMPLES,
    resample: ResampleOption = "target",
    seed: SeedOption = 0,
    clip: ClipOption = False,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Test the first run against each of the others. LaTeX and Markdown give a table for a paper."""
    destination = Output(format, output, task, [first, *others], gold)
    report = concretext.compare(
        first, *others, task=task, split=split, gold=gold, lang=lang,
        resamples=resamples, resample=resample, seed=seed, clip=clip,
    )  # fmt: skip
    destination.show(report)


@app.command()
def leaderboard(
    folder: Submissions = None,
    task: TaskOption = DEFAULT_TASK,
    split: SplitOption = None,
    phase: PhaseOption = None,
    gold: GoldOption = None,
    lang: LangOption = None,
    resamples: ResamplesOption = DEFAULT_RESAMPLES,
    resample: ResampleOption = "target",
    seed: SeedOption = 0,
    clip: ClipOption = False,
    published: PublishedOption = False,
    times: TimesOption = None,
    unofficial: UnofficialOption = False,
    exact: Annotated[
        bool, Option("--exact", help="Full precision, nothing withheld. Keep it private.")
    ] = False,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Score every team's runs and rank the teams."""
    destination = Output(format, output, task, _submitted(folder), gold, [folder, times])
    report = concretext.leaderboard(
        folder, task=task, split=split, phase=phase, gold=gold, lang=lang, published=published, times=times,
        resamples=resamples, resample=resample, seed=seed, clip=clip, unofficial=unofficial, exact=exact,
    )  # fmt: skip
    destination.show(report)


@app.command()
def analyze(
    folder: Submissions = None,
    task: TaskOption = DEFAULT_TASK,
    split: SplitOption = None,
    phase: PhaseOption = None,
    gold: GoldOption = None,
    lang: LangOption = None,
    resamples: ResamplesOption = DEFAULT_RESAMPLES,
    resample: ResampleOption = "target",
    seed: SeedOption = 0,
    clip: ClipOption = False,
    published: PublishedOption = False,
    times: TimesOption = None,
    unofficial: UnofficialOption = False,
    exact: Annotated[bool, Option("--exact", help="An analysis always is.")] = False,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Analyse all the teams' runs, for the overview paper. It shows gold, so keep it private."""
    destination = Output(format, output, task, _submitted(folder), gold, [folder, times])
    report = concretext.analyze(
        folder, task=task, split=split, phase=phase, gold=gold, lang=lang, published=published, times=times,
        resamples=resamples, resample=resample, seed=seed, clip=clip, unofficial=unofficial,
    )  # fmt: skip
    destination.show(report)


def _submitted(folder: Path | None) -> Iterator[Path]:
    """An earlier report at the top of the folder may be written again; submissions may not."""
    held = folder.rglob("*") if folder else ()
    return (path for path in held if path.parent != folder or path.suffix not in (".html", ".md", ".tex"))
