import csv
import io
import json
import sys
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import concretext
from concretext.errors import InputError

pytestmark = pytest.mark.usefixtures("toy")

HEADER = ["id", "Review Text", "note"]
ROWS = [
    ["007", 'A cat, a "horse".\nThe *dog* ran.', " 1.50"],
    ["008", "", "-5"],
    ["1e3", "And so on.", "@home"],
    ["010", "Freedom", "perché"],
]
ADDED = [(4.95, 4), (None, 0), (None, 0), (3.9, 1)]
REVIEWS = ("--file", "in.csv", "--text-column", "review text")


def write(rows, name="in.csv"):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t" if name.endswith("tsv") else ",").writerows(rows)


def parsed(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def added(rows):
    return [(None if row[-2] in ("", None) else round(float(row[-2]), 6), int(row[-1])) for row in rows]


@pytest.mark.parametrize(("name", "separator"), [("in.csv", ","), ("in.tsv", "\t")])
def test_the_same_table_comes_back(rate, name, separator):
    write([HEADER, *ROWS], name)
    outcome = rate("--file", name, "--text-column", "review text")
    header, *rows = parsed(outcome.out, separator)
    assert header == [*HEADER, "concreteness", "words_rated"]
    assert ([row[:3] for row in rows], added(rows)) == (ROWS, ADDED)
    assert "2 of 4 rows" in outcome.err


def test_text_stays_text_in_a_workbook(rate):
    given = [*ROWS, ["=1+1", "Freedom", "#N/A"]]
    write([HEADER, *given])
    assert rate(*REVIEWS, "-o", "out.xlsx").code == 0
    rows = list(openpyxl.load_workbook("out.xlsx").active)[1:]
    assert [[cell.value or "" for cell in row[:3]] for row in rows] == given
    assert {cell.data_type for row in rows for cell in row[:3] if cell.value} == {"s"}
    assert added([[cell.value for cell in row] for row in rows[:4]]) == ADDED


@pytest.mark.parametrize("view", ["table", "markdown", "latex", "html", "json", "jsonl"])
def test_every_format_has_the_rows(rate, view):
    write([HEADER, *ROWS, ["<b>", "Dog", "x"]])
    out = rate(*REVIEWS, "--format", view).out
    assert all(part in out for part in ("007", "perché", "3.9", "Review Text"))
    assert view != "html" or "&lt;b&gt;" in out


def test_standard_input(rate, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"id;text\n1;A dog\n")))
    assert added(parsed(rate("--file", "-", "--text-column", "text").out, ";")[1:]) == [(5.1, 1)]


def test_a_frame_keeps_its_index_and_types():
    frame = pd.DataFrame({"stars": [5, 1, 3], "text": ["A horse", None, "A dog ran"]}, index=[7, 7, 2])
    rated = concretext.rate_table(frame, "en", text="text", plugins="systems")
    expected = frame.assign(concreteness=[4.5, None, 5.1], words_rated=[1, 0, 2])
    pd.testing.assert_frame_equal(rated, expected)
    assert list(frame) == ["stars", "text"]
    with pytest.raises(InputError, match="already has a column concreteness"):
        concretext.rate_table(rated, "en", text="text", plugins="systems")


def test_python_reads_a_file_as_typed():
    write([HEADER, *ROWS])
    rated = concretext.rate_table("in.csv", "en", text="Review Text", plugins="systems")
    assert rated[HEADER].to_numpy().tolist() == ROWS
    assert rated["words_rated"].tolist() == [4, 0, 0, 1]


def test_words_alone_keep_their_empty_rows(rate):
    Path("in.csv").write_text("word\ndogs\n\nthe\nice cream\n", "utf-8")
    rows = parsed(rate("--file", "in.csv", "--word-column", "word").out)[1:]
    assert added(rows) == [(5.1, 1), (None, 0), (5.1, 1), (3.3, 1)]


@pytest.mark.usefixtures("engine")
def test_words_in_their_sentences(rate):
    write(
        [
            ["word", "sentence"],
            ["kick the bucket", "It rained. He kicked the bucket."],
            ["cat", "The category was wrong."],
            ["bank", "The bank by the *bank*."],
            ["dogs", "The dogs chased a dog."],
            ["dog", ""],
        ]
    )
    options = ("--file", "in.csv", "--word-column", "word", "--text-column", "sentence", "--set", "slope=0.1")
    outcome = rate(*options)
    assert added(parsed(outcome.out)[1:]) == [(4.3, 1), (None, 0), (None, 0), (5.6, 1), (None, 0)]
    assert "line 3: 'cat' has no score, because it is not in its text" in outcome.err
    assert "line 4: 'bank' has no score, because it is in its text 2 times" in outcome.err
    assert added(parsed(rate(*options, "--marked").out)[1:])[2] == (5.6, 1)


