"""Which columns are read as what, and what the options change."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

import concretext
from concretext.errors import InputError, UsageError


def means(*files, task=".", **options):
    concretext.aggregate(files, "out.tsv", task=task, resamples=20, **options)
    return gold().iloc[:, -3].tolist()  # before SD and N, under the task's name for it


def gold():
    return pd.read_csv("out.tsv", sep="\t")


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, name="raw.csv"):
        Path(name).write_text(text, encoding="utf-8")
        return name

    return write


@pytest.mark.parametrize(
    ("folder", "files", "options", "expected"),
    [
        ("declared-id", ["item.csv"], {}, [7, 1, 6, 2]),
        ("dimensions", ["ratings.csv"], {}, [5, 1, 3]),
        ("mturk", ["batch.csv"], {}, [5, 4, 3]),
        (
            "qualtrics",
            ["qualtrics.csv"],
            {"rating_columns": "w*"},
            [1.833, 2, 2.333, 3.167, 3.5, 5.167, 5.667, 6.333],
        ),
        ("accents", ["a_EN.csv", "b_EN.csv"], {"task": "sample", "exclude": "Nicolò"}, [7, 7, 7, 7]),
    ],
)
def test_files_that_were_once_misread_give_the_right_gold(fault, folder, files, options, expected):
    fault(folder)
    assert means(*files, **options) == pytest.approx(expected, abs=5e-4)


def test_a_declared_id_wins_in_a_wide_table_too(fault):
    fault("declared-id")
    wide = pd.DataFrame({"item": [1, 1], "pair": ["a1", "a2"], "p1": [7, 1], "p2": [7, 2]})
    assert means(wide, rating_columns="p?") == [7, 1.5]


def test_a_wide_table_is_refused_with_its_columns_and_a_command_that_works(fault, cli):
    fault("stray-column")
    refusal = cli("task", "aggregate", "wide_EN.csv", "--task", "sample", "-o", "out.tsv")
    assert (refusal.code, Path("out.tsv").exists()) == (1, False)
    assert "ITEM, Anna, Bruno, Carla, LENGTH" in refusal.err
    command = next(line for line in refusal.err.splitlines() if "concretext" in line)
    outcome = cli(*shlex.split(command.replace("LENGTH", ""))[1:])
    assert gold().MEAN[0] == pytest.approx(20 / 3)
    assert outcome.out.startswith("Read from wide_EN.csv")
    assert "Columns not read LENGTH" in " ".join(outcome.out.split())


def test_ids_that_a_spreadsheet_rounded_are_refused(fault):
    fault("rounded-ids")
    with pytest.raises(InputError, match=r"line 2: the id 1\.29403E\+18 was rounded"):
        means("sci.csv")


def test_texts_keep_all_their_lines(fault):
    fault("multi-line")
    concretext.aggregate("ratings.csv", "out.tsv", task=".", items="items.csv", resamples=0)
    assert gold().Text.tolist() == pd.read_csv("items.csv").Text.tolist()


@pytest.mark.parametrize("column", ["item", "target"])
def test_items_that_differ_only_in_case_are_a_finding(fault, column):
    fault("letter-case")
    ratings = pd.read_csv("ratings.csv").rename(columns={"item": column})
    findings = concretext.aggregate(ratings, "out.tsv", task=".", resamples=0).findings
    assert [one.detail[:21] for one in findings if one.kind == "spelling"] == ["'Polish' and 'polish'"]


def test_an_item_id_matches_however_its_accents_are_stored(table):
    ratings = table("rater,item,rating\na,caf\u00e9,2\nb,cafe\u0301,4\n")
    assert means(ratings, task="sample", items=table("item,TEXT\ncafe\u0301,x\n", "items.csv")) == [3]


def test_several_columns_can_name_an_item(table):
    ratings = table("rater,word,sense,rating\na,bank,1,7\nb,bank,1,6\na,bank,2,1\na,idea,1,2\n")
    assert means(ratings, task="sample", item=["word", "sense"]) == [6.5, 1, 2]
    assert gold()[["word", "sense"]].to_numpy().tolist() == [["bank", 1], ["bank", 2], ["idea", 1]]


ROUNDS = "who,item,round,r\na,x,1,0\nb,x,2,50\nc,x,3,100\nd,x,3,\na,y,1,100\n"


@pytest.mark.parametrize(
    ("where", "expected"),
    [("round=1", [1, 7]), (["round=2", "Round=3.0"], [5.5]), (["round!=2", "who!=A"], [7]), ("", [4, 7])],
)
def test_where_selects_rows_and_the_raw_scale_is_mapped(table, where, expected):
    options = {"rater": "who", "rating": "r", "raw_scale": (0, 100)}
    assert means(table(ROUNDS), task="sample", where=where, **options) == expected


def test_choices_are_remembered_and_every_row_is_accounted_for(table, cli):
    def read(*options):
        common = ["--task", "sample", "-o", "out.tsv", "--format", "json", "--resamples", 0]
        outcome = cli("task", "aggregate", *options, table(ROUNDS), *common)
        assert outcome.code == 0, outcome.err
        return json.loads(outcome.out)["read"][0]

    first = read(
        "--rater",
        "who",
        "--rating",
        "r",
        "--raw-scale",
        0,
        100,
        "--exclude",
        "b",
        "--where",
        "round=2",
        "round=3",
    )
    assert (first["rows"], first["left_out"]) == (
        1,
        {"--where round=2 or 3": 2, "excluded rater": 1, "no rating": 1},
    )
    assert (read(), gold().MEAN.tolist()) == (first, [7])
    assert (read("--where", "")["rows"], gold().MEAN.tolist()) == (3, [4, 7])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rating": "x"}, "no column 'x' for --rating. Its columns are: who, item"),
        ({"rating_columns": "x*"}, r"no column 'x\*' for --rating-columns"),
        ({"rating": "r", "rating_columns": "r"}, "Pass --rating if"),
        ({"rating": "r", "where": "round"}, "COLUMN=VALUE"),
        ({"rating": "r", "where": "round=9"}, "no row has that value. The column has: '1', '2', '3'"),
        ({"rating": "r", "raw_scale": (100, 0)}, "lowest rating, then the highest"),
        ({"rating": "r"}, "'0' is not a rating from 1 to 7.* --raw-scale"),
    ],
)
def test_wrong_options_are_refused(table, options, message):
    with pytest.raises(concretext.ConcretextError, match=message):
        means(table(ROUNDS), task="sample", **options)


def test_each_language_remembers_its_own_choices(table):
    task = concretext.init_task("task", languages="en,it")
    for name in ("items_EN", "items_IT"):
        Path(f"task/raw/{name}.tsv").unlink()
    table("item,a,b\nx,1,3\n", "task/raw/ratings_EN.tsv")
    table("item,rater,voto\nx,a,50\n", "task/raw/ratings_IT.tsv")
    concretext.aggregate(task=task, lang="en", rating_columns="*")
    concretext.aggregate(task=task, lang="it", rating="voto", raw_scale=(0, 100))
    report = concretext.aggregate(task=task)
    assert [pd.read_csv(one["file"], sep="\t").MEAN[0] for one in report.results] == [2, 4]


@pytest.mark.parametrize("kind", ["ratings", "items"])
@pytest.mark.parametrize("options", [{}, {"lang": "it"}, {"lang": "it", "output": "out.tsv"}])
def test_a_language_in_the_middle_of_a_name_is_never_taken_for_another(table, kind, options):
    task = concretext.init_task("task", languages="en,it")
    Path(f"task/raw/{kind}_EN.tsv").rename(f"task/raw/{kind}_EN_batch2.tsv")
    with pytest.raises(UsageError, match="mentions 'en', but only the last word"):
        concretext.aggregate(task=task, resamples=0, **options)
    assert concretext.aggregate(task=task, lang="en", resamples=0).results[0]["items"] == 60
