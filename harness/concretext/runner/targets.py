"""Items as predictors take them, each with the place of its target."""

import unicodedata
from dataclasses import dataclass, field

import pandas as pd

from concretext.errors import counted, quoted
from concretext.evaluation.runfile import MAX_LISTED
from concretext.progress import log
from concretext.tables.cells import parse_number
from concretext.tasks.items import Items
from concretext.toolkit.words import locate_target, target_places, token_at

Places = list[tuple[int, int, int]]
"""For each item, its target's token index, start and end."""


@dataclass
class TargetFinder:
    """Finds each item's target, and remembers the items whose own index did not settle it."""

    doubtful: int = 0
    notes: list[str] = field(default_factory=list)
    """What was done with the first of those items."""

    def places(self, items: Items) -> Places:
        targets, texts = target_cells(items), _filled(items, "text")
        if items.cells("target") is None:
            return [(0, len(text) - len(text.lstrip()), len(text.rstrip())) for text in texts]
        cells = items.cells("token_index") or [""] * len(items)
        given = {cell: _given_index(items, cells, cell) for cell in dict.fromkeys(cells)}
        places = []
        for row, (target, text, cell) in enumerate(zip(map(str.strip, targets), texts, cells, strict=True)):
            index = given[cell]
            if index is None:
                index = self._first_index(items, row, target, text)
            found = locate_target(text, index, target, items.language)
            if found is None:
                raise items.fault(row, f"the text has no token {index}. Count its tokens from 0.")
            if not found.is_target:
                word = quoted(text.split()[index])
                self._note(
                    items, row, f"{quoted(target)} was not found in its sentence; token {index} is {word}."
                )
            elif found.token_index != index:
                self._note(
                    items,
                    row,
                    f"{quoted(target)} is token {found.token_index}, not {index}, and is scored there.",
                )
            places.append((found.token_index, *found.span))
        return places

    def warn(self, file: str) -> None:
        if self.doubtful:
            unlisted = self.doubtful - len(self.notes)
            heading = (
                f"{file}: the index is missing, or not at the target, in {counted(self.doubtful, 'item')}."
            )
            more = [f"and {unlisted:,} more"] if unlisted else []
            log.warning("\n  ".join([f"{heading} Tokens count from 0.", *self.notes, *more]))

    def _first_index(self, items: Items, row: int, target: str, text: str) -> int:
        spans = target_places(text, target, items.language)
        if not spans:
            remedy = f"Give its {items.task.column_name('token_index')}, counting the tokens from 0."
            raise items.fault(row, f"{quoted(target)} was not found in its sentence. {remedy}")
        if len(spans) > 1:
            self._note(items, row, f"{quoted(target)} stands {len(spans)} times, and the first is scored.")
        return token_at(text, spans[0][0])

    def _note(self, items: Items, row: int, note: str) -> None:
        self.doubtful += 1
        if len(self.notes) < MAX_LISTED:
            self.notes.append(f"line {items.table.lines[row]}: {note}")


def predictor_frame(items: Items, places: Places) -> pd.DataFrame:
    texts = _filled(items, "text")
    return pd.DataFrame(
        {
            "target": [target.strip() for target in target_cells(items)],
            "pos": [tag.strip().upper() for tag in items.cells("pos") or []] or "",
            "token_index": [index for index, _, _ in places],
            "text": texts,
            "language": items.language,
            "form": [text[start:end] for text, (_, start, end) in zip(texts, places, strict=True)],
            "start": [start for _, start, _ in places],
        }
    )


def target_cells(items: Items) -> list[str]:
    """In a table with no column of targets, each item's target is its whole text."""
    return _filled(items, "text" if items.cells("target") is None else "target")


def _filled(items: Items, role: str) -> list[str]:
    cells = items.table.require(*items.task.columns[role])
    if not all(map(str.strip, cells)):
        row = next(row for row, cell in enumerate(cells) if not cell.strip())
        raise items.fault(row, f"{items.task.column_name(role)} is empty. Fill it in.")
    return [unicodedata.normalize("NFC", cell) for cell in cells]  # some systems save an accent apart


def _given_index(items: Items, cells: list[str], cell: str) -> int | None:
    if not cell.strip():
        return None
    number = parse_number(cell)
    if not (0 <= number < 2**31 and number.is_integer()):
        name = items.task.column_name("token_index")
        message = f"{name} {quoted(cell)} is not a whole number of tokens. Count the tokens from 0."
        raise items.fault(cells.index(cell), message)
    return int(number)
