import csv
import io
import json
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

import concretext
from concretext.freetext.views import VIEWS, render

TEXT = "The cat loves freedom. And so on. Dogs bark!"
ITALIAN = "La città è così bella. Perché l\u2019acqua è là?\n"


FAULTS = Path(__file__).parents[2] / "faults" / "texts"

pytestmark = pytest.mark.usefixtures("toy")


def test_every_content_word_is_rated_with_sentence_and_document_means():
    ratings = concretext.rate(TEXT, "en", plugins="systems")
    expected = {"cat": 5.1, "loves": 4.8, "freedom": 3.9, "Dogs": 5.1, "bark": 4.8}
    assert {word.word: word.score for word in ratings.words} == pytest.approx(expected)
    assert [sentence.mean for sentence in ratings.sentences] == pytest.approx([4.6, None, 4.95])
    assert ratings.mean == pytest.approx(4.74)
    assert list(ratings.to_frame()["sentence"]) == [1, 1, 1, 3, 3]
    assert "<mark" in ratings._repr_html_()


def test_marks_choose_what_is_listed_and_change_no_mean(rate):
    text = "A cat sat. The *horse* ran."
    assert rate(text).out.startswith(" 5.1  A cat sat.\n 4.8  The horse[4.5] ran.\n\nMean 4.95 over 4 words")
    assert rate(text, "--all-words").out == rate(text.replace("*", "")).out


@pytest.mark.parametrize("view", VIEWS)
def test_command_file_and_python_agree(rate, view):
    expected = concretext.rate(TEXT, "en", plugins="systems").render(view)
    assert "freedom" in expected
    assert rate(TEXT, "--format", view).out == expected
    assert rate(TEXT, "--format", view, "-o", "out").code == 0
    assert Path("out").read_text("utf-8") == expected


def test_json_and_csv_hold_across_batches(rate):
    Path("long.txt").write_text(f"{TEXT}\n" * 500)
    document = json.loads(rate("--file", "long.txt", "--format", "json").out)
    rows = list(csv.DictReader(io.StringIO(rate("--file", "long.txt", "--format", "csv").out)))
    assert (document["words"], len(rows), rows[-1]["sentence"]) == (2500, 2500, "1500")
    assert document["mean"] == pytest.approx(4.74)
    last = document["sentences"][-1]
    assert [last["text"][word["start"] : word["end"]] for word in last["words"]] == ["Dogs", "bark"]


def test_text_stays_text(rate):
    text = "A <script>alert(1)</script> dog \x1b[2J ran {{ 7*7 }}"
    page = rate(text, "--format", "html").out
    assert "<script" not in page
    assert "{{ 7*7 }}" in page
    assert "\x1b" not in page + rate(text).out


def test_colour_is_for_terminals(rate, monkeypatch):
    for name, value in {
        "FORCE_COLOR": "1",
        "COLORTERM": "truecolor",
        "TERM": "xterm",
        "NO_COLOR": "",
    }.items():
        monkeypatch.setenv(name, value)
    assert "48;2;239;201;165mcat[5.1]" in rate(TEXT).out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in rate(TEXT).out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("sample_bytes", [2**20, 254, 256])
def test_files_as_people_save_them(encoding, sample_bytes, monkeypatch):
    monkeypatch.setattr("concretext.tables.sources.SAMPLE_BYTES", sample_bytes)
    text = "Un cane corre.\n" * 30 + ITALIAN * 20
    Path("text.txt").write_text(text, encoding, newline="\r\n")
    from_file, typed = (
        concretext.rate(source, "it", plugins="systems") for source in (Path("text.txt"), text)
    )
    assert from_file.sentences == typed.sentences


def test_standard_input(rate, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(ITALIAN.encode())))
    assert "città[4.5]" in rate("--file", "-", lang="it").out


@pytest.mark.parametrize(
    ("content", "arguments", "code", "cause"),
    [
        (b" \n", ["--file", "a.txt"], 1, "empty"),
        (b"", ["--file", "a.txt"], 1, "empty"),
        (b"%PDF-1.7 dog", ["--file", "a.txt"], 1, "not plain text"),
        (b"dog", ["--file", "b.txt"], 2, "no such file"),
        (b"dog", ["a.txt"], 2, "--file"),
        (b"dog", [], 2, "either"),
        (b"dog", ["--file", "a.txt", "--file", "b.txt"], 2, "--file was given 2 times"),
        (b'id,review\n1,"A dog, a cat"\n', ["--file", "a.txt"], 2, "--text-column"),
        (b'{"review": "A dog"}', ["--file", "a.txt"], 2, "--text-column"),
        (b"dog", ["--file", "a.txt", "--by", "kind"], 2, "--text-column"),
        (b"dog", ["--file", "a.txt", "-o", "a.txt"], 2, "is an input"),
    ],
)
def test_refusals_name_the_cause_before_any_output(rate, content, arguments, code, cause):
    Path("a.txt").write_bytes(content)
    outcome = rate(*arguments, "--format", "json")
    assert (outcome.code, outcome.out, Path("a.txt").read_bytes()) == (code, "", content)
    assert cause in outcome.err


def test_wrong_language_is_noticed(rate):
    assert "looks like language 'it'" in rate(ITALIAN * 2).err
    assert rate(ITALIAN * 2, lang="it").err.startswith("concretext:")
    assert rate(TEXT, lang="fi").code == 2