def test_each_line_is_a_document(rate):
    Path("a.txt").write_text("A cat sat. A horse ran and ran and ran on and on and\n\nfreedom\n", "utf-8")
    rows = [
        json.loads(line)
        for line in rate("--file", "a.txt", "--each-line", "--format", "jsonl").out.splitlines()
    ]
    assert [(row["line"], row["words_rated"]) for row in rows] == [(1, 6), (2, 0), (3, 1)]
    assert [row["concreteness"] for row in rows] == pytest.approx([5.0, None, 3.9])


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["--file", "in.csv"], 2, "--text-column"),
        (["--file", "in.csv", "--text-column", "body"], 1, "'Review Text'"),
        ([*REVIEWS, "--by", "kind"], 1, "no kind column"),
        ([*REVIEWS, "--by", "id"], 2, "more than 50"),
        ([*REVIEWS, "--format", "xlsx"], 2, "-o FILE.xlsx"),
        ([*REVIEWS, "--format", "xlsx", "-o", "in.csv"], 2, "is an input"),
        ([*REVIEWS, "--each-line"], 2, "--each-line"),
    ],
)
def test_refusals(rate, arguments, code, cause):
    write([HEADER, *([number, "A dog", ""] for number in range(60))])
    outcome = rate(*arguments)
    assert (outcome.code, outcome.out) == (code, "")
    assert cause in outcome.err


def test_a_fault_in_the_last_row_comes_before_any_output(rate):
    write([HEADER, *[["1", "A dog", ""]] * 2000, ["2", "A", "dog", "ran"]])
    outcome = rate(*REVIEWS)
    assert (outcome.code, outcome.out) == (1, "")
    assert "line 2002" in outcome.err


@pytest.mark.usefixtures("engine")
def test_rows_stream_in_order_and_in_flat_memory(rate, monkeypatch, live_objects):
    size, counts, written = 20_000, [], []

    def write_pieces(self, pieces):
        for piece in pieces:
            written.append(piece)
            if len(written) % 20 == 0:
                counts.append(live_objects())

    write([HEADER, *ROWS])
    rate(*REVIEWS)  # imports
    write([HEADER, *([number, "Dog. " * (number % 3), ""] for number in range(size))])
    monkeypatch.setattr("concretext.cli.output.Output.write", write_pieces)
    before = live_objects()
    assert rate(*REVIEWS).code == 0
    assert max(counts) - before < size  # less than one object for each row
    rows = parsed("".join(written))[1:]
    assert [(int(row[0]), int(row[-1])) for row in rows] == [(number, number % 3) for number in range(size)]


def test_numbers_and_dates_of_a_workbook_or_json_keep_their_types(rate):
    workbook = openpyxl.Workbook()
    row = ("12", 12, 2.5, datetime(2030, 1, 2), True, "A dog")
    for cells in ([*"abcde", "text"], row):
        workbook.active.append(cells)
    workbook.save("in.xlsx")
    assert rate("--file", "in.xlsx", "--text-column", "text", "-o", "out.xlsx").code == 0
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1] == (*row, 5.1, 1)
    record = {"ID": 7, "tags": ["a"], "ReviewText": "A dog"}
    Path("in.jsonl").write_text(json.dumps(record), "utf-8")
    out = rate("--file", "in.jsonl", "--text-column", "ReviewText").out
    assert json.loads(out) == record | {"concreteness": 5.1, "words_rated": 1}


@pytest.mark.parametrize("role", ["word", "text"])
def test_what_r_and_excel_write_for_an_empty_cell_is_not_rated(tmp_path, plugin, role):
    (tmp_path / "cells.csv").write_text("id,cell\n1,NA\n2,#N/A\n3,null\n")
    rated = concretext.rate_table(tmp_path / "cells.csv", "en", "toy", plugins=plugin(), **{role: "cell"})
    assert rated["words_rated"].tolist() == [0, 0, 1]
