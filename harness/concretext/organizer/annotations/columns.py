"""Which columns of a file hold the raters, the items and the ratings. Only their names decide."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from concretext.errors import InputError, UsageError
from concretext.organizer.annotations.choices import Choices
from concretext.organizer.annotations.exports import (
    ANSWER,
    HIT_ID,
    INPUT,
    LOOPED,
    QUALTRICS_COLUMNS,
    RESPONSE_ID,
    TURK_COLUMNS,
    WORKER_ID,
    Export,
    MechanicalTurk,
    Qualtrics,
)
from concretext.organizer.annotations.summaries import SUMMARY_NAMES
from concretext.organizer.identity import raw_key
from concretext.tables.cells import name_key
from concretext.tables.table import column_key
from concretext.tasks.task import DEFAULT_COLUMNS, ITEM_ROLES, Task

PEOPLE = ("rater", "annotator", "participant", "worker", "subject", "judge", "respondent")
RATER_NAMES = [f"{person}{ending}" for person in PEOPLE for ending in ("", "_id", "id")]
ITEM_NAMES = ["item", "item_id", "itemid", "stimulus"]
RATING_NAMES = ["rating", "score", "response", "value", "judgment", "judgement"]
ROW_NUMBERS = {"", "unnamed:_0"}
"""The titles that pandas and R give to a column of row numbers."""
NUMBERED_RATING = re.compile(r"(?i)Answer\.rating_?\d+")
MAX_LISTED, MAX_SHOWN_COLUMNS = 8, 60


@dataclass(frozen=True)
class Layout:
    """The titles of a file's columns, by what they hold."""

    rater: str | None
    item: list[str]
    """The columns that identify an item. There are none if each rating column is an item."""
    has_ids: bool
    """Whether the one item column holds ids. Otherwise ids are made from the cells."""
    ratings: list[str]
    is_wide: bool
    descriptions: dict[str, str]
    """The columns that go into the gold, by the names that they get there."""


def header_names(task: Task, choices: Iterable[Choices]) -> list[str]:
    """The names by which a file's header is told from the lines around it."""
    chosen = [
        name
        for one in choices
        for name in (one.rater, one.rating, *(one.item or ()), *(one.rating_columns or ()))
        if name
    ]
    usual = [*RATER_NAMES, *ITEM_NAMES, *RATING_NAMES, *QUALTRICS_COLUMNS, *TURK_COLUMNS]
    return [*usual, *task.known_columns, *chosen]


