"""systems, new-system, check-system, run, crossval and reproduce."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import concretext
from concretext.cli.options import (
    FormatOption,
    LangOption,
    OutputOption,
    ResampleOption,
    ResamplesOption,
    SeedOption,
    TaskOption,
)
from concretext.cli.output import Output
from concretext.errors import UsageError
from concretext.progress import log
from concretext.registry.parameters import parse_settings
from concretext.statistics import DEFAULT_RESAMPLES
from concretext.tasks import DEFAULT_TASK

app = Typer()

SystemArgument = Annotated[str, Argument(metavar="SYSTEM", help="A name, or a folder written by --save.")]
PluginsOption = Annotated[
    list[Path] | None, Option("--plugins", metavar="DIR", help="A plug-in, or a folder of them. Repeatable.")
]
SetOption = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Sets a parameter. Repeatable.")
]


def system_files(
    system: str, plugins: list[Path] | None, settings: list[str] | None, task: str
) -> Iterator[Path]:
    """The files that a system reads. It is opened only if they are asked for."""
    from concretext.registry.loading import open_system
    from concretext.tasks.loading import load_task

    opened = open_system(system, plugins, parse_settings(settings), seed=0)
    yield from opened.footprint(load_task(task).languages).files()


@app.command()
def systems(plugins: PluginsOption = None, format: FormatOption = None, output: OutputOption = None) -> None:
    """List the systems, and what each still needs."""
    report = concretext.list_systems(plugins)
    sources = (path for system in report.registry.systems.values() for path in system.folder.iterdir())
    Output(format, output, DEFAULT_TASK, sources).show(report)
    for problem in report.registry.problems:
        log.warning("%s", problem)


@app.command()
def run(
    system: SystemArgument,
    items: Annotated[str, Argument(metavar="ITEMS", help="A file of items, or a split of the task.")],
    output: Annotated[Path, Option("--output", "-o", metavar="RUN", help="The run to write.")],
    task: TaskOption = DEFAULT_TASK,
    lang: LangOption = None,
    train: Annotated[
        list[str] | None, Option(metavar="FILE", help="Rated items, or a split, to fit on. Repeatable.")
    ] = None,
    settings: SetOption = None,
    seed: SeedOption = 0,
    save: Annotated[Path | None, Option(metavar="DIR", help="Keep the fitted system here.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Keep no scores from an interrupted run.")] = False,
    plugins: PluginsOption = None,
) -> None:
    """Score items with a system, and record how."""
    result = concretext.run(
        system, items, output, task=task, lang=lang, train=train,
        parameters=parse_settings(settings), seed=seed, save=save, fresh=fresh, plugins=plugins,
    )  # fmt: skip
    log.info("Wrote %s: %s items", output, " and ".join(f"{len(p):,} {p.language}" for p in result.parts))


@app.command()
def check_system(
    system: SystemArgument,
    task: TaskOption = "sample",
    lang: LangOption = None,
    settings: SetOption = None,
    seed: SeedOption = 0,
    plugins: PluginsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Check that a system keeps the predictor's contract."""
    destination = Output(format, output, task, system_files(system, plugins, settings, task))
    report = concretext.check_system(
        system, parameters=parse_settings(settings), task=task, lang=lang, seed=seed, plugins=plugins
    )
    destination.show(report)
    raise Exit(0 if report.passed else 1)


@app.command()
def new_system(
    name: str,
    plugins: Annotated[Path, Option("--plugins", metavar="DIR", help="Where to write it.")] = Path("systems"),
) -> None:
    """Write a working plug-in to start from."""
    folder = concretext.new_system(name, plugins)
    command = shlex.join(["concretext", "check-system", name.lower(), "--plugins", str(plugins)])
    log.info("Wrote %s. Edit its predictor.py, then run: %s", folder, command)


@app.command()
def crossval(
    system: SystemArgument,
    files: Annotated[list[str], Argument(metavar="FILE...", help="Rated items, or splits of the task.")],
    task: TaskOption = DEFAULT_TASK,
    lang: LangOption = None,
    folds: Annotated[int, Option(metavar="N", help="No fold splits a target lemma.")] = 5,
    settings: SetOption = None,
    resamples: ResamplesOption = DEFAULT_RESAMPLES,
    resample: ResampleOption = "target",
    seed: SeedOption = 0,
    run: Annotated[Path | None, Option("--run", metavar="RUN", help="Also write the scores here.")] = None,
    plugins: PluginsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Measure a system on rated items, by cross-validation."""
    if run and output and run.resolve() == output.resolve():
        raise UsageError("--run and -o name the same file. Give the scores and the report one each.")
    destination = Output(format, output, task, files, system_files(system, plugins, settings, task))
    report = concretext.crossval(
        system, files, task=task, lang=lang, folds=folds, parameters=parse_settings(settings),
        resamples=resamples, resample=resample, seed=seed, run=run, plugins=plugins,
    )  # fmt: skip
    destination.show(report)


@app.command()
def reproduce(
    study: Annotated[str, Argument(metavar="NAME", help="A task with published results, or an experiment.")],
    into: Annotated[Path, Option(metavar="DIR", help="Files go in DIR/NAME.")] = Path("reproduced"),
    system: Annotated[list[str] | None, Option(metavar="NAME", help="Only this system. Repeatable.")] = None,
    lang: Annotated[str | None, Option(metavar="CODE", help="Only this language.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Make runs again even if they are up to date.")] = False,
    settings: SetOption = None,
    resamples: ResamplesOption = DEFAULT_RESAMPLES,
    seed: SeedOption = 0,
    plugins: PluginsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Obtain published results again, and show ours beside them."""
    task = study if Path(study, "task.toml").is_file() else DEFAULT_TASK
    # A study may pass a setting to any system, so each is read both as a name and as a command.
    given = parse_settings(settings)
    words = (word for line in given.values() for word in re.split(r"[\s,='\"]", line))
    destination = Output(format, output, task, given.values(), words)
    report = concretext.reproduce(
        study, into=into, systems=system, lang=lang, fresh=fresh, settings=parse_settings(settings),
        resamples=resamples, seed=seed, plugins=plugins,
    )  # fmt: skip
    destination.show(report)
    raise Exit(getattr(report, "exit_code", 0))
