"""A table comes back as it went in, however it was saved."""

import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

import concretext
from concretext.tables.writing import FORMULA, write_workbook

pytestmark = pytest.mark.usefixtures("toy")

HEADER = ["id", "text", "note"]
AWKWARD = ["", " ", "\r", "\n", "\r\n", '"', "'", ",", ";", "\t", "=1+1", "-", "007", "1e3", "NA", "#REF!"]
CELLS = st.lists(
    st.sampled_from([*AWKWARD, "_x000D_", "\x07", "dog", "perché", "text", "\U0001f600"]), max_size=4
)
TABLES = st.lists(st.lists(CELLS.map("".join), min_size=3, max_size=3), max_size=6)
SEPARATORS = {"csv": ",", "semicolons.csv": ";", "tsv": "\t"}


def save(path, rows, kind):
    if kind == "xlsx":
        with path.open("wb") as file:
            write_workbook(file, HEADER, rows)
    elif kind in SEPARATORS:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=SEPARATORS[kind]).writerows([HEADER, *rows])
    else:
        records = [dict(zip(HEADER, row, strict=True)) for row in rows]
        path.write_text(json.dumps(records) if kind == "json" else "\n".join(map(json.dumps, records)))


def load(path, kind):
    if kind == "xlsx":
        return [
            [unescape(str(cell or "")) for cell in row] for row in openpyxl.load_workbook(path).active.values
        ][1:]
    text = path.read_bytes().decode()
    if kind in SEPARATORS:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=SEPARATORS[kind]))[1:]
    records = json.loads(text) if kind == "json" else map(json.loads, text.splitlines())
    return [list(record.values()) for record in records]


@pytest.mark.parametrize("kind", [*SEPARATORS, "xlsx", "json", "jsonl"])
@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(TABLES)
def test_every_cell_comes_back_in_its_row(rate, kind, rows):
    if kind == "tsv":  # a cell with both tabs and line breaks cannot be told from several rows
        rows = [
            [cell.replace("\t", "") if {"\r", "\n"} & set(cell) else cell for cell in row] for row in rows
        ]
    rows = [*rows, ["1", "A dog", "last"]]
    source, result = Path(f"in.{kind}"), Path(f"out.{kind}")
    save(source, rows, kind)
    assert rate("--file", source, "--text-column", "text", "-o", result).code == 0
    if kind in SEPARATORS:
        rows = [[f"'{cell}" if FORMULA.match(cell) else cell for cell in row] for row in rows]
    assert [row[:3] for row in load(result, kind)] == rows


@pytest.fixture
def scores(faults):
    def of(file, lang="en", **columns):
        rated = concretext.rate_table(faults / "rate" / file, lang, plugins="systems", **columns)
        return rated["concreteness"].fillna(0).tolist()

    return of


@pytest.mark.parametrize("file", ["stimuli.csv", "stimuli.xlsx", "words.csv"])
def test_an_item_is_not_taken_for_the_header(rate, faults, file):
    header, *rows = csv.reader((faults / "rate/stimuli.csv").read_text().splitlines())
    Path("stimuli.csv").write_bytes((faults / "rate/stimuli.csv").read_bytes())
    Path("words.csv").write_text("\n".join(row[0] for row in [header, *rows]))
    with Path("stimuli.xlsx").open("wb") as workbook:
        write_workbook(workbook, header, rows)
    outcome = rate("--file", file, "--word-column", "word")
    assert (outcome.code, outcome.out) == (1, "") and "no word column" in outcome.err


def test_lines_above_the_header_are_reported(rate):
    Path("in.csv").write_text("Study 2\n\nFinal list\nid,word\n1,dog\n")
    assert "skipped 2 lines above the header" in rate("--file", "in.csv", "--word-column", "word").err


def test_what_excel_saves(scores, toy):
    first, second = scores("cr.xlsx", text="review")
    assert first == second
    assert (
        all(scores("merged.xlsx", word="word", text="sentence"))
        and len(scores("merged.xlsx", word="word")) == 6
    )
    assert [scores("formats.xlsx", text="review")[row] for row in (4, 5, 10)] == [0, 0, 0]
    toy.write_text(toy.read_text().replace('"it"', '"es"'))
    assert scores("mac_es.csv", "es", word="palabra") == scores("mac_es.clean.csv", "es", word="palabra")


def test_garbled_text_is_rated_as_the_clean_one_and_comes_back_garbled(scores, rate, faults):
    found = scores("moj_en.csv", text="text")
    assert found[::2] == found[1::2]
    assert "Weâ€™ve" in rate("--file", faults / "rate/moj_en.csv", "--text-column", "text").out


def test_rows_separators_and_values_come_back(rate, faults):
    def back(file, *options, lang="en"):
        return rate("--file", faults / "rate" / file, "--text-column", "review", *options, lang=lang).out

    assert '1,"The bread.\rThe knife.",' in back("cr.jsonl", "--format", "csv")
    assert back("empty.csv").splitlines()[2] == ",,,0"
    assert back("s.csv", lang="it").splitlines()[1].startswith("1;3,50;Il pane è caldo.;4,6")
    records = map(json.loads, (faults / "rate/n.jsonl").read_text().splitlines())
    for record, line in zip(records, back("n.jsonl").splitlines(), strict=True):
        found = json.loads(line)
        del found["concreteness"], found["words_rated"]
        assert found == record


def test_a_workbook_keeps_its_rows_and_number_formats(rate, faults):
    assert rate("--file", faults / "rate/formats.xlsx", "--text-column", "review", "-o", "out.xlsx").code == 0
    given, back = (
        openpyxl.load_workbook(file, data_only=True).active
        for file in (faults / "rate/formats.xlsx", "out.xlsx")
    )
    for old_row, new_row in zip(given.iter_rows(min_row=2), back.iter_rows(min_row=2), strict=True):
        for old, new in zip(old_row, new_row, strict=False):
            assert new.value == old.value
            assert new.number_format == old.number_format or isinstance(old.value, str)


@pytest.mark.parametrize(
    ("text", "limit", "cause"),
    [
        ("text\nA dog\n" + "x" * 40_000, 9, "32,767 characters"),
        (",".join(["text", *map(str, range(16_382))]) + "\nA dog", 9, "16,384 columns"),
        ("text\n" + "A dog\n" * 10, 9, "9 rows"),
    ],
    ids=["cell", "columns", "rows"],
)
def test_a_limit_is_met_before_any_rating(rate, monkeypatch, text, limit, cause):
    monkeypatch.setattr("concretext.tables.table.MAX_ROWS", limit)
    monkeypatch.setattr("concretext.freetext.scorers.Scorer.rate", None)
    Path("in.csv").write_text(text)
    assert cause in rate("--file", "in.csv", "--text-column", "text", "-o", "out.xlsx").err
    assert not Path("out.xlsx").exists()
