"""Every check of a run file, in one pass."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath

import numpy as np

from concretext.errors import InputError, MissingError, counted, quoted
from concretext.evaluation.manifest import MANIFEST, Manifest
from concretext.evaluation.matching import Rows, match
from concretext.evaluation.runfile import MAX_LISTED, CheckedFile, Fault, row_faults
from concretext.evaluation.schema import run_schema
from concretext.statistics.metrics import Floats
from concretext.storage import RECORD_SUFFIX
from concretext.tables.cells import id_keys, parse_numbers, text_key
from concretext.tables.reading import OVERFULL_CAUSE, OVERFULL_REMEDY, TableLike, frame_table, parse_table
from concretext.tables.sources import Source, read_sources
from concretext.tables.table import Table, header_matches
from concretext.tasks.gold import Gold, sentence_languages
from concretext.tasks.headerless import IDS_AND_SCORES, run_namer
from concretext.tasks.items import UNMATCHED, Items
from concretext.tasks.languages import (
    declared_languages,
    how_to_name_language,
    mentioned_languages,
    rows_by_language,
)
from concretext.tasks.task import Scale, Task

NOT_A_RUN = re.compile(r"(?i)(^\.|^(readme|licen[cs]e)\b|\.(md|pdf|docx?|py|ipynb|sh|log|html|png|jpe?g)$)")

OTHER_SCALE_SHARE = 0.25


@dataclass(frozen=True)
class RunChecker:
    """Checks files against the gold."""

    gold: Gold
    language: str | None = None
    """The language that every file must be in. Without it, `gold.language` serves files that state none."""
    clip: bool = False
    team_folder: Path | None = None
    """A folder that is named after a team, and so never after a language."""

    def check(self, source: TableLike, frame_name: str = "run") -> list[CheckedFile]:
        """Check a DataFrame, a file, or each file of an archive."""
        if not isinstance(source, str | os.PathLike):
            return self._check_table(frame_table(frame_name, source))
        checked: list[CheckedFile] = []
        manifest = Manifest()
        for found in self._tables(Path(source)):
            if isinstance(found, Manifest):
                manifest = found
            else:
                checked += [found] if isinstance(found, CheckedFile) else self._check_table(found)
        for part in checked:
            part.manifest = manifest
        if not any(part.language or part.faults or part.missing_gold for part in checked):
            names = [part.file.removeprefix(f"{source}/") for part in checked]
            only = f", only {', '.join(names[:MAX_LISTED])}" if names else ""
            fault = Fault(str(source), f"the archive holds no run{only}.", "Make it with `concretext pack`.")
            return [CheckedFile(str(source), faults=[fault])]
        return checked

    def _tables(self, path: Path) -> Iterator[Table | CheckedFile | Manifest]:
        try:
            # `map` lets go of a large file's bytes before its checks begin.
            yield from filter(None, map(self._parse, read_sources(path)))
        except InputError as error:
            yield _unreadable(str(path), error)

    def _parse(self, source: Source) -> Table | CheckedFile | Manifest | None:
        if source.member.endswith(RECORD_SUFFIX):
            return None
        if NOT_A_RUN.search(PurePath(source.member).name):
            return CheckedFile(
                source.name, warnings=[Fault(source.name, "not a run, so it was passed over.")]
            )
        try:
            if PurePath(source.member).name == MANIFEST:
                return Manifest.read(source)
            return parse_table(source, self.gold.task.known_columns, run_namer(self.gold.task))
        except InputError as error:
            return _unreadable(source.name, error)

    def _check_table(self, table: Table) -> list[CheckedFile]:
        task = self.gold.task
        try:
            if faults := header_faults(task, table):
                return [CheckedFile(table.name, faults=faults)]
            parts = self._languages(table)
        except MissingError as error:
            return [CheckedFile(table.name, missing_gold=error)]
        except InputError as error:
            return [_unreadable(table.name, error)]
        if not parts:
            fault = Fault(table.name, "its language is not stated.", how_to_name_language(task))
            return [CheckedFile(table.name, faults=[fault, *read_scores(task, table, self.clip)[1]])]
        checked = [self._check_language(part, language) for language, part in parts.items()]
        if others := len(table) - sum(map(len, parts.values())):
            cause = f"{others:,} rows are in languages that this task does not have, and are left out."
            checked[0].warnings.append(Fault(table.name, cause))
        return checked

    def _languages(self, table: Table) -> dict[str, Table]:
        gold, task, path = self.gold, self.gold.task, PurePath(table.name)
        telling = path.name if path.parent == self.team_folder else table.name
        if parts := declared_languages(task, table, self.language, telling):
            return parts
        if gold.language:
            return {gold.language: table}
        if len(gold.languages) == 1 and mentioned_languages(task, table.name) <= set(gold.languages):
            return {gold.languages[0]: table}
        if task.column(table, "text") is None:
            return {}
        return _by_sentence(task, table, gold.available()) or _by_sentence(
            task, table, [items for _, items in gold.local_splits]
        )

    def _check_language(self, table: Table, language: str) -> CheckedFile:
        task = self.gold.task
        try:
            items = self.gold[language]
        except MissingError as error:
            if misnamed := other_split_fault(table, language, self.gold, None):
                return CheckedFile(table.name, language, faults=[misnamed])
            return CheckedFile(table.name, language, missing_gold=error)
        matching = match(table, items)
        scored, rows = _scored_rows(table, matching.gold_rows, items)
        scores, cell_faults, clipped = read_scores(task, scored, self.clip)
        misnamed = other_split_fault(table, language, self.gold, items) if matching.faults else None
        # If its sentences prove that the run is for other items, listing each unmatched row would not help.
        is_proven = misnamed and task.column(table, "text")
        faults = shape_faults(table) + cell_faults + ([] if is_proven else matching.faults)
        if faults or misnamed:
            faults.sort(key=lambda fault: fault.line or 0)
            return CheckedFile(table.name, language, faults=[misnamed, *faults] if misnamed else faults)
        aligned = np.full(len(items), np.nan)
        if scored is not table:  # `pack` keeps the valid scores of unscored items, which may count again
            given = parse_numbers(task.column(table, "score") or [])
            aligned[matching.gold_rows] = np.where(given == given.clip(*task.scale), given, np.nan)
        aligned[rows] = scores
        return CheckedFile(
            table.name, language, aligned, warnings=_warnings(table, scores, clipped, task.scale)
        )


def _by_sentence(task: Task, table: Table, known: Sequence[Items]) -> dict[str, Table]:
    """Rows by their sentences' language. Unknown ones join the majority, where matching reports them."""
    languages = sentence_languages(task, table, known)
    recognised = Counter(filter(None, languages))
    if 2 * recognised.total() <= len(table):
        return {}
    return rows_by_language(table, [language or recognised.most_common(1)[0][0] for language in languages])


