"""The systems on offer, and what each still needs."""

from dataclasses import dataclass

from concretext.extras import install_command, missing_extras
from concretext.reports import Report, Section
from concretext.reports.report import Record
from concretext.systems.declarations import Declaration
from concretext.systems.registry import PluginFolders, Registry


@dataclass(repr=False)
class SystemsReport(Report):
    registry: Registry

    def to_dict(self) -> Record:
        experiments = [
            {"name": one.name, "summary": one.summary} for one in self.registry.experiments.values()
        ]
        return {
            "results": [_record(declared) for declared in self.registry.systems.values()],
            "experiments": experiments,
            "problems": self.registry.problems,
        }

    def records(self) -> list[Record]:
        return [
            {
                key: " ".join(map(str, value)) if isinstance(value, list) else value
                for key, value in row.items()
            }
            for row in self.to_dict()["results"]
        ]

    def sections(self) -> list[Section]:
        rows = [
            [row["name"], row["languages"], "yes" if row["must_fit"] else "no", row["state"], row["summary"]]
            for row in self.records()
        ]
        experiments = [[one.name, one.summary] for one in self.registry.experiments.values()]
        sections = [
            Section("", ["System", "Languages", "Must be fitted", "State", "What"], rows),
            Section("For `concretext reproduce`", ["Experiment", "What"], experiments),
        ]
        return [section for section in sections if section.rows]


def list_systems(plugins: PluginFolders = None) -> SystemsReport:
    """Every system that is bundled, installed or in `plugins`. None of them is imported."""
    return SystemsReport(Registry(plugins))


def _record(declared: Declaration) -> Record:
    missing = missing_extras(declared.extras)
    return {
        "name": declared.name,
        "summary": declared.summary,
        "languages": list(declared.languages),
        "state": f"needs {install_command(missing)}" if missing else "ready",
        "must_fit": declared.must_fit,
        "scale": [declared.scale.low, declared.scale.high],
        "extras": list(declared.extras),
        "resources": list(declared.resources),
        "training_data": declared.training_data,
        "citation": declared.citation,
        "default_for_rate": declared.default_for_rate,
    }
