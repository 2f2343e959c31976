"""Italian to English, word by word, through the MUSE dictionary."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean

from concretext.resources import fetch
from concretext.storage import home
from concretext.tables.sources import read_text
from concretext.toolkit.norms import Norms
from concretext.toolkit.words import lemma, normal_form


def dictionary() -> dict[str, list[str]]:
    """Each Italian word's English translations, in the dictionary's order."""
    return _dictionary(home())


def translations(word: str) -> list[str]:
    """The English for an Italian word in normal form or, failing that, for its lemma.

    Most of the dictionary's pairs only repeat a string, so these count only where it offers nothing else.
    """
    entries = dictionary()
    for form in (word, lemma(word, "it")):
        if translated := [english for english in entries.get(form, []) if english != form]:
            return translated
    return entries.get(word, [])


def into_italian(norms: Norms) -> Norms:
    """English norms for Italian words: each gets the mean rating of its rated translations."""
    ratings = {}
    for word, english in dictionary().items():
        if rated := [norms.ratings[other] for other in english if other in norms.ratings]:
            ratings[word] = fmean(rated)
    return Norms(f"{norms.name} through muse-it-en", "it", norms.scale, ratings)


@cache
def _dictionary(_home: Path) -> dict[str, list[str]]:
    entries = defaultdict(list)
    for line in normal_form(read_text(fetch("muse-it-en")[0])).splitlines():
        italian, english = line.split()
        entries[italian].append(english)
    return dict(entries)
