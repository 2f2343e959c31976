from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import concretext
from concretext.errors import InputError, UsageError
from concretext.organizer.annotations.reliability import random_halves


def kinds(report):
    return {finding.kind: list(finding.ids) for finding in report.findings}


def aggregate_text(text, **options):
    Path("raw.csv").write_text(text, encoding="utf-8")
    report = concretext.aggregate("raw.csv", "out.tsv", task="sample", resamples=20, **options)
    return pd.read_csv("out.tsv", sep="\t", index_col=0), report


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_gold_is_the_items_with_mean_sd_and_count(edition):
    expected = edition.ratings.groupby("ITEM").RATING.agg(MEAN="mean", SD="std", N="count")
    pd.testing.assert_frame_equal(edition.gold("pool"), edition.items.join(expected, on="ID"))


def by_item(long):
    return long.pivot(index="ITEM", columns="RATER", values="RATING")


@pytest.mark.parametrize(
    ("save", "options"),
    [
        (lambda long: long.sample(frac=1, random_state=0).to_csv("f", sep=";", decimal=","), {}),
        (
            lambda long: long.set_axis(["WorkerId", "Item ID", "Response"], axis=1).to_csv("f", index=False),
            {},
        ),
        (lambda long: long.to_csv("f", index_label="ID"), {}),
        (
            lambda long: long.set_axis(["who", "what", "how"], axis=1).to_csv("f"),
            {"rater": "Who", "item": "what", "rating": "how"},
        ),
        (lambda long: by_item(long).to_csv("f", na_rep="NA"), {"rating_columns": "*"}),
        (lambda long: by_item(long).T.to_csv("f", encoding="utf-16"), {"rating_columns": "raw*"}),
        (
            lambda long: by_item(long).assign(Mittelwert=0.5, N=13).to_csv("f"),
            {"rating_columns": ["R?", "r1?"]},
        ),
    ],
)
def test_every_shape_gives_the_same_gold_and_reliability(edition, save, options):
    expected = edition.aggregate().results[0]["reliability"]
    save(edition.ratings)
    report = concretext.aggregate("f", "out.tsv", task=edition.task, resamples=50, **options)
    assert Path("out.tsv").read_text() == (edition.task / "gold/pool_ES.tsv").read_text()
    assert report.results[0]["reliability"] == pytest.approx(expected)


def test_reliability_matches_a_pandas_loop_over_the_same_splits(edition):
    edition.ratings = edition.ratings.sample(frac=0.3, random_state=0)  # so that halves miss some items
    raters = np.array(sorted(set(edition.ratings.RATER)))
    correlations = []
    for half in next(random_halves(len(raters), 30, 4, 30)).T:
        assert half.sum() == len(raters) // 2
        side = edition.ratings.RATER.isin(raters[half == 1])
        first, second = (edition.ratings[rows].groupby("ITEM").RATING.mean() for rows in (side, ~side))
        correlations.append(first.corr(second))
    r = np.mean(correlations)
    assert len(set(correlations)) == 30
    result = edition.aggregate(resamples=30, seed=4).results[0]
    expected = [r, 2 * r / (1 + r), np.sqrt(2 * r / (1 + r))]
    assert [result[key] for key in ("split_half", "reliability", "ceiling")] == pytest.approx(expected)


def test_the_ceiling_is_what_the_true_values_score(edition):
    noise = np.random.default_rng(0).uniform(size=len(edition.ratings))
    edition.ratings["RATING"] = (edition.ratings.RATING + noise) / 2
    ceiling = edition.aggregate(resamples=500).results[0]["ceiling"]
    assert ceiling == pytest.approx(np.corrcoef(edition.truth, edition.gold("pool").MEAN)[0, 1], abs=0.02)


def test_only_careless_raters_are_flagged(edition):
    assert not edition.aggregate().findings
    ratings = edition.ratings
    ratings.loc[ratings.RATER == "r1", "RATING"] = 0.5
    ratings.loc[ratings.RATER == "r2", "RATING"] = np.random.default_rng(0).random(sum(ratings.RATER == "r2"))
    report = edition.aggregate()
    assert [finding.ids for finding in report.findings] == [["r1"], ["r2"]]
    own = ratings[ratings.RATER == "r2"].set_index("ITEM").RATING
    others = ratings[ratings.RATER != "r2"].groupby("ITEM").RATING.mean()
    assert {row["rater"]: row["agreement"] for row in report.raters}["r2"] == pytest.approx(own.corr(others))
    with pytest.raises(UsageError, match="no rater or column 'r99'"):
        edition.aggregate(exclude="r99")


