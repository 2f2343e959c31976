"""Dealing items into lists that are equal in size, balanced, and keep a lemma's items apart."""

import math
from collections import Counter
from collections.abc import Sequence
from random import Random


def dealt(lemmas: Sequence[int], strata: Sequence[object], size: int, random: Random) -> list[list[int]]:
    """The rows of each list, of which none has more than `size`. A list that falls short repeats a row."""
    count, rank = math.ceil(len(lemmas) / size), {lemma: random.random() for lemma in sorted(set(lemmas))}
    order = sorted(range(len(lemmas)), key=lambda row: (str(strata[row]), rank[lemmas[row]]))
    lists = [order[first::count] for first in range(count)]
    _part_lemmas(lists, lemmas, strata)
    spare = random.sample(order, len(order))
    for rows in (rows for rows in lists if len(rows) < len(lists[0])):
        own = Counter(lemmas[row] for row in rows)
        others = [row for row in spare[: size * size] if row not in rows]
        rows.append(min(others, key=lambda row: own[lemmas[row]]))
        spare.remove(rows[-1])
    return lists


def spaced(lemmas: Sequence[int], random: Random) -> list[int]:
    """A random order of a list's places, in which the items of one lemma are evenly spread."""
    sizes, seen, places = Counter(lemmas), Counter[int](), []
    offsets = {lemma: random.random() for lemma in sizes}
    for lemma in lemmas:
        places.append((seen[lemma] + offsets[lemma]) / sizes[lemma])
        seen[lemma] += 1
    return sorted(range(len(lemmas)), key=places.__getitem__)


def _part_lemmas(lists: list[list[int]], lemmas: Sequence[int], strata: Sequence[object]) -> None:
    """Swap each item that shares a list with its lemma, if possible for one of the same stratum."""
    counts = [Counter(lemmas[row] for row in rows) for rows in lists]
    for rows, here in zip(lists, counts, strict=True):
        for place, row in enumerate(rows):
            lemma = lemmas[row]
            if here[lemma] < 2:
                continue
            swaps = (
                (others, there, spot)
                for keeps_balance in (True, False)
                for others, there in zip(lists, counts, strict=True)
                if there[lemma] < here[lemma] - 1
                for spot, other in enumerate(others)
                if here[lemmas[other]] < there[lemmas[other]]
                and (strata[other] == strata[row]) == keeps_balance
            )
            if swap := next(swaps, None):
                others, there, spot = swap
                rows[place], others[spot] = others[spot], row
                here.update({lemma: -1, lemmas[rows[place]]: 1})
                there.update({lemma: 1, lemmas[rows[place]]: -1})
