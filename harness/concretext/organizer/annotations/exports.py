"""What Qualtrics and Mechanical Turk add to the ratings in the files that they export."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from concretext.errors import InputError
from concretext.organizer.identity import raw_key
from concretext.tables.table import Table, column_key
from concretext.tasks.task import Task

RESPONSE_ID, WORKER_ID, HIT_ID = "ResponseId", "WorkerId", "HITId"
INPUT, ANSWER = "Input.", "Answer."
NUMBERED = re.compile(r"(.*?)[_-]?(\d+)")
QUALTRICS_COLUMNS = (
    *(RESPONSE_ID, "StartDate", "EndDate", "Status", "IPAddress", "Progress", "Duration (in seconds)"),
    *("Finished", "RecordedDate", "RecipientLastName", "RecipientFirstName", "RecipientEmail"),
    *("ExternalReference", "LocationLatitude", "LocationLongitude", "DistributionChannel", "UserLanguage"),
)
TURK_COLUMNS = (WORKER_ID, HIT_ID, "AssignmentId", "AssignmentStatus")

IMPORT_ID = re.compile(r"""\{["']ImportId["']: ?["'](.*?)["']""")
QUESTION_ID = re.compile(r"(?:\d+_)?(QID\d+)")
"""Loop & Merge puts the number of the loop first."""
LOOPED = re.compile(r"\d+_(.+)")
DISPLAY_ORDER = re.compile(r"_DO(_.*)?$")
NOT_A_CHOICE = re.compile(
    r"_(TEXT|FIRST_CLICK|LAST_CLICK|PAGE_SUBMIT|CLICK_COUNT|BROWSER|VERSION|OS|RESOLUTION)$"
)
STATUS_FLAGS = {"preview": 1, "test": 2, "spam": 8}
"""Qualtrics writes a response's Status as words, or as the sum of such flags."""
UNFINISHED = ("0", "false")


@dataclass(frozen=True)
class Export:
    """A file of ratings that no known service wrote. Subclasses say what their service's layout settles."""

    table: Table
    extra_header_rows: int = 0

    @property
    def service(self) -> str:
        return ""

    def title(self, name: str) -> str | None:
        """The header's spelling of a column's name, if the file has that column."""
        titles = [self.table.header[place] for place in self._places.get(column_key(name), ())]
        if name in titles:
            return name
        if len(titles) > 1:
            raise self._repeated(name)
        return titles[0] if titles else None

    def cells(self, title: str) -> list[str]:
        first, *others = (n for n in self._places[column_key(title)] if self.table.header[n] == title)
        if others:
            raise self._repeated(title)
        return self.table.columns[first]

    def reasons_to_leave_out(self) -> list[str]:
        """For each row, why it does not count. Empty for a row that counts."""
        return [""] * len(self.table)

    def note(self) -> str:
        """What the organizer should know about the rows that count."""
        return ""

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, title in enumerate(self.table.header):
            places[column_key(title)].append(place)
        return dict(places)

    def _repeated(self, name: str) -> InputError:
        return InputError(f"{self.table.name}: several columns are named {name}. Give each its own name.")

    def _lower_cells(self, name: str) -> list[str]:
        return [cell.strip().lower() for cell in self.table.column(name) or [""] * len(self.table)]


@dataclass(frozen=True)
class Qualtrics(Export):
    """A row for each response, and a column for each question, below two or three rows of headers."""

    labels: dict[str, str] = field(default_factory=dict)
    """By column, the wording of its question."""
    import_ids: dict[str, str] = field(default_factory=dict)

    @property
    def service(self) -> str:
        return "Qualtrics"

    def reasons_to_leave_out(self) -> list[str]:
        return list(
            map(_unwanted_response, self._lower_cells("Status"), self._lower_cells("DistributionChannel"))
        )

    def note(self) -> str:
        count = sum(cell in UNFINISHED for cell in self._lower_cells("Finished"))
        return (
            f"Unfinished responses count ({count:,}); --where on Finished leaves them out." if count else ""
        )

    def questions(self) -> list[str]:
        """The columns of closed questions: not the survey's own, embedded data, timings or typed text."""
        titles = self._added_columns()
        asked = [title for title in titles if QUESTION_ID.match(self.import_ids.get(title, ""))]
        return [title for title in asked or titles if not NOT_A_CHOICE.search(self.import_ids.get(title, ""))]

    def item_names(self, item_keys: Collection[str]) -> dict[str, str]:
        """By column, the item that it is named after. In Loop & Merge, a label starts with Field 1."""
        names = {
            title: self.labels.get(title, "").partition(" - ")[0]
            for title in self.questions()
            if LOOPED.match(title)
        }
        names |= {title: title for title in self._added_columns() if raw_key(title) in item_keys}
        return {title: name for title, name in names.items() if raw_key(name) in item_keys}

    def _added_columns(self) -> list[str]:
        own = set(map(column_key, QUALTRICS_COLUMNS))
        return [title for title in self.table.header if column_key(title) not in own]


@dataclass(frozen=True)
class MechanicalTurk(Export):
    """A row for each assignment. The requester's own columns start with `Input.` or `Answer.`."""

    items_in_a_row: int = 1

    @property
    def service(self) -> str:
        return "Mechanical Turk"

    def title(self, name: str) -> str | None:
        return super().title(name) or super().title(INPUT + name) or super().title(ANSWER + name)

    def reasons_to_leave_out(self) -> list[str]:
        # To reject work offline, a requester writes the reason in the Reject column.
        rows = zip(self._lower_cells("AssignmentStatus"), self._lower_cells("Reject"), strict=True)
        return [
            "rejected" if status == "rejected" or (why and status != "approved") else ""
            for status, why in rows
        ]

    def columns(self, prefix: str) -> list[str]:
        return [title for title in self.table.header if title.lower().startswith(prefix.lower())]

    def unstacked(self, answers: Sequence[str]) -> tuple["MechanicalTurk", str] | None:
        """A batch whose HITs rate several items, with a row for each item, and the title of its rating.

        `Answer.r2` is taken to rate `Input.word2`. None if the inputs are not numbered as `answers` are.
        """
        series: dict[str, dict[str, str]] = defaultdict(dict)
        for title in [*self.columns(INPUT), *self.columns(ANSWER)]:
            if found := NUMBERED.fullmatch(title):
                series[found[1]][found[2]] = title
        rating = next((stem for stem, titles in series.items() if set(titles.values()) == set(answers)), None)
        if rating is None:
            return None
        numbers = series[rating].keys()
        alike = {stem: titles for stem, titles in series.items() if titles.keys() == numbers}
        if not any(stem.lower().startswith(INPUT.lower()) for stem in alike):
            return None
        numbered = {title for titles in alike.values() for title in titles.values()}
        sources = {title: [title] * len(numbers) for title in self.table.header if title not in numbered}
        sources |= {stem: [titles[number] for number in numbers] for stem, titles in alike.items()}
        columns = [[cell for title in titles for cell in self.cells(title)] for titles in sources.values()]
        table = Table(self.table.name, list(sources), columns, [*self.table.lines] * len(numbers))
        return replace(self, table=table, items_in_a_row=len(numbers)), rating

    def note(self) -> str:
        count = self.items_in_a_row
        return f"Each assignment rates {count} items, and is counted as {count} rows." if count > 1 else ""


def recognise_export(task: Task, table: Table) -> Export:
    """The file as its service's export, without extra header rows."""
    keys = set(map(column_key, table.header))
    if len(keys & set(map(column_key, TURK_COLUMNS))) > 2 or {"workerid", "assignmentstatus"} <= keys:
        return _turk(task, table)
    marked = [row for row in range(min(2, len(table))) if IMPORT_ID.match(table.columns[0][row])]
    responses = table.column(RESPONSE_ID)
    if not marked and not (responses and len(keys & set(map(column_key, QUALTRICS_COLUMNS))) > 2):
        return Export(table)
    # An Excel export has the row of wordings, but not the row of import ids.
    has_labels = marked == [1] or bool(responses and column_key(responses[0]) == "response_id")
    labels = {title: cells[0] for title, cells in zip(table.header, table.columns, strict=True) if has_labels}
    import_ids = {
        title: found[1]
        for title, cells in zip(table.header, table.columns, strict=True)
        if marked and (found := IMPORT_ID.match(cells[marked[0]]))
    }
    extra = has_labels + bool(marked)
    kept = [
        place
        for place, title in enumerate(table.header)
        if not (DISPLAY_ORDER.search(import_ids.get(title, "")) or "Display Order" in labels.get(title, ""))
    ]
    table = replace(
        table, header=[table.header[at] for at in kept], columns=[table.columns[at] for at in kept]
    )
    return Qualtrics(table.take(range(extra, len(table))), extra, labels, import_ids)


def _turk(task: Task, table: Table) -> MechanicalTurk:
    """A batch may hold several languages, so its `Input.LANG` is given the name of the language column."""
    names = task.columns["language"]
    prefixed = set() if table.column(*names) else {column_key(INPUT + name) for name in names}
    header = [names[0] if column_key(title) in prefixed else title for title in table.header]
    return MechanicalTurk(replace(table, header=header))


def _unwanted_response(status: str, channel: str) -> str:
    flags = raw_key(status)
    for reason, flag in STATUS_FLAGS.items():
        if reason == channel or (int(flags) & flag if flags.isdecimal() else reason in status):
            return reason
    return ""
