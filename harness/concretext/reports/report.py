"""What every report can do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from concretext.errors import UsageError, unknown_name
from concretext.reports import formats
from concretext.reports.section import Estimate, Section
from concretext.tables.writing import SEPARATORS

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("table", "json", "csv", "tsv", "markdown", "latex", "html")
SECTION_FORMATS = {"table": formats.as_terminal, "markdown": formats.as_markdown, "latex": formats.as_latex}

Record = dict[str, Any]
"""An object of a JSON document, or a row of a CSV file."""


class Report(ABC):
    """What every command returns. It prints as a table, in a terminal or a notebook."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """The tables that people read."""

    @abstractmethod
    def to_dict(self) -> Record:
        """The JSON document. Its `results` are the rows of the CSV file and the DataFrame."""

    def paper_sections(self) -> list[Section]:
        """The tables of the formats that are pasted into a paper: LaTeX and Markdown."""
        return self.sections()

    def records(self) -> list[Record]:
        """The rows of the CSV file, with each interval as two columns."""
        return [flattened(record) for record in self.to_dict()["results"]]

    def to_frame(self) -> "pd.DataFrame":
        """The report's rows as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.records())

    def to_html(self) -> str:
        """The report as one web page. Raises a `ConcretextError` if it has no such form."""
        raise UsageError("This report has no HTML form. Use table, json, csv, tsv, markdown or latex.")

    def render(self, format: str = "table") -> str:
        """The report as text.

        Args:
            format: `table`, `json`, `csv`, `tsv`, `markdown`, `latex` or `html`.

        Returns:
            The whole document.

        Raises:
            ConcretextError: If the report has no such format.
        """
        if format == "latex":
            return "\n\n".join(formats.latex_document(self.paper_sections())) + "\n"
        if format in SECTION_FORMATS:
            sections = self.paper_sections() if format == "markdown" else self.sections()
            return "\n\n".join(map(SECTION_FORMATS[format], sections)) + "\n"
        if format == "json":
            return formats.as_json(self.to_dict())
        if format in SEPARATORS:
            signature = {key: value for key, value in self.to_dict().items() if key == "signature"}
            records = [record | signature for record in self.records()]
            columns = list(dict.fromkeys(key for record in records for key in record))
            return "".join(formats.as_csv(columns, (list(map(one.get, columns)) for one in records), format))
        if format == "html":
            return self.to_html()
        raise unknown_name("format", format, FORMATS)

    def __repr__(self) -> str:
        return self.render().rstrip()

    def _repr_html_(self) -> str:
        return "".join(map(formats.as_html, self.sections()))


@dataclass(repr=False)
class TableReport(Report):
    """A report that is just its tables: the simplest result for a plug-in's experiment.

    Args:
        tables: The sections, in order.
        facts: Keys and values for the top of its JSON.
    """

    tables: Sequence[Section]
    facts: Mapping[str, Any] = field(default_factory=dict)

    def sections(self) -> list[Section]:
        return list(self.tables)

    def to_dict(self) -> Record:
        results = []
        several = sum(bool(table.rows) for table in self.tables) > 1
        for table in self.tables:
            for row in table.rows:
                record: Record = {"table": table.title} if several else {}
                for column, cell in zip(table.columns, row, strict=True):
                    key = column.lower().replace(" ", "_")
                    if isinstance(cell, Estimate):
                        record |= {key: cell.value, f"{key}_ci": cell.interval}
                    else:
                        record[key] = cell
                results.append(record)
        return {**self.facts, "results": results}


def flattened(record: Record) -> Record:
    """A record with each interval as two columns."""
    flat = {}
    for key, value in record.items():
        if key == "ci" or key.endswith("_ci"):
            flat[f"{key}_low"], flat[f"{key}_high"] = value or (None, None)
        else:
            flat[key] = value
    return flat
