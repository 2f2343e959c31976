"""Where a report goes, and in which format."""

import sys
from collections.abc import Iterable
from pathlib import Path

from concretext.errors import UsageError, unknown_name
from concretext.reports import FORMATS, Report
from concretext.storage import PathLike, refuse_overwrite, write_file

FORMAT_OF_SUFFIX = {".json": "json", ".csv": "csv", ".md": "markdown", ".tex": "latex", ".html": "html"}
UNWRITTEN_SUFFIXES = (".xlsx", ".xls", ".pdf", ".docx", ".png", ".zip", ".gz")


class Output:
    """Make one before the work, so that a wrong format or destination is refused at once."""

    def __init__(self, format: str | None, path: Path | None, inputs: Iterable[PathLike] = ()) -> None:
        self.format = (format or FORMAT_OF_SUFFIX.get(path.suffix.lower() if path else "", "table")).lower()
        self.path = path
        if self.format not in FORMATS:
            raise unknown_name("format", self.format, FORMATS)
        if path and path.suffix.lower() in UNWRITTEN_SUFFIXES:
            raise UsageError(f"No report is {path.suffix}. Use {', '.join(FORMAT_OF_SUFFIX)}.")
        if path:
            refuse_overwrite(path, inputs)

    def show(self, report: Report) -> None:
        self.write(report.render(self.format))

    def write(self, text: str) -> None:
        if self.path:
            write_file(self.path, text)
        else:
            encoding = sys.stdout.encoding or "utf-8"
            sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
