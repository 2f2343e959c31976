"""Results as tables, in every output format."""

from concretext.reports.report import FORMATS, Report, TableReport
from concretext.reports.section import Cell, Estimate, Section

__all__ = ["FORMATS", "Cell", "Estimate", "Report", "Section", "TableReport"]
