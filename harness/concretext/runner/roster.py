"""Running each system that a task's published results name, and showing both figures."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from concretext.errors import ConcretextError, InputError, MissingError, UsageError, unknown_name
from concretext.evaluation.published import PublishedResult, published_results
from concretext.evaluation.results import Result, method_note
from concretext.evaluation.score import score
from concretext.progress import log
from concretext.registry.discovery import Registry
from concretext.registry.system import System
from concretext.reports import Cell, Report, Section
from concretext.reports.report import Record
from concretext.runner.batches import Batches
from concretext.runner.crossval import DEFAULT_FOLDS, out_of_fold
from concretext.runner.inputs import TRAINING_SPLIT, describe_training
from concretext.runner.run import make_run
from concretext.statistics.bootstrap import Resampling
from concretext.storage import file_hash, record_path
from concretext.tasks.gold import Gold
from concretext.tasks.items import Items
from concretext.tasks.languages import checked_language
from concretext.tasks.task import Task

REPORTED_SPLIT = "test"


@dataclass
class Entry:
    """One system in one language. After its run, it has a `result` or an `error`."""

    published: PublishedResult
    split: str = ""
    folds: int | None = None
    result: Result | None = None
    signature: str = ""
    error: ConcretextError | None = None

    @property
    def system(self) -> str:
        return self.published.system

    @property
    def language(self) -> str:
        return self.published.language

    def record(self, result: Result) -> Record:
        record: Record = {
            "team": self.published.reproduced_as,
            "system": self.system,
            "language": self.language,
        }
        record |= {"split": self.split, "folds": self.folds, "n": result.n}
        for name, figure in result.estimates.items():
            record |= {name: figure.value, f"{name}_ci": figure.ends()}
            record[f"published_test_{name}"] = self.published.estimates[name].value
        return record | {"signature": self.signature}


@dataclass(repr=False)
class RosterReport(Report):
    """The figures of each system that was run, beside the published ones."""

    task: Task
    resampling: Resampling
    entries: Sequence[Entry]

    @property
    def exit_code(self) -> int:
        """0 if every system ran, 2 if each failure was something missing, and otherwise 1."""
        return min((entry.error.exit_code for entry in self.entries if entry.error), default=0)

    def to_dict(self) -> Record:
        failed = [
            {"system": entry.system, "language": entry.language, "reason": str(entry.error)}
            for entry in self.entries
            if entry.error
        ]
        results = [entry.record(entry.result) for entry in self.entries if entry.result]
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
        first, metrics = entries[0], self.task.metrics
        results = [entry.result for entry in entries if entry.result]
        title = f"{self.task.title}: {first.language}, {first.split} set, {results[0].n:,} items"
        note, published = method_note(self.resampling, {}, self.task.notice), "Published"
        if first.split == TRAINING_SPLIT:
            published = "Published (test)"
            note += " Published figures are for the test set, so they do not compare directly."
        rows = []
        for entry, result in zip(entries, results, strict=True):
            row: list[Cell] = [
                entry.published.reproduced_as,
                entry.system + " (cross-validated)" * bool(entry.folds),
            ]
            for metric in metrics:
                row += [result.estimates[metric.name], entry.published.value(metric)]
            rows.append(row)
        columns = ["Team", "System", *(name for metric in metrics for name in (metric.title, published))]
        return [Section(title, columns, rows, note.strip()), Section("", [], [], first.signature)]


@dataclass
class Roster:
    task: Task
    registry: Registry
    root: Path
    resampling: Resampling
    fresh: bool

    def reproduce(self, systems: Sequence[str] | None, lang: str | None) -> RosterReport:
        """A system that fails is reported, and the rest go on."""
        entries = self._entries(systems, checked_language(self.task, lang))
        for language in dict.fromkeys(entry.language for entry in entries):
            members = [entry for entry in entries if entry.language == language]
            try:
                split, items = self._items(language)
            except MissingError as error:
                for entry in members:
                    entry.error = error
                continue
            for entry in members:
                entry.split = split
                try:
                    self._measure(entry, self._run(entry, items))
                except ConcretextError as error:
                    log.warning("%s (%s) was not run: %s", entry.system, language, error)
                    entry.error = error
        return RosterReport(self.task, self.resampling, entries)

    def _entries(self, systems: Sequence[str] | None, lang: str | None) -> list[Entry]:
        rows = published_results(self.task, REPORTED_SPLIT) if self.task.published else []
        entries = [Entry(row) for row in rows if row.system and not row.subset.column]
        roster = {entry.system for entry in entries}
        chosen = {name.lower() for name in ([systems] if isinstance(systems, str) else systems or roster)}
        for name in chosen - roster:
            raise unknown_name(f"{self.task.name} system", name, roster)
        entries = [entry for entry in entries if entry.system in chosen and lang in (None, entry.language)]
        if not entries:
            raise UsageError(
                f"No published result of {self.task.name} names such a system. There is nothing to run."
            )
        return entries

    def _items(self, language: str) -> tuple[str, Items]:
        try:
            return REPORTED_SPLIT, Gold(self.task, REPORTED_SPLIT)[language]
        except MissingError as error:
            trial = Gold(self.task, TRAINING_SPLIT)[language]
            log.warning("The %s trial set stands in for the test set. %s", language, error)
            return TRAINING_SPLIT, trial

    def _run(self, entry: Entry, items: Items) -> Path:
        """Trial runs get a folder of their own, so that no leaderboard mixes them with test runs."""
        seed, on_trial = self.resampling.seed, entry.split == TRAINING_SPLIT
        system = System.create(self.registry.system(entry.system), {}, seed)
        system.adopt_scale(self.task.scale)
        system.declaration.require_languages([entry.language])
        folder = self.root / _folder_name(self.task.name + f"-{TRAINING_SPLIT}" * on_trial)
        path = (
            folder
            / _folder_name(entry.published.reproduced_as)
            / f"{system.name}_{entry.language.upper()}.tsv"
        )
        training = (
            [Gold(self.task, TRAINING_SPLIT)[entry.language].with_ratings()] if system.needs_fitting else []
        )
        entry.folds = DEFAULT_FOLDS if on_trial and training else None
        scored = [Batches.of(items)]
        made_from = system.digest([entry.language], scored[0].describe(), describe_training(training), seed)
        if not self.fresh and made_from and _is_current(path, made_from):
            log.info("Keeping %s, which is up to date.", path)
            return path
        log.info("Running %s on the %s %s set.", system.name, entry.language, entry.split)
        if entry.folds:
            result = out_of_fold(system, [items], entry.folds, seed)
        else:
            result = make_run(system, scored, training, seed, fresh=self.fresh)
        result.record["made_from"] = made_from
        result.write(path)
        return path

    def _measure(self, entry: Entry, path: Path) -> None:
        report = score(
            path,
            task=self.task,
            split=entry.split,
            resamples=self.resampling.resamples,
            seed=self.resampling.seed,
        )
        entry.result, entry.signature = report.results[0], report.signature


def _is_current(run: Path, made_from: str) -> bool:
    """Whether the run is whole, and its record has this digest of the system and the items."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(record_path(run).read_bytes())
        return (record["made_from"], record["run_sha256"]) == (made_from, file_hash(run))
    return False


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[^./\\][^/\\]*", name):
        raise InputError(f"{name!r} cannot name a folder. Correct it in the task's files.")
    return name