def _scored_rows(table: Table, gold_rows: Rows, items: Items) -> tuple[Table, Rows]:
    """The run without its rows for unscored items, which may hold anything, and the gold rows of the rest."""
    is_counted = items.is_scored[gold_rows] | (gold_rows == UNMATCHED)
    if is_counted.all():
        return table, gold_rows
    return table.take(np.flatnonzero(is_counted).tolist()), gold_rows[is_counted]


def _warnings(table: Table, scores: Floats, clipped: int, scale: Scale) -> list[Fault]:
    warnings = []
    if clipped:
        warnings.append(Fault(table.name, f"clipped {counted(clipped, 'score')} to the scale, {scale}."))
    if len(scores) and np.ptp(scores) == 0:
        cause = f"the run is constant (every score is {scores[0]:g}), so its correlation is undefined."
        warnings.append(Fault(table.name, cause, "Check that your system's output was written."))
    return warnings


def _unreadable(name: str, error: InputError) -> CheckedFile:
    return CheckedFile(name, faults=[Fault.of_error(name, error)])


def header_faults(task: Task, table: Table) -> list[Fault]:
    schema = run_schema(task)
    present = {task.column_name(role) for role in task.columns if task.column(table, role) is not None}
    keys = [option["required"][0] for option in schema["anyOf"]]
    if not header_matches(table.header, task.known_columns):
        remedy = f"Start with a header that has {keys[0]} and {task.column_name('score')}."
        if table.overfull_lines and len(table.header) < len(task.headerless or IDS_AND_SCORES):
            last = table.overfull_lines[0] - 1
            above = f"lines 1 to {last} stand" if last > 1 else "line 1 stands"
            advice = "Delete what is not a row: a file with no header cannot have a title."
            return [Fault(table.name, f"{above} above the run's rows.", advice)]
        if np.isnan(parse_numbers(table.header)).all():
            cause = f"its first row, {table.describe_header()}, names none of the task's columns."
            return [Fault(table.name, cause, f"{remedy} A file with no header cannot have a title.")]
        cause = "no header was found, and rows are never matched to items by position alone."
        return [Fault(table.name, cause, f"{remedy} Or name the columns in task.toml, with `headerless`.")]
    if len(table.overfull_lines) == len(table):
        return shape_faults(table)
    faults = [
        Fault(
            table.name,
            f"there is no {name} column; the header has {table.describe_header()}.",
            f"Put your predictions in a column named {name}.",
        )
        for name in schema["required"]
        if name not in present
    ]
    if present.isdisjoint(keys):
        cause = (
            f"nothing says which item each {task.column_name('score')} is for, and position is never used."
        )
        faults.append(Fault(table.name, cause, f"Add the {keys[0]} column, or all the item columns."))
    return faults


