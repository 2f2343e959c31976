"""The command line: a thin shell over the Python API. Commands import what they need when they run."""

import logging
import signal
import sys

import typer

from concretext.cli import data, evaluation, rate, systems, task
from concretext.errors import ConcretextError
from concretext.progress import log
from concretext.version import __version__

app = typer.Typer(
    help="Rate concreteness in context, and run a shared task on it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(rate.app)
app.add_typer(evaluation.app)
app.add_typer(systems.app)
app.add_typer(data.app, name="data")
app.add_typer(task.app, name="task")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"concretext {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    handler = logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    # Being terminated unwinds like Ctrl-C, so that half-written drafts are removed.
    on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # `*` marks words and matches columns, so Windows must not expand it.
        app(arguments, prog_name="concretext", windows_expand_args=False)
    except ConcretextError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(f"{error}. Check the path, its permissions and the free space on its disk.", 2)
    except MemoryError:
        _fail("Out of memory. Use a smaller input, or fewer resamples.", 1)
    finally:
        signal.signal(signal.SIGTERM, on_terminate)
        log.removeHandler(handler)
        log.propagate = True


def _fail(message: str, exit_code: int) -> None:
    from concretext.reports.section import printable

    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)
    sys.exit(exit_code)