@dataclass(frozen=True)
class ColumnFinder:
    """An option beats task.toml, which beats an export's layout, which beats the default names."""

    task: Task
    export: Export
    choices: Choices
    item_keys: Collection[str]
    """The ids in the task's items files."""
    command: str
    """The start of the user's command, for a message to complete."""

    def unstacked(self) -> "ColumnFinder":
        """For a Mechanical Turk batch whose answers rate numbered inputs, a finder for its long form."""
        if isinstance(self.export, MechanicalTurk) and not self.choices.rating:
            answers, patterns = self.export.columns(ANSWER), self.choices.rating_columns
            answers = (
                self._matching(answers, patterns)
                if patterns
                else list(filter(NUMBERED_RATING.fullmatch, answers))
            )
            if long := self.export.unstacked(answers):
                export, rating = long
                return replace(
                    self, export=export, choices=replace(self.choices, rating=rating, rating_columns=None)
                )
        return self

    def layout(self) -> Layout:
        rater = self._rater()
        item, has_ids = self._item(bool(rater))
        layout = Layout(rater, item, has_ids, [], False, self._descriptions(item, has_ids))
        if self.choices.rating_columns:
            return self._wide(layout, self._matching(self._free(layout), self.choices.rating_columns))
        if item and (rating := self._rating(layout)):
            return replace(layout, ratings=[rating])
        if self.choices.rating:
            raise self._refusal("no column names the items", "--item COLUMN")
        if self.item_names and not self._asks_twice():
            return self._wide(layout, list(self.item_names))
        raise self.unnamed_ratings(layout)

    @cached_property
    def item_names(self) -> dict[str, str]:
        """By column of a survey, the id of the task's item that it is for."""
        return self.export.item_names(self.item_keys) if isinstance(self.export, Qualtrics) else {}

    def _asks_twice(self) -> bool:
        """Whether two questions loop over the same items, as those on concreteness and familiarity would."""
        asked: dict[str, set[str]] = defaultdict(set)
        for title, name in self.item_names.items():
            if looped := LOOPED.match(title):
                asked[looped[1]].add(name)
        return len(set(map(frozenset, asked.values()))) < len(asked)

    def required(self, name: str, option: str) -> str:
        """The title of a column that the user named."""
        if title := self.export.title(name):
            return title
        raise UsageError(
            f"{self.export.table.name}: there is no column {name!r} for {option}. {self._header()}\n"
            f'Correct the name, or pass {option} "" if it is remembered from other files.'
        )

    def unnamed_ratings(self, layout: Layout) -> InputError:
        """The refusal of a file whose ratings could be in several columns."""
        export, free = self.export, self._free(layout)
        if isinstance(export, MechanicalTurk):
            free = export.columns(ANSWER)
            if export.unstacked(numbered := [title for title in free if title[-1].isdecimal()]):
                cause = "it has several answers. If each rates the input with the same number, name them"
                return self._refusal(
                    cause, _option("--rating-columns", numbered), "Or name one with --rating."
                )
        elif isinstance(export, Qualtrics):
            free = export.questions() or free
        if (layout.item and layout.rater) or self._repeats(layout.item):
            return self._refusal(
                "no column is known to hold the ratings. Name it, as in", _option("--rating", free[:1])
            )
        free = [title for title in free if title.casefold() not in SUMMARY_NAMES]
        # Numbered columns are suggested as one pattern. Two such series may answer different questions.
        series = Counter(re.sub(r"^\d+(?=_)|(?<=\D)\d+$", "*", title, count=1) for title in free)
        largest, *others = [pattern for pattern, size in series.most_common() if size > 1] or ["*"]
        wide = _option("--rating-columns", [largest] if len(free) > MAX_LISTED else free)
        other_series = (
            f"Other numbered columns: {shlex.join(others)}. " if others and len(free) > MAX_LISTED else ""
        )
        if layout.item or layout.rater:
            each = "rater" if layout.item else "item"
            return self._refusal(
                f"its ratings are not in a named column. If it has a column for each {each}, name just those",
                wide,
                f"{other_series}If each row has one rating, pass --rating COLUMN instead.",
            )
        return self._refusal(
            "no column is known to hold raters or items. If each row has one rating, name its columns",
            "--rater COLUMN --item COLUMN --rating COLUMN",
            "If each row has several, pass --rating-columns, with either --item or --rater.",
        )

    def _rater(self) -> str | None:
        if self.choices.rater:
            return self.required(self.choices.rater, "--rater")
        if isinstance(self.export, Qualtrics) and (title := self.export.title(RESPONSE_ID)):
            return title
        if isinstance(self.export, MechanicalTurk) and (title := self.export.title(WORKER_ID)):
            return title
        return self.export.title("rater") or self._only(self._present(RATER_NAMES), "--rater")

    def _item(self, has_rater: bool) -> tuple[list[str], bool]:
        described = self._role_columns()
        if self.choices.item:
            titles = [self.required(name, "--item") for name in self.choices.item]
            texts = self._present(self.task.columns["text"])
            return titles, len(titles) == 1 and titles != texts[:1]
        declared = self._present(self._declared("id"))
        found = list(dict.fromkeys([*declared, *self._present([*ITEM_NAMES, *self.task.columns["id"]])]))
        if has_rater and not self.choices.rating_columns and any(self._repeats([title]) for title in found):
            # Beside an ITEM that repeats, an ID that differs in every row numbers the ratings.
            found = [title for title in found if column_key(title) != "id" or self._repeats([title])]
        if title := found[0] if found and found[0] in declared else self._only(found, "--item"):
            return [title], True
        if isinstance(self.export, MechanicalTurk):
            inputs = self.export.columns(INPUT)
            return (inputs, False) if inputs else (self._present([HIT_ID]), True)
        is_described = described.keys() & map(self.task.column_name, ("target", "text"))
        return (list(described.values()) if is_described else []), False

    def _rating(self, layout: Layout) -> str | None:
        if self.choices.rating:
            return self.required(self.choices.rating, "--rating")
        free = self._free(layout)
        for names in (self._declared("rating"), RATING_NAMES[:1]):
            if found := [title for title in self._present(names) if title in free]:
                return found[0]
        if title := self._only([title for title in self._present(RATING_NAMES) if title in free], "--rating"):
            return title
        if isinstance(self.export, MechanicalTurk) and len(answers := self.export.columns(ANSWER)) == 1:
            return answers[0]
        # In a table with a row for each item, MEAN sums up other columns. Beside a rater, it is a rating.
        return next(iter(self._present(self.task.columns["rating"])), None) if layout.rater else None

    def _wide(self, layout: Layout, titles: list[str]) -> Layout:
        choices = self.choices
        rater = layout.rater if layout.rater not in titles else None
        item = layout.item if set(layout.item).isdisjoint(titles) else []
        if isinstance(self.export, MechanicalTurk) and len(set(self._rows(item))) > 1:
            raise InputError(
                f"{self.export.table.name}: each row has its own items, so --rating-columns cannot tell what "
                "was rated. Number the inputs as the answers are (Input.word2, Answer.rating2), or name one "
                "answer with --rating."
            )
        # In a survey, an ID that differs in every response is the respondent's.
        is_survey = isinstance(self.export, Qualtrics) and layout.has_ids and not self._repeats(item)
        names_only_one = bool(choices.rater) != bool(choices.item)
        if rater and item and (names_only_one or is_survey):
            rater, item = (None, item) if choices.item else (rater, [])
        if bool(rater) == bool(item):
            found = "both a rater and an item column" if rater else "neither a rater nor an item column"
            raise InputError(
                f"{self.export.table.name} has {found}, so its rating columns could be raters or items. "
                f"{self._header()}\nPass only --item COLUMN if each row is an item, or only --rater COLUMN "
                "if each row is a rater. If each row has one rating, pass --rating COLUMN."
            )
        descriptions = {name: title for name, title in layout.descriptions.items() if title not in titles}
        return Layout(rater, item, layout.has_ids, titles, True, descriptions if item else {})

    def _matching(self, free: list[str], patterns: Sequence[str]) -> list[str]:
        """A pattern takes only `free` columns. An exact name takes any."""
        titles: list[str] = []
        closed = set(self.export.questions() if isinstance(self.export, Qualtrics) else ())
        for pattern in patterns:
            fitting = [title for title in free if fnmatchcase(name_key(title), name_key(pattern))]
            fitting = [title for title in fitting if title in closed] or fitting
            exact = self.export.title(pattern)
            titles += [exact] if exact else fitting or [self.required(pattern, "--rating-columns")]
        return list(dict.fromkeys(titles))

    def _descriptions(self, item: list[str], has_ids: bool) -> dict[str, str]:
        described = self._role_columns()
        inputs = self.export.columns(INPUT) if isinstance(self.export, MechanicalTurk) else []
        if has_ids and item and not set(map(raw_key, self.export.cells(item[0]))).isdisjoint(self.item_keys):
            inputs = []  # the items file describes them
        for title in inputs if has_ids else item:
            if title not in described.values() and not (has_ids and title in item):
                name = title.removeprefix(INPUT)
                is_taken = column_key(name) in map(column_key, self.task.known_columns)
                described[f"raw_{name}" if is_taken else name] = title
        return described

    def _role_columns(self) -> dict[str, str]:
        names = {self.task.column_name(role): self.task.columns[role] for role in ITEM_ROLES}
        names |= {name: (name,) for name in self.task.breakdown if name not in names}
        return {name: found[0] for name, spellings in names.items() if (found := self._present(spellings))}

    def _free(self, layout: Layout) -> list[str]:
        """The columns that have no role yet."""
        used = {layout.rater, *layout.item, *layout.descriptions.values()}
        used.update(self._present(self.task.columns["language"]))
        header = self.export.table.header
        return [title for title in header if title not in used and column_key(title) not in ROW_NUMBERS]

    def _declared(self, role: str) -> Sequence[str]:
        """The names that task.toml gives. `Task.columns` lists the default ones after them."""
        names = self.task.columns[role]
        defaults = (DEFAULT_COLUMNS[role], role)
        return (
            names[:-2] if names[-2:] == defaults else [n for n in names if role == "id" or n not in defaults]
        )

    def _present(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.export.title, names))))

    def _only(self, titles: list[str], option: str) -> str | None:
        """The one column with a default name. Several are as good as one only if they agree."""
        rows = self._rows(titles) if len(titles) > 1 else []
        if option == "--rating":
            differ = any(len(set(row)) > 1 for row in rows)
        else:
            differ = any(len(set(cells)) != len(set(rows)) for cells in zip(*rows, strict=True))
        if differ:
            cause = (
                f"the {option.removeprefix('--')} could be in {' or in '.join(titles)}. Name the right one"
            )
            raise self._refusal(cause, _option(option, titles[:1]))
        return titles[0] if titles else None

    def _rows(self, titles: Sequence[str]) -> list[tuple[str, ...]]:
        return list(zip(*map(self.export.cells, titles), strict=True))

    def _repeats(self, titles: Sequence[str]) -> bool:
        return bool(titles) and len(set(self._rows(titles))) < len(self.export.table)

    def _header(self) -> str:
        header = self.export.table.header
        more = f" and {len(header) - MAX_SHOWN_COLUMNS:,} more" if len(header) > MAX_SHOWN_COLUMNS else ""
        return f"Its columns are: {', '.join(header[:MAX_SHOWN_COLUMNS])}{more}."

    def _refusal(self, cause: str, options: str, otherwise: str = "") -> InputError:
        command = " ".join(filter(None, [self.command, self.choices.command_line(), options]))
        lines = [f"{self.export.table.name}: {cause}:", f"  {command}", otherwise, self._header()]
        return InputError("\n".join(filter(None, lines)))


def _option(flag: str, values: Sequence[str]) -> str:
    return shlex.join([flag, *(values or ["COLUMN"])])
