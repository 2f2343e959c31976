import csv
import json
import re
import shutil
import subprocess

from markdown_it import MarkdownIt

import concretext
from concretext.reports import Estimate, Section, TableReport

NAMES = [
    "=cmd|' C calc'!A0",
    "@SUM(1;2)",
    "-2+3",
    "<script>alert(1)<script>",
    "[bold red]x",
    "[a](b) ![c][d] *e* _f_ `g` &amp; www.example.org",
    "\\input{x} 100% #1 $y^2$ ~ & a--b",
    "*star",
    "città 東京 😀",
]


def report(names=NAMES):
    return TableReport(
        [Section("T", ["Team", "Value"], [[name, Estimate(-0.5, (-1.0, 0.0))] for name in names])]
    )


def test_a_spreadsheet_sees_text_and_numbers():
    rows = list(csv.DictReader(report().render("csv").splitlines()))
    assert [row["team"].removeprefix("'") for row in rows] == NAMES
    assert not any(row["team"][0] in "=+-@" for row in rows)
    assert (rows[0]["value"], rows[0]["value_ci_low"]) == ("-0.5", "-1.0")


def test_markdown_renders_names_as_plain_text():
    tokens = MarkdownIt().enable("table").parse(report().render("markdown"))
    cells = [token.children for token in tokens if token.type == "inline"][3::2]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert ["".join(part.content for part in cell) for cell in cells] == NAMES


def test_the_terminal_gets_no_control_character():
    text = report([*NAMES, "\x1b[2J\rgone\u202e"]).render()
    assert all(name in text for name in NAMES)
    assert r"\x1b[2J\rgone\u202e" in text


def test_a_notebook_gets_escaped_html():
    assert "<td>&lt;script&gt;" in report()._repr_html_()


def test_json_is_strict():
    text = TableReport([Section("", ["x"], [[float("nan")]])]).render("json")
    assert json.loads(text) == {"results": [{"x": None}]}


def test_tables_of_awkward_names_compile_in_latex(toy, needs):
    needs(shutil.which("pdflatex") and shutil.which("pdftotext"), "pdflatex and pdftotext")
    for seed, name in enumerate(NAMES):
        toy.run(f"teams/{name}/r_it.tsv", toy.scores(seed=seed))
        toy.run(f"teams/{name}/bad_it.tsv", [1])
    board = concretext.leaderboard(toy.folder / "teams", task=toy.task, resamples=0)
    alphabet = report(["".join(map(chr, range(start, start + 16))) for start in range(32, 0x190, 16)])
    runs, options = sorted(toy.folder.glob("teams/*/r_it.tsv")), {"task": toy.task, "resamples": 50}
    others = [
        concretext.compare(*runs, **options),
        concretext.analyze(toy.folder / "teams", **options),
        alphabet,
    ]
    many = TableReport([Section("Same", ["x"], [[row] for row in range(30)])] * 70).render("latex")
    assert len(set(re.findall(r"\\label\{.*?\}", many))) == 70 and r"\label{tab:ranking-it}" in board.render(
        "latex"
    )
    body = "".join(one.render("latex") for one in [board, *others]) + many
    (toy.folder / "t.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    compiled = subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=toy.folder, capture_output=True)
    assert compiled.returncode == 0, compiled.stdout[-600:]
    text = subprocess.check_output(["pdftotext", "t.pdf", "-"], cwd=toy.folder, text=True)
    assert re.search(r"\\input\{x\} 100% #1", text)
