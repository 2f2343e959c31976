"""Raw ratings, gathered from any number of files and checked cell by cell."""

import math
import re
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypedDict

from concretext.errors import InputError, UsageError, quoted, unknown_name
from concretext.evaluation.runfile import spans
from concretext.organizer.annotations.choices import Choices
from concretext.organizer.annotations.columns import ROW_NUMBERS, ColumnFinder, Layout, header_names
from concretext.organizer.annotations.exports import Export, Qualtrics, recognise_export
from concretext.organizer.annotations.summaries import SUMMARY_NAMES, refuse_summaries, summary_error
from concretext.organizer.identity import made_ids, raw_key
from concretext.tables.cells import parse_number, text_key
from concretext.tables.reading import TableLike, read_table
from concretext.tables.table import Table, column_key
from concretext.tasks.items import NO_RATING
from concretext.tasks.languages import declared_languages, how_to_name_language, mentioned_languages
from concretext.tasks.task import Scale, Task, rescale

UNANSWERED = NO_RATING | {"-", "."}
QUESTION = "QUESTION"
"""The gold's column for the wording of a survey's question."""
LABELLED = re.compile(r"(-?\d+)\W+[^\W\d]\D*|[^\W\d]\D*?[\s(]+(-?\d+)\)?")
"""A point of the scale with its label, as in "5 - High" and "High (5)"."""
PANEL_IDS = ("PROLIFIC_PID", "workerId")
"""The columns in which a survey records who a respondent is."""
SCIENTIFIC = re.compile(r"\d[.,]\d+[eE]\+\d\d")
SPREADSHEET_DIGITS = 15
MIN_ROWS_AN_ITEM = 1.5
"""On average, for a file with no rater ids to be taken as having a row for each rating."""

Cells = list[str]


class FileReading(TypedDict):
    """What was read as what, in one language of one file."""

    file: str
    language: str
    service: str
    """`Qualtrics`, `Mechanical Turk` or empty."""
    rater: str | None
    item: list[str]
    """Empty if each rating column is an item."""
    rating: list[str]
    is_wide: bool
    unread: list[str]
    """The columns that were not used."""
    raw_scale: list[float]
    rows: int
    """How many rows gave ratings."""
    left_out: dict[str, int]
    """How many rows did not, by reason."""
    note: str


