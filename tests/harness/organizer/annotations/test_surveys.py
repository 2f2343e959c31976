"""Exports in which something else could pass for a rating or a rater."""

import shutil

import pandas as pd
import pytest

import concretext
from concretext.errors import InputError, UsageError


@pytest.fixture(autouse=True)
def surveys(faults, in_empty_folder):
    shutil.copytree(faults / "ratings/surveys", ".", dirs_exist_ok=True)


def aggregate(ratings, **options):
    report = concretext.aggregate(ratings, "out.tsv", task=".", resamples=0, **options)
    return pd.read_csv("out.tsv", sep="\t", index_col=0).MEAN, report


@pytest.mark.parametrize("file", ["mean-sd.csv", "mean-column.csv"])
def test_a_summary_is_refused_until_it_is_excluded(file):
    with pytest.raises(InputError, match="--exclude 'Mean'"):
        aggregate(file, rating_columns="*")
    with pytest.raises(InputError) as refusal:
        aggregate(file)
    assert "Mean" not in str(refusal.value).splitlines()[1]
    assert aggregate(file, rating_columns="*", exclude=["Mean", "SD"])[0]["cane"] == 6


@pytest.mark.parametrize("rows_are", ["ITEM", "RATER"])
def test_a_mean_is_known_by_its_values_under_any_name(rows_are):
    table = pd.read_csv("mean-column.csv", index_col=0).drop(columns="SD").rename(columns={"Mean": "media"})
    for wide in (table, table.T):
        with pytest.raises(InputError, match="'media' holds the mean"):
            aggregate(wide.rename_axis(rows_are), rating_columns="*", exclude="")
        assert len(aggregate(wide.rename_axis(rows_are), rating_columns="*", exclude="media")[0]) in (3, 6)


def test_the_word_mean_may_be_an_item():
    wide = pd.DataFrame({"ITEM": ["dog", "mean"], "a": [7, 2], "b": [6, 1]})
    assert aggregate(wide, rating_columns="*")[0].tolist() == [6.5, 1.5]


def test_a_condition_that_no_row_meets_is_refused():
    with pytest.raises(UsageError, match="'fail', 'pass'"):
        aggregate("checked.csv", where="check!=failed")
    assert aggregate("checked.csv", where="check!=fail")[0]["dog"] == 7


def test_a_code_for_no_answer(cli):
    command = [
        "task",
        "aggregate",
        "missing-code.csv",
        "--task",
        ".",
        "-o",
        "out.tsv",
        "--rating-columns",
        "Q1_*",
    ]
    advice = cli(*command).err
    assert ("--missing -99" in advice, "--raw-scale" in advice) == (True, False)
    assert cli(*command, "--missing", "-98", "-99").code == 0
    assert aggregate("missing-code.csv")[0].round(3).tolist() == [6.667, 1.5, 3.667]


@pytest.mark.parametrize(
    ("file", "advice"),
    [
        ("loop.csv", r"--rating-columns '\*_Q9'\n"),
        ("q_order_EN.xlsx", "--rating-columns Q1_1 Q1_2 Q1_3 Q1_4 Q1_5 Q1_6\n"),
        ("q_sidebyside_EN.csv", r"--rating-columns 'Q1#1_\*'\nOther numbered columns: 'Q1#2_\*'"),
    ],
)
def test_the_refusal_suggests_one_whole_question(file, advice):
    with pytest.raises(InputError, match=advice):
        aggregate(file)


def test_display_order_is_never_a_rating():
    assert len(aggregate("q_order_EN.xlsx", rating_columns="Q1_*")[0]) == 6


def test_labelled_points_are_numbers():
    labelled = aggregate("labels.csv", rating_columns="*_Q9")[0]
    assert len(labelled) == 72 and labelled.equals(aggregate("loop.csv", rating_columns="*_Q9")[0])


def test_one_person_with_two_responses_is_found():
    findings = aggregate("prolific.csv", rating_columns="Q1_*")[1].findings
    assert [(one.ids, "--rater PROLIFIC_PID" in one.detail) for one in findings] == [
        (["R_made3", "R_made4"], True)
    ]
    assert "same person" not in aggregate("prolific.csv", rater="PROLIFIC_PID")[1].render()


def test_the_audit_reads_the_tasks_own_ratings():
    assert concretext.audit(concretext.init_task("new"), resamples=0).results[0]["raters"] == 12