def shape_faults(table: Table) -> list[Fault]:
    overfull = set(table.overfull_lines)
    rows = [row for row, line in enumerate(table.lines if overfull else ()) if line in overfull]
    return row_faults(table, rows, lambda _: f"the row has {OVERFULL_CAUSE}", OVERFULL_REMEDY)


def read_scores(task: Task, table: Table, clip: bool) -> tuple[Floats, list[Fault], int]:
    """The scores in file order, the faults of all cells, and how many scores were clipped."""
    cells = task.column(table, "score") or []
    scores = parse_numbers(cells)
    faults = _other_scale(table, scores, task.scale)
    clipped = 0
    if clip or faults:  # a run on another scale gets one fault, not one a row
        clipped = int(np.sum((scores < task.scale.low) | (scores > task.scale.high)))
        scores = scores.clip(task.scale.low, task.scale.high)
    faults += _number_faults(task, table, "score", scores)
    if (ids := task.column(table, "id")) and not all(map(str.strip, ids)):
        name, empty = task.column_name("id"), [row for row, cell in enumerate(ids) if not cell.strip()]
        remedy = run_schema(task)["properties"][name]["description"]
        faults += row_faults(table, empty, lambda _: f"{name} is empty", remedy)
    if positions := task.column(table, "token_index"):
        faults += _number_faults(task, table, "token_index", parse_numbers(positions))
    return scores, faults, clipped


def _number_faults(task: Task, table: Table, role: str, numbers: Floats) -> Iterator[Fault]:
    """The cells that break the schema's rule for their column."""
    name, cells = task.column_name(role), task.column(table, role) or []
    rule = run_schema(task)["properties"][name]
    low, high = rule["minimum"], rule.get("maximum", np.inf)
    kind, exact = ("whole number", np.floor(numbers)) if rule["type"] == "integer" else ("number", numbers)
    clamp = " To clamp stray scores, pass --clip." if role == "score" else ""

    def cause(breach: str, row: int) -> str:
        return f"{name} {quoted(cells[row])} {breach}" if cells[row].strip() else f"{name} is empty"

    for breach, is_broken, advice in (
        (f"is not a {kind}", numbers != exact, ""),  # NaN differs from itself
        (f"is below {low:g}", numbers < low, clamp),
        (f"is above {high:g}", numbers > high, clamp),
    ):
        rows = np.flatnonzero(is_broken).tolist()
        yield from row_faults(table, rows, partial(cause, breach), rule["description"] + advice)


def _other_scale(table: Table, scores: Floats, scale: Scale) -> list[Fault]:
    numbers = scores[~np.isnan(scores)]
    outside = int(np.sum((numbers < scale.low) | (numbers > scale.high)))
    if not outside:
        return []
    low, high = numbers.min(), numbers.max()
    if low >= 0 and high <= 1 <= scale.low:
        cause = f"the scores look like a 0-1 scale, but the task's is {scale}."
        remedy = f"Rescale them as {scale.low:g} + {scale.high - scale.low:g} * score"
    elif outside > max(2, OTHER_SCALE_SHARE * len(numbers)):
        cause = f"{outside:,} scores are outside {scale}: they run from {low:g} to {high:g}, another scale."
        remedy = f"Rescale them to {scale}"
    else:
        return []
    return [Fault(table.name, cause, f"{remedy}; --clip would destroy their order.")]


def other_split_fault(table: Table, language: str, gold: Gold, expected: Items | None) -> Fault | None:
    """A fault that names the items which this run fits, if they are not the expected ones."""
    sentences = [text_key(text) for text in gold.task.column(table, "text") or []]
    ids = set(id_keys(gold.task.column(table, "id") or []))

    def fits(items: Items) -> bool:
        if sentences:
            return 2 * sum(key in items.sentence_keys for key in sentences) > len(sentences)
        return expected is not None and ids == set(items.ids)

    if expected is not None and fits(expected):
        return None
    for split, items in sorted(gold.local_splits, key=lambda entry: entry[1].language != language):
        if fits(items):
            cause = (
                f"its {'sentences' if sentences else 'ids'} are those of the {split} split in "
                f"{items.language!r}, not of the {gold.split} split in {language!r}."
            )
            remedies = []
            if items.language != language:
                remedies.append(f"The language is wrong: end the name in _{items.language.upper()}.")
            if split.lower() != gold.split:
                remedies.append(f"Run your system on the {gold.split} items, or pass --split {split}.")
            return Fault(table.name, cause, " ".join(remedies))
    return None
