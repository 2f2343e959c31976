"""Faults in the items of one language, within and across its splits."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from concretext.errors import InputError
from concretext.organizing.findings import Finding
from concretext.organizing.identity import identities, other_columns
from concretext.organizing.positions import missed_targets
from concretext.tasks.items import Items
from concretext.toolkit.words import normal_form

ENDING_LETTERS = 3

Splits = Mapping[str, Items]


class Place(NamedTuple):
    split: str
    id: str


def defects(language: str, splits: Splits) -> Iterator[Finding]:
    for split, items in splits.items():
        yield from _unusable_cells(split, items)
        yield from missed_targets(split, items)
    yield from _repeated_items(language, splits)
    yield from _conflicting_tags(language, splits)


def _unusable_cells(split: str, items: Items) -> Iterator[Finding]:
    for kind, read in {
        "id": lambda: items.row_of_id,
        "rating": lambda: items.is_rated and items.ratings,
    }.items():
        try:
            read()  # type: ignore[no-untyped-call]
        except InputError as error:
            yield Finding(items.language, kind, [], str(error), split)
    names = [*map(items.task.column_name, ("target", "pos", "text")), *items.task.breakdown]
    columns = [*map(items.cells, ("target", "pos", "text")), *map(items.table.column, items.task.breakdown)]
    for name, cells in dict(zip(names, columns, strict=True)).items():
        if cells is None and name in items.task.breakdown:
            yield Finding(items.language, "column", [], f"The breakdown column {name} is missing.", split)
        if empty := [key for key, cell in zip(items.ids, cells or (), strict=False) if not cell.strip()]:
            yield Finding(items.language, "empty", empty, f"{name} is empty.", split)


def _repeated_items(language: str, splits: Splits) -> Iterator[Finding]:
    places: dict[str, list[Place]] = defaultdict(list)
    for split, items in splits.items():
        for identity, key in zip(identities(items, other_columns(items)), items.ids, strict=True):
            places[identity].append(Place(split, key))
    for identity, found in places.items():
        if identity and len(found) > 1:
            groups = _by_split(found)
            for split, ids in groups.items():
                if len(ids) > 1:
                    yield Finding(language, "duplicate", ids, "These are the same item.", split)
            if len(groups) > 1:
                *earlier, (split, ids) = groups.items()
                twins = "; ".join(f"{other} {', '.join(keys)}" for other, keys in earlier)
                yield Finding(language, "overlap", ids, f"The same item as {twins}.", split)


def _conflicting_tags(language: str, splits: Splits) -> Iterator[Finding]:
    """Blames a lemma's rarer tags. A tie goes to the tag of the lemmas that end like it."""
    tagged: dict[str, dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for split, items in splits.items():
        for key, target, tag in zip(
            items.ids, items.cells("target") or (), items.cells("pos") or (), strict=False
        ):
            if target.strip() and tag.strip():
                tagged[normal_form(target)][tag.strip().upper()].append(Place(split, key))
    endings = Counter((lemma[-ENDING_LETTERS:], tag) for lemma, tags in tagged.items() for tag in tags)
    for lemma, tags in tagged.items():
        if len(tags) > 1:
            support = {
                tag: (len(found), endings[lemma[-ENDING_LETTERS:], tag]) for tag, found in tags.items()
            }
            likely = [tag for tag in tags if support[tag] == max(support.values())]
            doubtful = [place for tag, found in tags.items() if [tag] != likely for place in found]
            counts = ", ".join(f"{tag} in {len(found)}" for tag, found in tags.items())
            verdict = f": probably {likely[0]}" if len(likely) == 1 else ""
            for split, ids in _by_split(doubtful).items():
                yield Finding(language, "pos", ids, f"{lemma!r} is tagged {counts}{verdict}.", split)


def _by_split(places: list[Place]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for place in places:
        groups.setdefault(place.split, []).append(place.id)
    return groups
