"""Whether runs are valid."""

from dataclasses import asdict, dataclass

from concretext.evaluation.intake import GoldFiles, RunSources, check_runs
from concretext.reports import Cell, Report, Section
from concretext.reports.report import Record
from concretext.runs.checking import RunFile
from concretext.runs.faults import Fault
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.loading import TaskLike


@dataclass(repr=False)
class ValidationReport(Report):
    files: list[RunFile]

    @property
    def faults(self) -> list[Fault]:
        return [fault for part in self.files for fault in part.faults]

    @property
    def warnings(self) -> list[Fault]:
        return [warning for part in self.files for warning in part.warnings]

    @property
    def valid(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Record:
        return {
            "valid": self.valid,
            "results": [
                {
                    "file": part.file,
                    "language": part.language,
                    "valid": not part.faults,
                    "n": None if part.scores is None else len(part.scores),
                }
                for part in self.files
                if part.language or part.faults
            ],
            "faults": list(map(asdict, self.faults)),
            "warnings": list(map(asdict, self.warnings)),
        }

    def records(self) -> list[Record]:
        """A row for each fault, and one for each valid file."""
        document = self.to_dict()
        valid = [row for row in document["results"] if row["valid"]]
        return valid + [{"valid": False, **fault} for fault in document["faults"]]

    def sections(self) -> list[Section]:
        rows: list[list[Cell]] = [
            [row["file"], row["language"] or "?", row["n"], "valid" if row["valid"] else "invalid"]
            for row in self.to_dict()["results"]
        ]
        sections = [Section("", ["File", "Language", "Items", "Verdict"], rows)]
        if self.faults:
            sections.append(Section("", ["Faults"], [[str(fault)] for fault in self.faults]))
        return sections


def validate(
    runs: RunSources,
    *,
    task: TaskLike = DEFAULT_TASK,
    split: str = "test",
    gold: GoldFiles = None,
    lang: str | None = None,
    clip: bool = False,
) -> ValidationReport:
    """Check runs against items, which need no ratings. An invalid run is reported, not raised."""
    return ValidationReport(check_runs(runs, task, split, gold, lang, clip)[1])