def test_thin_unrated_unlisted_and_repeated_items_are_flagged(edition):
    ratings = edition.ratings
    kept = ratings[(ratings.ITEM != "raw0") & ~((ratings.ITEM == "raw1") & ratings.ITEM.duplicated())]
    edition.ratings = pd.concat([kept, kept.tail(1), kept.tail(1).assign(ITEM="attention")])
    assert kinds(edition.aggregate()) == {
        "few ratings": ["raw1"],
        "no ratings": ["raw0"],
        "not an item": ["attention"],
        "rated twice": ["raw119"],
    }
    assert edition.gold("pool").N.tolist() == [1] + [13] * 118
    assert len(kinds(edition.aggregate(min_ratings=14))["few ratings"]) == 119


def test_items_may_be_described_by_the_ratings_alone():
    gold, report = aggregate_text("TEXT,M,N,O\na cat,7,6,5\nan idea,1,,2\n", rating_columns="*")
    assert gold[["TEXT", "MEAN", "N"]].to_numpy().tolist() == [["a cat", 6, 3], ["an idea", 1.5, 2]]
    assert report.results[0]["reliability"] is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rater,item,rating\na,1,4\nb,1,99\n", "line 3: '99' is not a rating from 1 to 7"),
        ("rater,item,rating\na,1,high\n", "line 2: 'high'"),
        ("rater,item,rating\n,1,4\n", "lacks its rater"),
        ("rater,item,rating\na,1,\n", "There is no .*rating"),
        ("item,rating\n1,4\n", "not in a named column"),
        ("item,a,score\n1,4,4\n2,5,5\n3,6,6\n3,6,6\n", "no column is known to hold the ratings"),
        ("item,a,b,MEAN\n1,4,5,4.5\n", "not in a named column"),
        ("rater,age,i1\na,34,4\n", "--rating-columns age i1"),
        ("rater,item,score,value\na,1,4,5\n", "could be in score or in value"),
        ("worker,subject,item,rating\na,art,1,4\nb,art,1,5\n", "could be in worker or in subject"),
        ("a,b,c\n1,2,3\n", "--rater COLUMN --item COLUMN --rating COLUMN"),
        ("rater,item,rating\n1.2E+17,1,4\n", "line 2: .* rounded by a spreadsheet"),
        ("rater,item,rating\na,1294030000000010000,4\na,1294030000000020000,4\n", "rounded by a"),
        ("rater,item,text,rating\na,1,cat,4\nb,1,dog,4\n", "differ in TEXT"),
    ],
)
def test_bad_ratings_are_refused_with_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        aggregate_text(text)
    assert not Path("out.tsv").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rater,age,i1\na,34,4\n", "'34' is not a rating from 1 to 7. It is in the column age"),
        ("item,a,b\n1,4,\uff15\uff0e\uff15\n", "line 2: .* is not a rating"),
        ("item,a,b\n1,4,5\nAverage,4,5\n", "named like a summary"),
        ("item,a,a\n1,4,5\n", "several columns are named a"),
        ("rater,item,a,b\nx,1,4,5\n", "both a rater and an item column"),
        ("a,b\n4,5\n", "neither a rater nor an item column"),
    ],
)
def test_bad_wide_tables_are_refused_with_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        aggregate_text(text, rating_columns="*")


def test_nothing_but_an_untouched_earlier_result_is_replaced(edition):
    concretext.release(edition.task)
    pool = edition.task / "gold/pool_ES.tsv"
    pool.write_text(pool.read_text().replace("Aquí", "Allí"))
    for name in ("gold/pool_ES.tsv", "gold/test_ES.tsv", "raw/ratings_ES.tsv", "raw/items_ES.tsv"):
        before = (edition.task / name).read_bytes()
        with pytest.raises(UsageError):
            edition.aggregate(output=edition.task / name)
        assert (edition.task / name).read_bytes() == before


def test_an_exclusion_stands_until_it_is_lifted(edition):
    counts = [
        edition.aggregate(**options).results[0]["raters"]
        for options in ({"exclude": "r7"}, {}, {"exclude": ""}, {})
    ]
    assert counts == [19, 19, 20, 20]


def test_ratings_that_change_after_the_release_are_a_finding(edition):
    concretext.release(edition.task, "kit")
    assert "released" not in {finding.kind for finding in edition.aggregate().findings}
    assert "released" in {finding.kind for finding in edition.aggregate(exclude="r7").findings}


def test_no_report_replaces_a_raw_file(edition, cli):
    raw = edition.task / "raw/ratings_ES.tsv"
    before = raw.read_bytes()
    assert cli("task", "audit", "--task", edition.task, "-o", raw).code == 2
    assert raw.read_bytes() == before
