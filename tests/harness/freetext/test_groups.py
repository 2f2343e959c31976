import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import concretext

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
