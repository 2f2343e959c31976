"""Folders, a row for each word, other scripts, and the signature."""

import io
import json
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import concretext

pytestmark = pytest.mark.usefixtures("toy")

# As typed, and the part of that which is the word.
SPELLINGS = {
    "dog": "dog",
    "<b>dog</b>": "dog",
    '<a href="dog">dog</a>': "dog",
    "[dog](http://dog.org/dog)": "dog",
    "*dog*": "dog",
    "&quot;dog&quot;": "dog",
    "\N{LATIN SMALL LIGATURE FI}sh": "\N{LATIN SMALL LIGATURE FI}sh",
    "caf&eacute;,": "caf&eacute;",
    "cafe\u0301": "cafe\u0301",
    "cafÃ©.": "cafÃ©",
    "ham\u00admer": "ham\u00admer",
    "ham-\r\nmer": "ham-\r\nmer",
    "babyâ€™s": "baby",
}
GAPS = [" ", "  ", " and the ", ".\r\n\r\n", " <br> ", " \U0001f600 ", "\t", ". The "]


def words_of(frame, **options):
    return concretext.rate_table(frame, "en", text="text", words=True, plugins="systems", **options)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(st.sampled_from(list(SPELLINGS)), st.sampled_from(GAPS)), min_size=1), st.booleans()
)
def test_places_are_in_the_text_as_it_was_given(parts, marked):
    text, expected = " ", []
    for typed, gap in parts:
        word = SPELLINGS[typed]
        start = len(text) + (typed.index(word) if typed[0] == "[" else typed.rindex(word))
        expected.append([word, start, start + len(word)])
        text += typed + gap
    found = words_of(pd.DataFrame({"text": [text]}), marked=marked)
    assert found[["word", "start", "end"]].to_numpy().tolist() == expected


def test_words_keep_their_row_and_make_its_mean(rate):
    frame = pd.DataFrame(
        {"score": [5, 1, 3], "text": ["A horse. Dogs ran.", None, "Freedom"]}, index=[*"xyz"]
    )
    found = words_of(frame)
    assert found.drop(columns=["score", "sentence_mean"]).to_numpy().tolist() == [
        [1, 5, 1, "horse", "horse", 2, 7],
        [1, 5, 2, "Dogs", "dog", 9, 13],
        [1, 5, 2, "ran", "run", 14, 17],
        [3, 3, 1, "Freedom", "freedom", 0, 7],
    ]
    means = concretext.rate_table(frame, "en", text="text", plugins="systems")["concreteness"].dropna()
    assert found.groupby(level=0)["score"].mean().to_dict() == pytest.approx(means.to_dict())
    frame.to_csv("in.csv", index=False)
    options = ("--file", "in.csv", "--text-column", "text", "--words")
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(rate(*options).out)), found.reset_index(drop=True), check_dtype=False
    )
    assert "Freedom" in rate(*options, "--format", "html").out
    assert words_of(frame[1:2]).empty
    assert "concreteness" in concretext.rate_table(frame[:0], "en", text="text", plugins="systems")


@pytest.mark.parametrize(
    "options", [["--all-words"], ["--words", "--by", "id"], ["--words", "--word-column", "id"]]
)
def test_options_that_would_be_ignored_are_refused(rate, options):
    Path("in.csv").write_text("id,text\ndog,A dog")
    assert rate("--file", "in.csv", "--text-column", "text", *options).code == 2


@pytest.fixture
def folder():
    files = {"a/10.txt": "A dog", "a/2.TXT": "", "b/2.md": "Freedom", "b/x.docx": "", ".git/x.txt": "A cat"}
    for name, text in files.items():
        Path("texts", name).parent.mkdir(parents=True, exist_ok=True)
        Path("texts", name).write_text(text, "utf-16" if text else "utf-8")
    return Path("texts")


def test_a_folder_gives_a_row_for_each_text_file(rate, folder):
    outcome = rate("--file", folder)
    assert outcome.out.splitlines() == [
        "file,folder,name,concreteness,words_rated",
        "a/2.TXT,a,2.TXT,,0",
        "a/10.txt,a,10.txt,5.1,1",
        "b/2.md,b,2.md,3.9,1",
    ]
    assert "left out 1 file" in outcome.err and "x.docx" in outcome.err
    assert (
        concretext.rate_table(folder, "en", plugins="systems").to_csv(index=False, lineterminator="\n")
        == outcome.out
    )
    assert "2,a/10.txt,a,10.txt,1,dog,dog,2,5," in rate("--file", folder, "--words").out
    assert "1.200" in rate("--file", folder, "--by", "folder").out
    assert rate("--file", folder, "-o", folder / "b/2.md").code == 2
    assert (folder / "b/2.md").read_text("utf-16") == "Freedom"


def test_another_script_gets_no_score_and_is_named(rate):
    texts = ["A dog"] * 600 + ["Собака грызёт новый iPhone.", "狗在吃骨头", "The word собака means dog."]
    for column in ("text", "word"):
        rated = concretext.rate_table(pd.DataFrame({"a": texts}), "en", plugins="systems", **{column: "a"})
        assert rated["words_rated"].tolist()[-3:] == [0, 0, 3 if column == "text" else 1]
        assert re.findall(r"line (\d+): text in another", str(rated.attrs)) == ["601", "602"]
    assert "Sentence 2 is in another script" in rate(". ".join(texts[599:601])).err


@pytest.mark.parametrize("name", ["english", "ENG", " English "])
def test_a_language_may_be_named(rate, name):
    assert rate("A dog", "--format", "json", lang=name).out == rate("A dog", "--format", "json").out


def test_the_signature_is_in_every_result_and_follows_the_weights(rate, toy):
    signature = concretext.rate("A dog", "en", plugins="systems").signature
    assert re.fullmatch(
        rf"concretext:{concretext.__version__}\|system:toy\|weights:[0-9a-f]{{12}}\|language:en", signature
    )
    Path("in.csv").write_text("kind,text\na,A dog")
    table = ("--file", "in.csv", "--text-column", "text")
    for options in (["A dog"], table, (*table, "--by", "kind")):
        assert signature in rate(*options, "--format", "html").out
        assert signature in rate(*options, "-o", "out.xlsx").err
        assert openpyxl.load_workbook("out.xlsx").properties.description == signature
    for options in (["A dog"], (*table, "--by", "kind")):
        assert json.loads(rate(*options, "--format", "json").out)["signature"] == signature
    for frame in (words_of("in.csv"), concretext.rate("A dog", "en", plugins="systems").to_frame()):
        assert frame.attrs["concretext"]["signature"] == signature
    assert signature not in rate("A dog", "--set", "slope=0.2").err
    objects = [concretext.load_system("toy", plugins="systems", slope=slope) for slope in (0.2, 0.2, 0.1)]
    first, same, other = (concretext.rate("A dog", "en", one).signature for one in objects)
    assert first == same != other
