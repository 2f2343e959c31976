"""Every check of a run file, in one pass."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import numpy as np

from concretext.errors import InputError, MissingError
from concretext.runs.blunders import misdirection
from concretext.runs.faults import Fault
from concretext.runs.matching import match
from concretext.runs.rows import header_faults, read_scores, shape_faults
from concretext.statistics.metrics import Floats
from concretext.tables.reading import TableLike, parse_table, refuse_empty
from concretext.tables.records import read_frame
from concretext.tables.sources import Source, read_sources
from concretext.tables.table import Table
from concretext.tasks.gold import Gold, languages_by_sentence
from concretext.tasks.languages import declared_languages, how_to_name_language

RECORD_SUFFIX = ".record.json"
"""Ends the name of the file that says how the run beside it was made."""
DOCUMENT = re.compile(r"(?i)(^(readme|licen[cs]e)\b|\.(md|pdf|docx?|py|ipynb|sh|log|html|png|jpe?g)$)")


@dataclass
class RunFile:
    """One language of one file. It has `scores`, in the gold's order, only if it is valid."""

    file: str
    language: str | None = None
    scores: Floats | None = None
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)
    missing_gold: MissingError | None = None


@dataclass(frozen=True)
class RunChecker:
    gold: Gold
    language: str | None = None
    """Overrides the language that a file states."""
    clip: bool = False

    def check(self, source: TableLike, frame_name: str = "run") -> list[RunFile]:
        """Check a DataFrame, a file, or each file of an archive."""
        if not isinstance(source, str | os.PathLike):
            return self._check_table(refuse_empty(read_frame(frame_name, source)))
        checked: list[RunFile] = []
        for table in self._tables(Path(source)):
            checked += [table] if isinstance(table, RunFile) else self._check_table(table)
        if not any(part.language or part.faults or part.missing_gold for part in checked):
            fault = Fault(str(source), "the archive is empty of runs.", "Make it with `concretext pack`.")
            checked.append(RunFile(str(source), faults=[fault]))
        return checked

    def _tables(self, path: Path) -> Iterator[Table | RunFile]:
        try:
            # `map` lets go of a large file's bytes before its checks begin.
            yield from filter(None, map(self._parse, read_sources(path)))
        except InputError as error:
            yield _unreadable(str(path), error)

    def _parse(self, source: Source) -> Table | RunFile | None:
        if source.member.endswith(RECORD_SUFFIX):
            return None
        if DOCUMENT.search(PurePath(source.member).name):
            return RunFile(source.name, warnings=[Fault(source.name, "not a run, so it was passed over.")])
        try:
            return parse_table(source, self.gold.task.known_columns)
        except InputError as error:
            return _unreadable(source.name, error)

    def _check_table(self, table: Table) -> list[RunFile]:
        task = self.gold.task
        try:
            if faults := header_faults(task, table):
                return [RunFile(table.name, faults=faults)]
            parts = self._languages(table)
        except MissingError as error:
            return [RunFile(table.name, missing_gold=error)]
        except InputError as error:
            return [_unreadable(table.name, error)]
        if not parts:
            fault = Fault(table.name, "its language is not stated.", how_to_name_language(task))
            return [RunFile(table.name, faults=[fault, *read_scores(task, table, self.clip)[1]])]
        return [self._check_language(part, language) for language, part in parts.items()]

    def _languages(self, table: Table) -> dict[str, Table]:
        gold, task = self.gold, self.gold.task
        if parts := declared_languages(task, table, self.language):
            return parts
        if gold.language or len(gold.languages) == 1:
            return {gold.language or gold.languages[0]: table}
        if task.column(table, "text") is None:
            return {}
        return languages_by_sentence(task, table, gold.available()) or languages_by_sentence(
            task, table, [items for _, items in gold.local_splits]
        )

    def _check_language(self, table: Table, language: str) -> RunFile:
        checked = RunFile(table.name, language)
        try:
            items = self.gold[language]
        except MissingError as error:
            if misnamed := misdirection(table, language, self.gold, None):
                return RunFile(table.name, language, faults=[misnamed])
            return RunFile(table.name, language, missing_gold=error)
        scores, cell_faults, clipped = read_scores(self.gold.task, table, self.clip)
        matching = match(table, items)
        blunder = misdirection(table, language, self.gold, items) if matching.faults else None
        # Sentences prove the blunder, and then its consequences are noise; ids only suggest it.
        proven = blunder and self.gold.task.column(table, "text")
        faults = shape_faults(table) + cell_faults + ([] if proven else matching.faults)
        checked.faults = [*filter(None, [blunder]), *sorted(faults, key=lambda fault: fault.line or 0)]
        if checked.faults:
            return checked
        checked.scores = np.empty_like(scores)
        checked.scores[matching.gold_rows] = scores
        if clipped:
            count = f"{clipped:,} score{'s' if clipped > 1 else ''}"
            checked.warnings.append(
                Fault(table.name, f"clipped {count} to the scale, {self.gold.task.scale}.")
            )
        if np.ptp(scores) == 0:
            cause = f"the run is constant (every score is {scores[0]:g}), so its correlation is undefined."
            checked.warnings.append(Fault(table.name, cause, "Check that your system's output was written."))
        return checked


def _unreadable(name: str, error: InputError) -> RunFile:
    return RunFile(name, faults=[Fault.of_error(name, error)])
