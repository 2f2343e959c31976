"""Our figures beside the published ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from concretext.errors import ConcretextError
from concretext.evaluation.results import METRIC_TITLES, method_note, metric_cells
from concretext.reports import Cell, Report, Section
from concretext.reports.report import Record
from concretext.running.training import TRAINING_SPLIT
from concretext.statistics import METRICS
from concretext.statistics.bootstrap import Resampling
from concretext.tasks.task import Task


@dataclass
class Entry:
    """One system in one language: it ends with a `result` or an `error`."""

    team: str
    system: str
    language: str
    published: Record
    split: str = ""
    folds: int | None = None
    result: Record = field(default_factory=dict)
    signature: str = ""
    error: ConcretextError | None = None

    def record(self) -> Record:
        record = {key: getattr(self, key) for key in ("team", "system", "language", "split", "folds")}
        record["n"] = self.result["n"]
        for metric in METRICS:
            record |= {key: self.result[key] for key in (metric, f"{metric}_ci")}
            record[f"published_test_{metric}"] = self.published[metric]
        return record | {"signature": self.signature}


@dataclass(repr=False)
class RosterReport(Report):
    task: Task
    resampling: Resampling
    entries: Sequence[Entry]

    @property
    def exit_code(self) -> int:
        """0 if every system ran; 2 if all that stopped the others was something missing."""
        return min((entry.error.exit_code for entry in self.entries if entry.error), default=0)

    def to_dict(self) -> Record:
        failed = [
            {"system": entry.system, "language": entry.language, "reason": str(entry.error)}
            for entry in self.entries
            if entry.error
        ]
        results = [entry.record() for entry in self.entries if entry.result]
        return {"task": self.task.name, "results": results, "not_run": failed}

    def sections(self) -> list[Section]:
        by_language: dict[str, list[Entry]] = {}
        for entry in self.entries:
            if entry.result:
                by_language.setdefault(entry.language, []).append(entry)
        sections = [section for entries in by_language.values() for section in self._sections(entries)]
        if failed := [list(failure.values()) for failure in self.to_dict()["not_run"]]:
            sections.append(Section("Not run", ["System", "Language", "Reason"], failed))
        return sections

    def _sections(self, entries: Sequence[Entry]) -> list[Section]:
        first = entries[0]
        title = f"{self.task.title}: {first.language}, {first.split} set, {first.result['n']:,} items"
        note, published = method_note(self.task, self.resampling), "Published"
        if first.split == TRAINING_SPLIT:
            published = "Published (test)"
            note += " Published figures are for the test set, so they do not compare directly."
        rows = []
        for entry in entries:
            row: list[Cell] = [entry.team, entry.system + " (cross-validated)" * bool(entry.folds)]
            for metric, ours in zip(METRICS, metric_cells(entry.result), strict=True):
                row += [ours, entry.published[metric]]
            rows.append(row)
        columns = ["Team", "System", *(name for metric in METRIC_TITLES for name in (metric, published))]
        return [Section(title, columns, rows, note.strip()), Section("", [], [], first.signature)]