@dataclass
class RawRatings:
    """One language's ratings. The three lists have an entry for each rating."""

    task: Task
    language: str
    choices: Choices
    raters: list[str] = field(default_factory=list)
    """As the files spell them; empty for a rating with no rater id."""
    items: list[str] = field(default_factory=list)
    """The keys of their ids."""
    values: list[float] = field(default_factory=list)
    described: dict[str, dict[str, str]] = field(default_factory=dict)
    """By the key of its id, the cells with which the files describe each item."""
    spellings: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By the key of its id, the ways in which each item is written."""
    excludable: set[str] = field(default_factory=set)
    """The keys of all raters and columns."""
    readings: list[FileReading] = field(default_factory=list)
    conditions: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each column that --where names, the cells that occur in it."""
    responses: dict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))
    """For a column of PANEL_IDS and a person in it, the raters that they were taken for."""

    def read(self, export: Export, item_keys: Collection[str], command: str) -> None:
        """Add the ratings of one file."""
        finder = ColumnFinder(self.task, export, self.choices, item_keys, command).unstacked()
        export, layout = finder.export, finder.layout()
        excluded = set(map(raw_key, self.choices.exclude or ()))
        self.excludable.update(map(raw_key, export.table.header))
        titles = [title for title in layout.ratings if raw_key(title) not in excluded]
        reasons = self._reasons_to_leave_out(finder, layout, titles, excluded)
        left_out = Counter({"extra header": export.extra_header_rows}) + Counter(filter(None, reasons))

        # An item that only left-out rows rate is still an item, unless an option left it out.
        selected = _rows(export, [not reason.startswith("--") for reason in reasons])
        counted = _rows(export, [not reason for reason in reasons])
        if layout.item:
            self._describe_rows(selected, layout)
        else:
            self._describe_columns(export, titles, finder.item_names)
        ids = _item_ids(counted, layout)
        raters = counted.cells(layout.rater) if layout.rater else [""] * len(ids)
        _refuse_rounded(counted.table, raters)
        if layout.is_wide:
            names = counted.cells(layout.item[0]) if layout.item else raters
            columns = list(map(counted.cells, titles))
            refuse_summaries(export.table.name, names, titles, columns, bool(layout.item), item_keys)
        elif summaries := [
            rater for rater in set(raters) if rater.strip().casefold() in SUMMARY_NAMES - {"sd"}
        ]:
            raise summary_error(export.table.name, "rater", summaries[0], "is named like a summary")
        elif not (layout.rater or self.choices.rating or len(ids) >= MIN_ROWS_AN_ITEM * len(set(ids))):
            raise finder.unnamed_ratings(layout)  # with a row for each item, a "score" may be a summary
        for panel in filter(None, map(counted.title, PANEL_IDS)):
            for person, rater in zip(counted.cells(panel), raters, strict=True):
                self.responses[panel, raw_key(person)].add(rater)
        for title in titles:
            everywhere = [finder.item_names.get(title, title)] * len(counted.table)
            own_raters = everywhere if layout.is_wide and layout.item else raters
            self._add(counted, title, own_raters, ids if layout.item else everywhere, bool(layout.rater))

        used = {layout.rater, *layout.item, *titles, *self._described_by(selected, layout).values()}
        self.readings.append(
            FileReading(
                file=export.table.name,
                language=self.language,
                service=export.service,
                rater=layout.rater,
                item=layout.item,
                rating=titles,
                is_wide=layout.is_wide,
                unread=[title for title in export.table.header if title and title not in used],
                raw_scale=list(self._raw_scale),
                rows=len(counted.table),
                left_out=dict(left_out),
                note=counted.note(),
            )
        )

    def own_choices(self) -> Choices:
        """The choices, without the exclusion of raters who rated only other languages."""
        own = [name for name in self.choices.exclude or () if raw_key(name) in self.excludable]
        return replace(self.choices, exclude=own)

    @property
    def _raw_scale(self) -> Scale:
        return Scale(*(self.choices.raw_scale or self.task.scale))

    def _is_unanswered(self, cell: str) -> bool:
        return cell.strip().lower() in UNANSWERED or any(
            raw_key(cell) == raw_key(code) or parse_number(cell) == parse_number(code)
            for code in self.choices.missing or ()
        )

    def _reasons_to_leave_out(
        self, finder: ColumnFinder, layout: Layout, titles: list[str], excluded: set[str]
    ) -> list[str]:
        """For each row, the first reason that applies; empty if none does."""
        export = finder.export
        tests = [
            *_failed_conditions(finder, self.choices.where or (), self.conditions),
            export.reasons_to_leave_out(),
        ]
        if named := layout.rater or (layout.item[0] if layout.is_wide else None):
            keys = {name: raw_key(name) for name in set(export.cells(named))}
            self.excludable.update(keys.values())
            reason = "excluded rater" if layout.rater else "--exclude"
            tests.append([reason if keys[name] in excluded else "" for name in export.cells(named)])
        unrated: Iterable[int] = range(len(export.table))
        for cells in map(export.cells, titles):
            missing = {cell for cell in set(cells) if self._is_unanswered(cell)}
            unrated = [row for row in unrated if cells[row] in missing]
        reasons = [""] * len(export.table)
        for row in unrated:
            reasons[row] = "no rating"
        for test in reversed(tests):
            reasons = [first or later for first, later in zip(test, reasons, strict=True)]
        return reasons

    def _described_by(self, export: Export, layout: Layout) -> dict[str, str]:
        """In a table with a row for each item, a column of text describes the item too."""
        if not (layout.is_wide and layout.item):
            return layout.descriptions
        used = {*layout.item, *layout.ratings, *layout.descriptions.values()}
        known = {*map(column_key, self.task.known_columns), *ROW_NUMBERS}
        others = [t for t in export.table.header if t not in used and column_key(t) not in known]
        return layout.descriptions | {title: title for title in others if _is_text(export.cells(title))}

    def _describe_rows(self, export: Export, layout: Layout) -> None:
        described = self._described_by(export, layout)
        names = export.cells(layout.item[0])
        if layout.has_ids:
            _refuse_rounded(export.table, names)
        else:
            names = list(map(" | ".join, zip(*map(export.cells, layout.item), strict=True)))
            for title in layout.item:
                _refuse_rounded(export.table, export.cells(title))
        rows = zip(_item_ids(export, layout), names, *map(export.cells, described.values()), strict=True)
        for item, name, *cells in dict.fromkeys(rows):
            if item.strip():
                self._describe(export.table, item, name, dict(zip(described, cells, strict=True)))

    def _describe_columns(self, export: Export, titles: list[str], names: Mapping[str, str]) -> None:
        labels = export.labels if isinstance(export, Qualtrics) else {}
        for title in titles:
            name = names.get(title, title)
            self._describe(
                export.table, name, name, {QUESTION: labels[title]} if labels and name == title else {}
            )

    def _describe(self, table: Table, item: str, spelling: str, cells: Mapping[str, str]) -> None:
        key = raw_key(item)
        known = self.described.setdefault(key, {self.task.column_name("id"): item.strip()})
        if not key.isdecimal():
            self.spellings[key].add(" ".join(unicodedata.normalize("NFC", spelling).split()))
        for name, cell in cells.items():
            known[name] = known.get(name) or cell
            if text_key(cell) not in ("", text_key(known[name])):
                raise InputError(
                    f"{table.name}: the rows of item {quoted(item)} differ in {name}. Make them agree, give "
                    "each item its own id, or name all the columns that identify an item with --item."
                )

    def _add(self, export: Export, title: str, raters: Cells, ids: Cells, needs_rater: bool) -> None:
        cells, scale, table = export.cells(title), self._raw_scale, export.table
        numbers = {cell: _rating(cell) for cell in set(cells) if not self._is_unanswered(cell)}
        on_task_scale = {
            cell: rescale(number, scale, self.task.scale)
            for cell, number in numbers.items()
            if scale.low <= number <= scale.high
        }
        keys = {item: raw_key(item) for item in set(ids)}
        for line, rater, item, cell in zip(table.lines, raters, ids, cells, strict=True):
            if cell not in numbers:
                continue
            if cell not in on_task_scale:
                remedy = _remedy(cell, numbers.values(), scale)
                raise InputError(
                    f"{table.name}, line {line}: {quoted(cell)} is not a rating from {scale}. "
                    f"It is in the column {title}. Correct it, or empty the cell. {remedy}"
                )
            if not keys[item] or (needs_rater and not rater.strip()):
                raise InputError(f"{table.name}, line {line}: a rating lacks its rater or item. Fill it in.")
            self.raters.append(rater)
            self.items.append(keys[item])
            self.values.append(on_task_scale[cell])


