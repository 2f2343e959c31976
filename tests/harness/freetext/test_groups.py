import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import concretext
from concretext.reports.intervals import short_labels

REVIEWS = (
    "kind,text\n" + "pets,A dog\npets,A horse ran\npets,A bird\nideas,Freedom\nideas,Justice\nideas,Truth\n"
)
OPTIONS = ("--file", "in.csv", "--text-column", "text", "--by", "kind")


def test_intervals_agree_with_scipy():
    generator = np.random.default_rng(0)
    first, second = generator.normal(5, 1, 40), generator.normal(4, 0.3, 12)
    frame = pd.DataFrame({"kind": [10] * 12 + [2] * 40, "concreteness": [*second, *first]})
    comparison = concretext.compare_groups(frame, "kind")
    assert [(group.name, group.documents) for group in comparison.groups] == [("2", 40), ("10", 12)]
    for group, scores in zip(comparison.groups, (first, second), strict=True):
        assert group.mean.interval == pytest.approx(
            stats.ttest_1samp(scores, 0).confidence_interval(), abs=1e-3
        )
    welch = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert comparison.differences[0].difference.interval == pytest.approx(welch, abs=1e-3)


def test_three_documents_get_students_t():
    [group] = concretext.compare_groups(pd.DataFrame({"kind": "a", "concreteness": [3, 4, 5]}), "kind").groups
    assert (group.mean.interval[1] - 4) * 3**0.5 == pytest.approx(4.303, abs=5e-4)


def paired_frame():
    generator = np.random.default_rng(0)
    items = generator.normal(4, 1, 30)
    scores = {
        name: items + generator.normal(shift, 0.1, 30)
        for name, shift in zip("abc", (0, 0.01, 0.2), strict=True)
    }
    return scores, pd.DataFrame(scores).melt(var_name="kind", value_name="concreteness", ignore_index=False)


def test_paired_differences_agree_with_scipy_in_any_order_of_rows():
    scores, frame = paired_frame()
    frame = frame.rename_axis("item").sample(frac=1, random_state=0)
    comparison = concretext.compare_groups(frame, "kind", pair="item")
    tests = [stats.ttest_rel(scores[one.first], scores[one.second]) for one in comparison.differences]
    for found, test in zip(comparison.differences, tests, strict=True):
        assert (*found.difference.interval, found.p) == pytest.approx(
            (*test.confidence_interval(), test.pvalue)
        )
    assert min(one.p_holm for one in comparison.differences) == pytest.approx(
        3 * min(t.pvalue for t in tests)
    )
    assert [one.differs for one in comparison.differences] == [False, True, True]
    assert comparison.render().count("0.000*") == 2 and "Row is more abstract" in comparison.to_html()
    assert not any(one.differs for one in concretext.compare_groups(frame, "kind").differences)


def test_a_person_counts_once_and_only_whole_pairs_make_a_difference():
    frame = pd.DataFrame(
        [("a", 1, 2), ("a", 1, 4), ("b", 1, 2), ("a", 2, 5), ("b", 2, 3), ("a", 3, 7), ("b", None, 1)],
        columns=["kind", "person", "concreteness"],
    )
    comparison = concretext.compare_groups(frame, "kind", pair="person")
    [found] = comparison.differences
    assert (found.difference.value, found.pairs, comparison.left_out) == (1.5, 2, 1)
    with pytest.raises(concretext.ConcretextError, match="nothing is paired"):
        concretext.compare_groups(frame.assign(person=range(7)), "kind", pair="person")


@pytest.mark.parametrize("pair", [None, "item"])
def test_scores_that_never_vary_give_valid_json(pair):
    frame = pd.DataFrame({"kind": [*"aaabbbccc"], "item": [1, 2, 3] * 3, "concreteness": [2] * 6 + [3] * 3})
    found = json.loads(concretext.compare_groups(frame, "kind", pair).render("json"))["differences"]
    assert [(one["difference_ci"], one["p"]) for one in found] == [([0, 0], 1), ([-1, -1], 0), ([-1, -1], 0)]


