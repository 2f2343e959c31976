"""Qualtrics and Mechanical Turk files, laid out as those services write them."""

import csv
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import concretext
from concretext.errors import InputError

WORDS = [("Q1", "How concrete is dog?"), ("Q2", "How concrete is idea?"), ("Q3", "How concrete is air?")]
CONSENT = ("Q9", "Do you agree to take part?")
ASSIGNMENT = ["HITId", "Title", "Reward", "AssignmentId", "WorkerId", "AssignmentStatus", "WorkTimeInSeconds"]


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def aggregate(file="export.csv", **options):
    report = concretext.aggregate(file, "out.tsv", task="sample", lang="en", resamples=0, **options)
    return pd.read_csv("out.tsv", sep="\t", index_col=0), report.read[0]


def batch(columns, assignments):
    """Mechanical Turk leaves the last two cells off the rows that it writes."""
    with Path("export.csv").open("w", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow([*ASSIGNMENT, *columns, "Approve", "Reject"])
        for n, (worker, status, *cells) in enumerate(assignments):
            writer.writerow([f"H{n}", "Rate a word", "$0.05", f"A{n}", worker, status, 4, *cells])


@pytest.mark.parametrize("form", ["csv", "utf-16 tsv", "zip", "xlsx"])
@pytest.mark.parametrize(
    "statuses",
    [
        [0, 16, 1, 2, 8, 17],
        ["IP Address", "Imported", "Survey Preview", "Survey Test", "Spam", "Offline Survey Preview"],
    ],
)
def test_previews_tests_and_spam_are_left_out_and_counted(survey, form, statuses):
    answers = [[7, 1, 4], [6, 2, ""], *[[1, 7, 1]] * 4]
    responses = [(status, f"R_{n}", answers[n]) for n, status in enumerate(statuses)]
    survey(
        "export.csv", WORDS, responses, **({"encoding": "utf-16", "delimiter": "\t"} if "tsv" in form else {})
    )
    if form == "zip":
        with zipfile.ZipFile("export.zip", "w") as archive:
            archive.write("export.csv")
    if form == "xlsx":
        pd.read_csv("export.csv").drop(1).to_excel("export.xlsx", index=False)
    gold, read = aggregate(f"export.{form if form in ('zip', 'xlsx') else 'csv'}", rating_columns="Q*")
    assert gold.MEAN.to_dict() == {"Q1": 6.5, "Q2": 1.5, "Q3": 4}
    assert gold.QUESTION.tolist() == [wording for _, wording in WORDS]
    assert read["left_out"] == {
        "extra header": 1 if form == "xlsx" else 2,
        "preview": 2,
        "test": 1,
        "spam": 1,
    }


def test_timings_typed_text_and_embedded_data_are_no_items(survey):
    others = [
        ("Q4_Click Count", "Timing - Click Count", "QID4_CLICK_COUNT"),
        ("Q5", "Any comments?", "QID5_TEXT"),
        ("condition", "condition", "condition"),
    ]
    survey("export.csv", WORDS + others, [(0, "R_1", [7, 1, 4, 3, 5, 2])])
    gold, read = aggregate(rating_columns="Q*")
    assert (list(gold.index), read["unread"][-3:]) == (["Q1", "Q2", "Q3"], [title for title, *_ in others])


@pytest.mark.parametrize(
    "questions",
    [
        [
            ("Q1_1", "Rate these. - The dog ran", "QID1_1"),
            ("Q2_1", "Rate these. - The idea ran", "QID2_1"),
            ("Q2_2", "Rate these. - Air", "QID2_2"),
        ],
        [(f"{n}_Q1", f"{word} - Q1", f"{n}_QID1") for n, word in enumerate(["dog", "idea", "air"], 1)],
    ],
    ids=["matrices", "loop"],
)
def test_questions_are_ratings_only_once_they_are_named(survey, questions):
    survey("export.csv", questions, [(0, "R_1", [7, 1, 4])])
    with pytest.raises(InputError, match="--rating-columns"):
        aggregate()
    assert aggregate(rating_columns="*Q*")[0].MEAN.tolist() == [7, 1, 4]


@pytest.mark.parametrize(
    "others",
    [
        [CONSENT],
        [("Q9", "How old is your computer?")],
        [(f"F{n}", wording.replace("concrete", "familiar")) for n, (_, wording) in enumerate(WORDS)],
    ],
)
def test_a_survey_that_also_asks_other_things_needs_its_items_named(survey, others):
    survey("export.csv", WORDS + others, [(0, "R_1", [7, 1, 4, *[1] * len(others)])])
    with pytest.raises(InputError, match="--rating-columns Q1 Q2 Q3"):
        aggregate()
    items = pd.DataFrame({"ITEM": ["Q1", "Q2", "Q3"], "TARGET": ["dog", "idea", "air"]})
    assert aggregate(items=items)[0].MEAN.tolist() == [7, 1, 4]
    assert aggregate(rating_columns="Q[1-3]")[0].MEAN.tolist() == [7, 1, 4]


def test_a_question_that_shows_each_respondent_another_item_is_no_item(survey):
    columns = [
        ("Q1", "How concrete is [Field-word]?"),
        ("Q2", "How concrete is dog?"),
        ("word", "word", "word"),
    ]
    survey(
        "export.csv",
        columns,
        [(0, "R_1", [7, 7, "cat"]), (0, "R_2", [1, 7, "idea"]), (0, "R_3", [6, 7, "cat"])],
    )
    with pytest.raises(InputError, match="not in a named column"):
        aggregate()
    assert aggregate(item="word", rating="Q1")[0].MEAN.to_dict() == {"cat": 6.5, "idea": 1}


def test_two_surveys_may_not_use_one_name_for_different_questions(survey):
    survey("a.csv", WORDS, [(0, "R_1", [7, 1, 4])])
    survey("b.csv", [(title, f"{wording}s") for title, wording in WORDS], [(0, "R_2", [7, 1, 4])])
    with pytest.raises(InputError, match="'Q1' differ in QUESTION"):
        aggregate(["a.csv", "b.csv"], rating_columns="Q*")


def test_unfinished_responses_count_until_they_are_left_out(survey):
    survey("export.csv", WORDS, [(0, "R_1", [7, 1, 4]), (0, "R_2", [5, "", ""])])
    Path("export.csv").write_text(Path("export.csv").read_text().replace("1,R_2", "0,R_2"))
    gold, read = aggregate(rating_columns="Q*")
    assert (gold.MEAN["Q1"], read["note"].startswith("Unfinished responses count (1)")) == (6, True)
    assert aggregate(where="Finished=1")[0].MEAN["Q1"] == 7


def test_a_batch_needs_no_option_and_rejected_work_is_counted():
    batch(
        ["Input.TARGET", "Input.sentence", "Answer.concreteness"],
        [
            ("W1", "Approved", "dog", "A dog, sleeping.", 7),
            ("W2", "Submitted", "dog", "A dog, sleeping.", 6),
            ("W3", "Rejected", "dog", "A dog, sleeping.", "asdf"),
            ("W4", "Submitted", "dog", "A dog, sleeping.", 1, "", "too fast"),
            ("W1", "Approved", "dog", "They dog him.", 2),
        ],
    )
    gold, read = aggregate()
    assert gold[["TARGET", "sentence", "MEAN"]].to_numpy().tolist() == [
        ["dog", "A dog, sleeping.", 6.5],
        ["dog", "They dog him.", 2],
    ]
    assert (read["service"], read["rater"], read["left_out"]) == (
        "Mechanical Turk",
        "WorkerId",
        {"rejected": 2},
    )


def test_a_hit_may_rate_several_numbered_items():
    batch(
        ["Input.word_1", "Input.word_2", "Answer.comment", "Answer.r1", "Answer.r2"],
        [
            ("W1", "Approved", "dog", "idea", "", 7, 1),
            ("W2", "Approved", "air", "dog", "Thanks", 3, 6),
            ("W3", "Rejected", "air", "dog", "", 1, 1),
        ],
    )
    with pytest.raises(InputError, match=r"--rating-columns Answer\.r1 Answer\.r2"):
        aggregate()
    gold, read = aggregate(rating_columns="Answer.r*")
    assert (dict(zip(gold.word, gold.MEAN, strict=True)), read["rows"]) == (
        {"dog": 6.5, "idea": 1, "air": 3},
        4,
    )
    assert aggregate(item="word")[0].MEAN.to_dict() == {"dog": 6.5, "idea": 1, "air": 3}
    assert aggregate(item="word_2", rating="r2")[0].MEAN.to_dict() == {"idea": 1, "dog": 6}


def test_answers_are_never_merged_across_hits_that_rate_different_items():
    batch(
        ["Input.word", "Answer.r1", "Answer.r2"],
        [("W1", "Approved", "dog", 7, 1), ("W1", "Approved", "air", 3, 6)],
    )
    with pytest.raises(InputError, match="each row has its own items"):
        aggregate(rating_columns="Answer.r*")
