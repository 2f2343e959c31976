"""Where a report goes, and in which format."""

import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from concretext.errors import UsageError, unknown_name
from concretext.progress import clear_line
from concretext.reports import FORMATS, Report
from concretext.storage import writing
from concretext.tasks import DEFAULT_TASK

FORMAT_OF_SUFFIX = {
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".md": "markdown",
    ".tex": "latex",
    ".html": "html",
    ".htm": "html",
}
UNWRITTEN_SUFFIXES = (".xlsx", ".xls", ".pdf", ".docx", ".png", ".zip", ".gz")


class Output:
    """Make one before the work, so that a wrong format or destination is refused at once."""

    formats: tuple[str, ...] = FORMATS

    def __init__(
        self,
        format: str | None,
        path: Path | None = None,
        task: str = DEFAULT_TASK,
        *inputs: Iterable[object] | None,
    ) -> None:
        self.format = (format or FORMAT_OF_SUFFIX.get(path.suffix.lower() if path else "", "table")).lower()
        self.path = path
        if self.format not in self.formats:
            raise unknown_name("format", self.format, self.formats)
        if path:
            from concretext.outputs import check_output

            if path.suffix.lower() in UNWRITTEN_SUFFIXES and path.suffix.lower() != f".{self.format}":
                raise UsageError(
                    f"A report cannot be written as {path.suffix}. Use {', '.join(FORMAT_OF_SUFFIX)}."
                )
            check_output(path, task, chain.from_iterable(filter(None, inputs)))

    def show(self, report: Report) -> None:
        self.write([report.render(self.format)])

    def write(self, pieces: Iterable[str]) -> None:
        """Every format is UTF-8, except a table on standard output, which is in the terminal's encoding."""
        if self.path:
            with writing(self.path) as file:
                file.writelines(piece.encode() for piece in pieces)
            return
        encoding = sys.stdout.encoding if self.format in ("table", "text") else "utf-8"
        for piece in pieces:
            if sys.stdout.isatty():
                clear_line()
            sys.stdout.buffer.write(piece.encode(encoding, "backslashreplace"))
            if sys.stdout.isatty():
                sys.stdout.flush()
        sys.stdout.flush()
