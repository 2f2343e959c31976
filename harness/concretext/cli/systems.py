"""systems, run and check-system."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import concretext
from concretext.cli.evaluation import protected
from concretext.cli.options import FormatOption, LangOption, OutputOption, SeedOption, TaskOption
from concretext.cli.output import Output
from concretext.progress import log
from concretext.systems.parameters import parse_settings
from concretext.tasks import DEFAULT_TASK

app = Typer()

SystemArgument = Annotated[str, Argument(metavar="SYSTEM", help="A name, or a folder written by --save.")]
PluginsOption = Annotated[
    list[Path] | None, Option("--plugins", metavar="DIR", help="A plug-in, or a folder of them. Repeatable.")
]
SetOption = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Sets a parameter. Repeatable.")
]


@app.command()
def systems(plugins: PluginsOption = None, format: FormatOption = None, output: OutputOption = None) -> None:
    """List the systems, and what each still needs."""
    report = concretext.list_systems(plugins)
    sources = (path for system in report.registry.systems.values() for path in system.folder.iterdir())
    Output(format, output, sources).show(report)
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
    plugins: PluginsOption = None,
) -> None:
    """Score items with a system, and record how."""
    result = concretext.run(
        system, items, output, task=task, lang=lang, train=train,
        parameters=parse_settings(settings), seed=seed, save=save, plugins=plugins,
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
    destination = Output(format, output, protected(task))
    report = concretext.check_system(
        system, parameters=parse_settings(settings), task=task, lang=lang, seed=seed, plugins=plugins
    )
    destination.show(report)
    raise Exit(0 if report.passed else 1)
