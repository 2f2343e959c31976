"""What word lists say about the items: a rating to look up, and whether they were trained on."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import concretext
from concretext.toolkit.norms import Norms, concreteness
from concretext.toolkit.words import content_words, lemma, normal_form, tokens

from .sets import RatedSet


def looked_up(rated: RatedSet, items: pd.DataFrame) -> tuple[NDArray[np.float64], str]:
    """Each item's rating in other people's English norms, and a note on how many were found."""
    norms = concreteness(rated.look_up)
    if rated.language == "en":
        how, found = "", [_english_rating(norms, text) for text in items["TEXT"]]
    elif "ENGLISH" in items:
        how = " by the set's own English translations"
        found = [_english_rating(norms, translation) for translation in items["ENGLISH"]]
    else:
        how = " by spelling alone, for want of other norms in this language"
        found = [norms.ratings.get(normal_form(target)) for target in items["TARGET"]]
    ratings = np.array(found, float)
    note = f"Looks in {norms.name}{how}, and finds {np.isfinite(ratings).mean():.0%} of the items."
    return np.nan_to_num(ratings, nan=norms.mean), note


def _english_rating(norms: Norms, text: str) -> float | None:
    """The rating of the whole text or, failing that, the mean rating of its words, any cue included."""
    return norms.get(normal_form(text)) or norms.average(content_words(text, "en") or tokens(text))


def is_unseen(rated: RatedSet, items: pd.DataFrame) -> NDArray[np.bool_]:
    """Which items have a target that the contextual systems' training set labels in no form."""
    labelled = _labelled_words(rated.language)
    forms = ({target, lemma(target, rated.language)} for target in map(normal_form, items["TARGET"]))
    return np.array([labelled.isdisjoint(spellings) for spellings in forms])


@cache
def _labelled_words(language: str) -> frozenset[str]:
    """Every labelled word or expression of the language, and its lemma."""
    contextual: Any = concretext.load_system("contextual-fast")
    words = set(map(normal_form, contextual.labelled_words(language)))
    return frozenset(words | {lemma(word, language) for word in words})
