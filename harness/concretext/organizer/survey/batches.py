"""Lists of items for a survey, as Mechanical Turk and Qualtrics take them: `task batches`."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from concretext.errors import InputError, MissingError, UsageError
from concretext.evaluation.error_analysis import marked_sentence
from concretext.organizer.annotations.aggregate import raters_so_far
from concretext.organizer.annotations.attention import checks_path, read_checks
from concretext.organizer.files import current_task, table_text, write_new
from concretext.organizer.survey.lists import dealt, spaced
from concretext.reports import Cell, Section, TableReport
from concretext.reports.templating import template
from concretext.storage import PathLike, write_file
from concretext.tables.reading import TableLike
from concretext.tables.writing import format_rows
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.items import Items
from concretext.tasks.languages import checked_language
from concretext.tasks.loading import TaskLike
from concretext.tasks.task import RAW_FOLDER, Task

MAX_CHOICES = 11
MISREAD = re.compile("[$\U00010000-\U0010ffff]")
"""Both services take `${` for a field, and Mechanical Turk refuses emoji."""


class Question(NamedTuple):
    id: str
    sentence: str
    """As HTML, with the target marked."""


def batches(
    task: TaskLike = DEFAULT_TASK,
    output: PathLike | None = None,
    *,
    raters: int,
    size: int,
    checks: TableLike | None = None,
    lang: str | None = None,
    seed: int = 0,
) -> TableReport:
    """Put the items that still need ratings into lists for a survey.

    Args:
        task: A folder that holds task.toml, and the items as `raw/items*`.
        output: The folder to write. By default `TASK-batches`.
        raters: How many raters each item needs. Those in `raw/ratings*` count, unless they were excluded.
        size: The most items in a list, besides the checks.
        checks: Attention checks for every list: items with an EXPECTED rating, or with a MIN or a MAX.
            They are kept in the task's `raw/`, for `aggregate` and for later lists.
        lang: The only language to list, and that of files that do not state theirs.
        seed: Seeds the lists and their order.

    Returns:
        Each list's size, and how many raters it needs.

    Raises:
        ConcretextError: If there are no items, a target is not in its sentence, or a file is in the way.
    """
    if raters < 1 or size < 1:
        raise UsageError("--raters and --size must be 1 or more.")
    task = current_task(task)
    language = checked_language(task, lang)
    destination = Path(output or f"{task.folder.resolve().name}-batches")
    counted, known_checks = raters_so_far(task, language), read_checks(task, checks, language)
    if not counted:
        raise MissingError(f"There is no {task.folder / RAW_FOLDER / 'items*'}. Put the items to rate there.")
    files: dict[str, str] = {}
    rows: list[list[Cell]] = []
    for items, counts in counted:
        code, short = items.language, np.flatnonzero(counts < raters).tolist()
        if not short:
            continue
        random, lemmas = Random(f"{seed} {code}"), items.target_codes.tolist()
        columns = [cells for name in task.breakdown if (cells := items.table.column(name))]
        strata = [[cells[row].strip().casefold() for cells in columns] for row in short]
        own_checks = (
            list(_questions(known_checks[code], range(len(known_checks[code]))))
            if code in known_checks
            else []
        )
        lists = []
        for number, places in enumerate(dealt([lemmas[row] for row in short], strata, size, random), 1):
            own = [short[place] for place in places]
            questions = [*_questions(items, own), *own_checks]
            # The checks count as one lemma, which spreads them over the list.
            lists.append(
                [
                    questions[at]
                    for at in spaced([lemmas[row] for row in own] + [-1] * len(own_checks), random)
                ]
            )
            rows.append([code, number, len(own), len(own_checks), raters - int(counts[own].min())])
        files |= _files(task, code, lists)
    if files:
        write_new(destination, files)
    for code, own_items in known_checks.items() if checks is not None else ():
        write_file(checks_path(task, code), table_text(own_items.table))
    note = (
        f"Wrote {destination}. Save each export of the survey, unedited, in {task.folder / RAW_FOLDER} under "
        "a name like ratings_1_EN.csv. Then run `concretext task aggregate`."
        if files
        else f"Every item has at least {raters} raters, so no list was written."
    )
    section = Section(task.title, ["Language", "List", "Items", "Checks", "Raters needed"], rows, note)
    return TableReport([section], {"folder": str(destination) if files else None})


def _questions(items: Items, rows: Sequence[int]) -> Iterator[Question]:
    ids = items.cells("id") or items.ids
    for row in rows:
        before, target, after = marked_sentence(items, row)
        has_target = (items.cells("target") or [""] * (row + 1))[row].strip()
        if not (before + target + after).strip() or (has_target and not target):
            raise InputError(
                f"{items.table.name}, line {items.table.lines[row]}: there is no text, or the target is not "
                f"in it. Correct the item, or give its {items.task.column_name('token_index')}."
            )
        marked = f"<b><u>{html.escape(target)}</u></b>" if target else ""
        sentence = " ".join(f"<span>{html.escape(before)}{marked}{html.escape(after)}</span>".split())
        yield Question(ids[row].strip(), MISREAD.sub(lambda found: f"&#{ord(found[0])};", sentence))


def _files(task: Task, language: str, lists: Sequence[Sequence[Question]]) -> dict[str, str]:
    code, numbers = language.upper(), range(1, len(lists[0]) + 1)
    header = ["LANG", *(f"{field}{number}" for number in numbers for field in ("item", "sentence"))]
    hits = ([language, *(cell for question in own for cell in question)] for own in lists)
    low, high = task.scale
    has_points = float(low).is_integer() and float(high).is_integer() and 1 < high - low < MAX_CHOICES
    page = template("organizer/templates/survey.html")
    values = {"task": task, "points": range(int(low), int(high) + 1) if has_points else ()}
    return {
        f"instructions_{code}.html": page.render(values, numbers=()),
        f"mturk_{code}.html": page.render(values, numbers=numbers),
        f"mturk_{code}.csv": "".join(format_rows(header, hits, "csv")),
        # No header and no quoting: this is pasted into the fields as it stands.
        **{
            f"qualtrics_{code}_{number:0{len(str(len(lists)))}}.tsv": "".join(
                f"{key}\t{text}\n" for key, text in own
            )
            for number, own in enumerate(lists, 1)
        },
    }
