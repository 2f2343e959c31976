"""Faults in the items of one language, within and across its splits."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from concretext.errors import InputError, quoted
from concretext.organizer.annotations.rated import Splits
from concretext.organizer.findings import Finding
from concretext.organizer.identity import checked_ratings, identities, other_columns
from concretext.tables.cells import id_key
from concretext.tasks.items import Items
from concretext.toolkit.words import locate_target, normal_form

ENDING_LETTERS = 3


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
    try:
        items.check_ids()
    except InputError as error:
        yield Finding(items.language, "id", [], str(error), split)
    try:
        if items.is_rated:
            checked_ratings(items)
    except InputError as error:
        yield Finding(items.language, "rating", [], str(error), split)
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
    """Lists the items that give a lemma its rarer tag. In a tie, lemmas with the same ending decide."""
    tagged: dict[str, dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for split, items in splits.items():
        for key, target, tag in zip(
            items.ids, items.cells("target") or (), items.cells("pos") or (), strict=False
        ):
            if target.strip() and tag.strip():
                tagged[normal_form(target)][tag.strip().upper()].append(Place(split, key))
    endings = Counter((target[-ENDING_LETTERS:], tag) for target, tags in tagged.items() for tag in tags)
    for target, tags in tagged.items():
        if len(tags) > 1:
            support = {
                tag: (len(found), endings[target[-ENDING_LETTERS:], tag]) for tag, found in tags.items()
            }
            likely = [tag for tag in tags if support[tag] == max(support.values())]
            doubtful = [place for tag, found in tags.items() if [tag] != likely for place in found]
            counts = ", ".join(f"{tag} in {len(found)}" for tag, found in tags.items())
            verdict = f": probably {likely[0]}" if len(likely) == 1 else ""
            for split, ids in _by_split(doubtful).items():
                yield Finding(language, "pos", ids, f"{target!r} is tagged {counts}{verdict}.", split)


def _by_split(places: list[Place]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for place in places:
        groups.setdefault(place.split, []).append(place.id)
    return groups


def missed_targets(split: str, items: Items) -> Iterator[Finding]:
    targets, indices, texts = (items.cells(role) for role in ("target", "token_index", "text"))
    if targets and indices and texts:
        for key, target, index, text in zip(items.ids, targets, indices, texts, strict=True):
            if target.strip() and (miss := _miss(target.strip(), id_key(index), text, items.language)):
                detail = f"{items.task.column_name('token_index')} {miss}."
                yield Finding(items.language, "index", [key], detail, split)


def _miss(target: str, index: str, text: str, language: str) -> str | None:
    words = text.split()
    given = int(index) if index.isdecimal() else len(words)
    found = locate_target(text, given, target, language)
    cause = (
        f"{index} points at {quoted(words[given])}"
        if given < len(words)
        else f"{quoted(index)} is not in the text"
    )
    if found is None or not found.is_target:
        return f"{cause}, and no word looks like {target!r}"
    return None if found.token_index == given else f"{cause}; {target!r} is at {found.token_index}"