def test_the_command_pairs_as_python_does(rate):
    pd.read_csv(io.StringIO(REVIEWS)).assign(item=[1, 2, 3] * 2).to_csv("in.csv", index=False)
    rated = concretext.rate_table("in.csv", "en", text="text", plugins="systems")
    expected = concretext.compare_groups(rated, "kind", pair="item").render("json")
    assert rate(*OPTIONS, "--pair", "item", "--format", "json").out == expected
    assert "Add --by" in rate(*OPTIONS[:4], "--pair", "item").err


def test_letter_case_and_empty_rows_make_no_difference(rate):
    Path("in.csv").write_text(REVIEWS, "utf-8")
    clean = rate(*OPTIONS).out
    Path("in.csv").write_text(REVIEWS.replace("pets,A bird", ",\n\nPets ,A bird"), "utf-8")
    assert rate(*OPTIONS).out == clean


def test_numbers_are_in_their_own_order(rate, faults):
    options = ("--text-column", "review", "--by", "g", "--format", "json")
    found = json.loads(rate("--file", faults / "rate/neg.csv", *options).out)["results"]
    assert [one["group"] for one in found] == ["-2", "-1", "0.25", "0.5", "1"]


@pytest.mark.parametrize(("file", "column"), [("r20.csv", "category"), ("r4.csv", "cond")])
def test_long_names_get_distinct_labels(faults, file, column):
    names = pd.read_csv(faults / "rate" / file)[column].unique().tolist()
    for width in (150, 75):
        assert len(set(short_labels(names, width))) == len(names)


def test_small_and_empty_groups_get_no_interval():
    frame = pd.DataFrame({"kind": [*"aaabbc", None], "concreteness": [1, 2, 3, 4, 5, None, 6]})
    comparison = concretext.compare_groups(frame, "kind")
    assert [(one.mean.value, bool(one.mean.interval)) for one in comparison.groups] == [
        (2, True),
        (4.5, False),
        (None, False),
    ]
    assert [(one.difference.value, one.difference.interval) for one in comparison.differences] == [
        (-2.5, None)
    ]
    assert comparison.left_out == 2
    assert "<svg" in comparison.to_html()


def test_command_and_python_agree_and_each_document_counts_once(rate):
    Path("in.csv").write_text(REVIEWS, "utf-8")
    document = json.loads(rate(*OPTIONS, "--format", "json").out)
    assert [group["mean"] for group in document["results"]] == pytest.approx([4.1, 4.9])
    assert document["differences"][0]["difference"] == pytest.approx(-0.8)
    rated = concretext.rate_table("in.csv", "en", text="text", plugins="systems")
    assert json.loads(concretext.compare_groups(rated, "kind").render("json")) == document


def test_rows_go_to_the_file_and_the_comparison_is_printed(rate):
    Path("in.csv").write_text(REVIEWS, "utf-8")
    assert rate(*OPTIONS, "-o", "out.csv").out == rate(*OPTIONS).out
    assert pd.read_csv("out.csv")["words_rated"].tolist() == [1, 2, 1, 1, 1, 1]


def test_the_page_plots_the_groups_and_shows_names_as_text(rate, visit):
    name = "<img src=x> $x$"
    Path("in.csv").write_text(REVIEWS.replace("pets", name), "utf-8")
    page = visit(rate(*OPTIONS, "--format", "html").out, phone=True)
    assert page.locator("svg.plot").count() == 2
    assert name in page.locator("svg.plot").first.text_content()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_interval_stops_at_the_ends_of_the_scale(rate):
    Path("in.csv").write_text("kind,text\na,Ox\na,Ox\na,Internationalism\n", "utf-8")
    assert "4.000 [1.000, 7.000]" in rate(*OPTIONS).out
