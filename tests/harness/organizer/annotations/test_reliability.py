import numpy as np
import pandas as pd
import pytest
from nltk.metrics import AnnotationTask, interval_distance

import concretext

# The example in Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": interval alpha is .849.
OBSERVERS = {
    "A": "1 2 3 3 2 1 4 1 2 . . .",
    "B": "1 2 3 3 2 2 4 1 2 5 . 3",
    "C": ". 3 3 3 2 3 4 2 2 5 1 .",
    "D": "1 2 3 3 2 4 4 1 2 5 1 .",
}


def result(edition, ratings, **options):
    return concretext.aggregate(
        ratings, "out.tsv", task=edition.task, **{"resamples": 400} | options
    ).results[0]


def test_alpha_equals_the_published_example(tmp_path):
    wide = pd.DataFrame({"ITEM": range(12), **{name: row.split() for name, row in OBSERVERS.items()}})
    report = concretext.aggregate(wide, tmp_path / "out.tsv", task="sample", rating_columns="*", resamples=0)
    assert round(report.results[0]["alpha"], 3) == 0.849


def test_alpha_of_continuous_ratings_equals_its_formula_with_or_without_raters(edition):
    ratings = edition.ratings
    assert ratings.RATING.nunique() > 1001
    expected = 1 - ratings.groupby("ITEM").RATING.var().mean() / ratings.RATING.var()  # equal counts
    for frame in (ratings, ratings.drop(columns="RATER")):
        assert result(edition, frame, resamples=0)["alpha"] == pytest.approx(expected, abs=1e-4)


def test_alpha_equals_nltks_on_ratings_with_gaps(edition):
    ratings = edition.ratings.sample(frac=0.15, random_state=0).round({"RATING": 0})
    rows = ratings[["RATER", "ITEM", "RATING"]].itertuples(index=False)
    expected = AnnotationTask(rows, interval_distance).alpha()
    assert result(edition, ratings, resamples=0)["alpha"] == pytest.approx(expected, abs=1e-12)


def test_without_rater_ids_each_items_ratings_are_split(edition):
    ratings = edition.ratings.sample(frac=0.35, random_state=0).drop(columns="RATER")
    correlations = []
    for seed in range(100):
        shuffled = ratings.sample(frac=1, random_state=seed)
        by_item = shuffled.groupby("ITEM").RATING
        is_first = by_item.cumcount() < by_item.transform("size") // 2
        first, second = (shuffled[rows].groupby("ITEM").RATING.mean() for rows in (is_first, ~is_first))
        correlations.append(first.corr(second))
    found = result(edition, ratings)
    assert (found["raters"], found["ratings"]) == (None, len(ratings))
    assert found["split_half"] == pytest.approx(np.mean(correlations), abs=0.006)
    assert result(edition, ratings.sort_values("RATING")) == found