def read_raw(
    task: Task,
    sources: Iterable[TableLike],
    choices: Mapping[str, Choices],
    fallback: str | None,
    item_keys: Collection[str],
    command: str,
) -> dict[str, RawRatings]:
    """The ratings by language.

    Args:
        task: Gives the columns' names and the scale.
        sources: The files or DataFrames.
        choices: How to read each language. Other languages are passed over.
        fallback: The language of a file that states none, if the task has several.
        item_keys: The ids of the task's items, as far as they are known.
        command: The start of the user's command, for a message to complete.
    """
    fallback = fallback or (task.languages[0] if len(task.languages) == 1 else None)
    found: dict[str, RawRatings] = {}
    stated: set[str] = set()
    for source in sources:
        export = recognise_export(task, read_table(source, header_names(task, choices.values())))
        parts = by_language(task, export.table, fallback)
        stated.update(parts)
        for language in [code for code in parts if code in choices]:
            raw = found.setdefault(language, RawRatings(task, language, choices[language]))
            raw.read(replace(export, table=parts[language]), item_keys, command)
    if stated and not found:
        raise UsageError(
            f"The ratings are in {', '.join(sorted(stated))}, not in {', '.join(choices)}. "
            "Check --lang and the files' names."
        )
    _check_conditions(found.values())
    return found


def check_exclusions(excluded: Iterable[str], ratings: Iterable[RawRatings]) -> None:
    """A misspelt name would leave its rater in."""
    names = {name for raw in ratings for name in raw.excludable}
    for name in excluded:
        if raw_key(name) not in names:
            raise unknown_name("rater or column", name, filter(None, names))


