"""The commands `data list`, `data fetch` and `data add`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from concretext import resources
from concretext.cli.options import FormatOption, OutputOption
from concretext.cli.output import Output
from concretext.progress import log
from concretext.reports import Section, TableReport
from concretext.storage import home

app = Typer(help="List, download and add gold sets, norms and corpora.", no_args_is_help=True)


@app.command("list")
def list_resources(format: FormatOption = None, output: OutputOption = None) -> None:
    """Show every resource, its terms, and whether you have it."""
    known = resources.catalogue().values()
    destination = Output(format, output)
    rows = [
        [
            resource.name,
            "present" if resource.is_present() else "add it" if resource.supplied else "fetch it",
            resource.summary,
            resource.citation,
            resource.terms,
        ]
        for resource in known
    ]
    columns = ["Resource", "State", "What", "Cite", "Terms"]
    destination.show(TableReport([Section("", columns, rows, f"Kept in {home()}")]))


@app.command()
def fetch(names: Annotated[list[str], Argument(metavar="RESOURCE...")]) -> None:
    """Download resources and check them by sha256."""
    for resource in list(map(resources.resource, names)):
        log.info("%s is ready in %s", resource.name, resources.fetch(resource.name)[0].parent)


@app.command()
def add(name: Annotated[str, Argument(metavar="RESOURCE")], path: Path) -> None:
    """Check your own copy of a resource, and copy it to where downloads are kept."""
    log.info("Added %s to %s", name, resources.add(name, path)[0].parent)
