"""Which columns participants may see, and how a kit could give away test ratings."""

import math
from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from concretext.errors import InputError, UsageError
from concretext.organizer.files import COUNT, SD, SOURCE_ID, TEST
from concretext.organizer.identity import other_columns
from concretext.statistics.metrics import Floats
from concretext.statistics.ranks import Ranker
from concretext.tables.cells import natural_key, parse_numbers
from concretext.tables.table import column_key
from concretext.tasks.items import Items
from concretext.tasks.task import ITEM_ROLES, Task

Columns = dict[str, list[str]]

STANDARD_ERRORS = 3.5
NEAR_COPY = 0.95
FEWEST_ITEMS = 8
TRANSLATION_CORRELATION = 0.5


def public_columns(items: Items, keep: Sequence[str]) -> Columns:
    """The columns that have a role, and those that `keep` names. Any other might give ratings away."""
    task = items.task
    found = {task.column_name(role): items.cells(role) for role in ITEM_ROLES}
    for name in keep:
        if column_key(name) not in map(column_key, [*found, *task.columns["id"]]):
            found[name] = items.table.column(name)
    return {name: cells for name, cells in found.items() if cells}


def refuse_bare_items(items: Items, keep: Sequence[str]) -> None:
    for name in keep:
        items.table.require(name)
    if not (keep or items.cells("text") or items.cells("target")):
        usual = " or ".join(map(items.task.column_name, ("text", "target")))
        choices = ", ".join(other_columns(items)) or f"{SOURCE_ID} has the ids that the items came with"
        raise UsageError(
            f"{items.table.name} has no {usual}, so a kit would not show what to rate. "
            f"Name the columns that do with --keep: {choices}."
        )


def in_id_order(ids: Sequence[str]) -> list[int]:
    """The rows, sorted as a person would sort their ids: s2 before s10."""
    return sorted(range(len(ids)), key=lambda row: natural_key(ids[row]))


def follows_ratings(ids: Sequence[str], items: Items) -> bool:
    """Whether the order of the ids predicts the ratings, over all items or within each target."""
    places, ratings = np.argsort(in_id_order(ids)).astype(np.float64), _ranks(items.ratings)
    for groups in (np.zeros(len(items), np.intp), items.target_codes):
        sizes = np.bincount(groups)
        x, y = (values - (np.bincount(groups, values) / sizes)[groups] for values in (places, ratings))
        freedom = len(items) - len(sizes)
        limit = min(NEAR_COPY, STANDARD_ERRORS / math.sqrt(max(freedom, 1)))
        if freedom + 1 >= FEWEST_ITEMS and abs(_cosine(x, y)) > limit:
            return True
    return False


def refuse_revealing_ids(items: Items, split: str) -> None:
    if follows_ratings(items.ids, items):
        remedy = (
            "In task.toml rename [splits.test] to [splits.pool]; `concretext task release --trial 0` then "
            "writes the same items as a test split, with new ids."
            if split == TEST
            else "Shuffle the rows, and give them new ids."
        )
        raise InputError(
            f"{items.table.name}: the ids (or, without ids, the row numbers) follow the ratings, so a kit "
            f"would give them away. {remedy}"
        )


def refuse_private_names(task: Task, columns: Sequence[str]) -> None:
    private = {*map(column_key, [*task.columns["rating"], *task.columns["score"], SD, COUNT])}
    for name in columns:
        if column_key(name) in private:
            raise UsageError(f"{name} comes from the ratings, so no kit holds it. Leave it out.")


def refuse_revealing_columns(items: Items, columns: Sequence[str]) -> None:
    for name in columns:
        cells = items.table.column(name) or []
        if column_key(name) == column_key(SOURCE_ID):
            is_revealing = bool(cells) and follows_ratings(cells, items)
        else:
            numbers = parse_numbers(cells)
            comparable = len(numbers) >= FEWEST_ITEMS and not np.isnan(numbers).any()
            is_revealing = comparable and abs(_cosine(_ranks(numbers), _ranks(items.ratings))) > NEAR_COPY
        if is_revealing:
            raise InputError(
                f"{items.table.name}: the column {name} follows the ratings, so a kit would give them away. "
                "Take it out of --keep, or out of the task's breakdown."
            )


def refuse_translations(new: Sequence[Items], others: Sequence[Items]) -> None:
    """If an item has a twin in another language, the twin's rating in a trial set would give its own away."""
    for first, second in [*combinations(new, 2), *product(new, others)]:
        ours, theirs = (
            dict(zip(one.with_ratings().ids, one.with_ratings().ratings, strict=True))
            for one in (first, second)
        )
        pairs = np.array([(rating, theirs[key]) for key, rating in ours.items() if key in theirs])
        if (
            len(pairs) >= FEWEST_ITEMS
            and (r := _cosine(*(pairs - pairs.mean(axis=0)).T)) > TRANSLATION_CORRELATION
        ):
            raise UsageError(
                f"The {first.language!r} and {second.language!r} items look like translations: they share "
                f"ids, and their ratings correlate at {r:.2f}. To keep each pair in one split, pass "
                f"--together {first.task.column_name('id')}. If they are unrelated, pass --together none."
            )


def _ranks(values: Floats) -> Floats:
    return Ranker(values).centred_ranks(np.ones((len(values), 1), np.int64))[:, 0].astype(np.float64)


def _cosine(x: Floats, y: Floats) -> float:
    return float(x @ y / (np.linalg.norm(x) * np.linalg.norm(y) or 1))