def by_language(task: Task, table: Table, fallback: str | None) -> dict[str, Table]:
    """A raw file's rows by language. `fallback` serves only if the file's name does not suggest another."""
    if parts := declared_languages(task, table, None, table.name):
        return parts
    if others := mentioned_languages(task, table.name) - {fallback}:
        raise UsageError(
            f"{table.name}: its name mentions {' and '.join(map(repr, sorted(others)))}, but only the last "
            f"word of a name gives the language. End the name in its language, as in _{min(others).upper()}, "
            f"or add a {task.column_name('language')} column."
        )
    if not fallback:
        raise UsageError(f"{table.name}: its language is not stated. {how_to_name_language(task)}")
    return {fallback: table}


def _rows(export: Export, is_kept: Sequence[bool]) -> Export:
    if all(is_kept):
        return export
    return replace(export, table=export.table.take([row for row, kept in enumerate(is_kept) if kept]))


def _item_ids(export: Export, layout: Layout) -> Cells:
    columns = list(map(export.cells, layout.item))
    return columns[0] if layout.has_ids and columns else made_ids(columns)


def _rating(cell: str) -> float:
    labelled = LABELLED.fullmatch(cell.strip())
    return parse_number(labelled[1] or labelled[2] if labelled else cell)


def _remedy(cell: str, numbers: Iterable[float], scale: Scale) -> str:
    """A lone value far off the scale is a code. Stretching the scale to it would corrupt every rating."""
    number, as_missing = (
        _rating(cell),
        f"If it stands for no answer, pass --missing {shlex.quote(cell.strip())}.",
    )
    if math.isnan(number):
        return f"Export the answers as numbers. {as_missing}"
    is_lone = len({one for one in numbers if one < scale.low or one > scale.high}) == 1
    is_far = max(scale.low - number, number - scale.high) > scale.high - scale.low
    if is_lone and is_far:
        return as_missing
    return f"{as_missing} If the raters used another scale, pass --raw-scale MIN MAX."


def _check_conditions(ratings: Collection[RawRatings]) -> None:
    """A misspelt value would leave out no row, or every row."""
    for condition in {condition for raw in ratings for condition in raw.choices.where or ()}:
        name, value = _parsed(condition)[::2]
        cells = {cell.strip() for raw in ratings for cell in raw.conditions[name]}
        if raw_key(value) not in map(raw_key, cells):
            raise UsageError(
                f"--where {condition}: no row has that value. "
                f"The column has: {spans(sorted(map(repr, cells)))}."
            )


def _parsed(condition: str) -> tuple[str, bool, str]:
    """The column, whether the condition is negated, and the value."""
    name, _, value = condition.partition("=")
    return name.removesuffix("!").strip(), name.endswith("!"), value


def _failed_conditions(
    finder: ColumnFinder, conditions: Sequence[str], seen: dict[str, set[str]]
) -> list[list[str]]:
    """For each test, the reason for each row that fails it. Values asked of one column are alternatives."""
    tests: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for name, is_negated, value in map(_parsed, conditions):
        tests[title := finder.required(name, "--where"), is_negated].append(value)
        seen[name].update(finder.export.cells(title))
    failures = []
    for (title, is_negated), values in tests.items():
        cells, wanted = finder.export.cells(title), set(map(raw_key, values))
        matches = {cell: raw_key(cell) in wanted for cell in set(cells)}
        reason = f"--where {title}{'!=' if is_negated else '='}{' or '.join(values)}"
        failures.append([reason if matches[cell] == is_negated else "" for cell in cells])
    return failures


def _is_text(cells: Cells) -> bool:
    return any(cells) and all(math.isnan(parse_number(cell)) for cell in set(cells))


def _refuse_rounded(table: Table, ids: Cells) -> None:
    """A spreadsheet shortens a long number to 1.29403E+18, or keeps only its first 15 digits."""
    distinct = dict.fromkeys(map(str.strip, ids))
    rounded = [cell for cell in distinct if SCIENTIFIC.fullmatch(cell)]
    long = [cell for cell in distinct if cell.isdecimal() and len(cell) > SPREADSHEET_DIGITS + 1]
    if len(long) > 1 and not any(cell[SPREADSHEET_DIGITS:].strip("0") for cell in long):
        rounded += long
    if rounded:
        line = table.lines[list(map(str.strip, ids)).index(rounded[0])]
        raise InputError(
            f"{table.name}, line {line}: the id {rounded[0]} was rounded by a spreadsheet, so different ids "
            "may have become one. Use the original file, or import that column as text."
        )
