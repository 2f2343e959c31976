"""The raw ratings behind items that are already gold."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from concretext.errors import ConcretextError, InputError, UsageError
from concretext.organizer.annotations.aggregate import item_keys
from concretext.organizer.annotations.choices import Choices
from concretext.organizer.annotations.read import RawRatings, check_exclusions, read_raw
from concretext.organizer.files import pool_paths, raw_files
from concretext.organizer.identity import raw_key, source_ids
from concretext.progress import log
from concretext.tables.reading import TableLike
from concretext.tasks.items import Items
from concretext.tasks.task import Task

Splits = Mapping[str, Items]


def own_ratings(task: Task, languages: Mapping[str, Splits]) -> dict[str, RawRatings]:
    """The ratings in the task's `raw/`. Nobody asked for them, so a fault there only leaves them out."""
    try:
        return ratings_of(task, raw_files(task, "ratings"), Choices(), languages)
    except ConcretextError as error:
        log.warning("There are no figures on raters. %s", error)
        return {}


def ratings_of(
    task: Task, sources: Sequence[TableLike], given: Choices, languages: Mapping[str, Splits]
) -> dict[str, RawRatings]:
    """By language. They are read as `aggregate` read them for the pool, or else for the first split."""
    golds = {code: Path(next(iter(splits.values())).table.name) for code, splits in languages.items()}
    choices = {code: given.with_remembered((golds | pool_paths(task))[code]) for code in languages if sources}
    keys = {
        code: [set(map(raw_key, source_ids(items))) for items in languages[code].values()]
        for code in languages
    }
    known = {key for splits in keys.values() for split in splits for key in split}
    known |= item_keys(task, [])
    only = next(iter(languages)) if len(languages) == 1 else None
    found = read_raw(task, sources, choices, only, known, "concretext task audit ...")
    check_exclusions(given.exclude or (), found.values())
    for code, raw in found.items():
        uses = Counter(key for split in keys[code] for key in split)
        if uses.keys().isdisjoint(raw.described):
            raise InputError("The ratings are of none of the task's items. Check that both use the same ids.")
        if max(uses.values()) > 1:
            raise UsageError(
                "The splits share ids, so the ratings could be of either. Choose one with --split."
            )
    return found