def test_default_without_its_extra_names_the_install_command(rate, toy, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    toy.write_text(toy.read_text().replace("extras = []", 'extras = ["neural"]'))
    outcome = rate(TEXT)
    assert outcome.code == 2
    assert 'pip install ".[neural]"' in outcome.err


def test_memory_does_not_grow_with_the_file(live_objects):
    Path("long.txt").write_text(f"{TEXT}\n" * 2000)
    concretext.rate(TEXT, "en", plugins="systems").render("json")  # imports, and the lemmatiser
    before = live_objects()
    pieces = render(concretext.rate_stream(Path("long.txt"), "en", plugins="systems"), "json")
    assert sum(1 for _ in islice(pieces, 5900)) == 5900
    assert live_objects() - before < 5900  # less than one object for each sentence


def test_a_predictor_object_is_used_as_it_is():
    predictor = concretext.load_system("toy", plugins="systems", slope=1.0)
    assert concretext.rate("A dog.", "en", predictor).mean == 3
    frame = pd.DataFrame({"word": ["horse"]})
    assert concretext.rate_table(frame, "en", predictor, word="word")["concreteness"].tolist() == [1]
    constant = DummyRegressor(strategy="constant", constant=2.5).fit([[0]], [0])
    assert concretext.rate("Ein Hund.", "de", constant).mean == 2.5


def scores(ratings):
    return [(word.word, word.score) for word in ratings.words]


@pytest.mark.parametrize("clean", sorted(FAULTS.glob("*.clean.txt")), ids=lambda path: path.name)
def test_text_as_people_type_it(clean):
    language = "it" if "italian" in clean.name else "en"
    typed, expected = (
        concretext.rate(path, language, plugins="systems")
        for path in (clean.with_name(clean.name.replace(".clean", "")), clean)
    )
    assert scores(typed) == scores(expected) != []
    assert [one.mean for one in typed.sentences] == [one.mean for one in expected.sentences]


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize("word", ["*really*", "**really**", "_really_"])
def test_emphasis_changes_no_score(word):
    text = "The waiter dropped a knife. It was {} bad."
    plain = concretext.rate(text.format("really"), "en", plugins="systems")
    Path("review.txt").write_text(text.format(word), "utf-8")
    from_file = concretext.rate(Path("review.txt"), "en", plugins="systems")
    assert (scores(from_file), from_file.sentences[1].text) == (scores(plain), f"It was {word} bad.")
    assert concretext.rate(text.format(word), "en", plugins="systems").mean == plain.mean


def test_marks_in_a_file_need_the_option(rate):
    Path("a.txt").write_text("A cat sat on *the* mat.", "utf-8")
    assert rate("--file", "a.txt").out.startswith(" 5.1  A cat[5.1] sat[5.1] on *the* mat[5.1].")
    assert rate("--file", "a.txt", "--marked").out.startswith(" 5.1  A cat sat on the[5.1] mat.")


def test_a_web_page_is_read_as_a_browser_shows_it():
    page = "<!DOCTYPE html><title>Shop</title><style>p {color: red}</style>"
    page += "<h1>Tools</h1><p>A <b>ham</b>mer\n&amp; nails"
    Path("page.txt").write_text(page + "<script>var dog</script>", "utf-8")
    ratings = concretext.rate(Path("page.txt"), "en", plugins="systems")
    assert [sentence.text for sentence in ratings.sentences] == ["Tools", "A hammer & nails"]


def test_prose_with_commas_and_tabs_is_no_table(rate):
    Path("a.txt").write_text("Roses, violets\nSugar, honey\n", "utf-8")
    Path("b.txt").write_text("\tA dog ran.\n\tA cat sat.\n", "utf-8")
    assert rate("--file", "a.txt").code == rate("--file", "b.txt").code == 0


def test_coverage_is_reported(rate, toy):
    source = toy.with_name("predictor.py")
    method = "def coverage(self, items): return {'pets': (items['target'] == 'dog').mean()}\n    def predict"
    source.write_text(source.read_text("utf-8").replace("def predict", method), "utf-8")
    outcome = rate("Dogs zorble the quux flib", "--format", "json")
    assert json.loads(outcome.out)["coverage"] == {"pets": 0.25}
    assert "coverage is 25.0% in pets" in outcome.err


def test_an_engine_chooses_the_content_words_if_it_can(rate, engine):
    text = "We can see it"
    assert rate(text).out.startswith(" 5.1  We can see[5.1] it")
    assert rate(text, "--set", "chosen=can it", "--set", "slope=1").out.startswith(
        " 3.5  We can[3.0] see it[4.0]"
    )


@pytest.mark.parametrize("fault", ["np.nan", "9", "1 / 0"])
def test_a_faulty_engine_is_named(rate, engine, fault):
    engine.write_text(engine.read_text("utf-8").replace("return 6 -", f"return {fault} -"), "utf-8")
    outcome = rate(TEXT)
    assert (outcome.code, outcome.out) == (1, "")
    assert "toy" in outcome.err


@pytest.mark.parametrize("arguments", [[TEXT], ["--file", "a.csv", "--text-column", "text"]])
def test_an_engine_is_reached_without_the_slow_imports(engine, arguments):
    Path("a.csv").write_text("id,text\n1,A dog\n", "utf-8")
    command = [sys.executable, "-X", "importtime", "-m", "concretext", "rate", *arguments]
    finished = subprocess.run(
        [*command, "--lang", "en", "--plugins", "systems"], capture_output=True, check=True
    )
    imported = {line.rpartition(b"|")[2].strip().decode() for line in finished.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"pandas", "sklearn", "scipy", "torch", "matplotlib", "simplemma"}


@pytest.mark.usefixtures("engine")
def test_a_file_named_by_a_parameter_is_not_overwritten(rate):
    Path("words.txt").write_text("dog", "utf-8")
    assert "is an input" in rate(TEXT, "--set", "chosen=words.txt", "-o", "words.txt").err
