import csv
import io
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

any_file_name = pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids these file names")

NAMES = [
    "<img src=x onerror=alert(1)>",
    "<svg onload=alert(1)>",
    '"><script>alert(1)',
    "<!--",
    "=1+1",
    "@SUM(A1)",
    r"$\frac{1}$",
    r"\input{x}",
    "{{ 7*7 }}",
    "&amp; #3b7de8",
    "团队",
]


def teams(page):
    return page.locator(".standings:visible tbody tr:visible b").all_inner_texts()


def download(page, label):
    with page.expect_download() as event:
        page.get_by_role("button", name=label).click()
    return event.value.path().read_text("utf-8")


@pytest.fixture
def report(edition):
    made = edition('breakdown = ["POS", "GENRE"]\nrules.baselines = ["base"]', languages=("sl", "eu"))
    for team, noise in {"good": 0.02, "base": 0.1, "fair": 0.25, "poor": 3}.items():
        made.submit(team, noise)
    made.submit("flat", scores=0.5)
    return made.leaderboard()


def test_switches_sorting_and_the_pair_lookup(report, visit):
    page = visit(report.to_html())
    assert teams(page) == ["good", "base", "fair", "poor", "flat"]
    page.locator(".standings:visible button", has_text="Spearman").click()
    assert teams(page) == ["poor", "fair", "base", "good", "flat"]
    page.locator(".standings:visible button", has_text="Team").click()
    assert teams(page) == ["base", "fair", "flat", "good", "poor"]
    page.get_by_label("Ranked", exact=True).check()
    assert teams(page) == ["fair", "good", "poor"]

    page.get_by_label("EU", exact=True).check()
    page.get_by_label("Subset").select_option(label="GENRE: poem")
    [expected] = [
        r
        for r in report.to_dict()["results"]
        if (r["team"], r["language"], r["genre"]) == ("good", "eu", "poem")
    ]
    assert (
        f"{expected['euclidean']:.3f}"
        in page.locator(".standings:visible tbody tr", has_text="good").inner_text()
    )
    assert page.locator("svg:visible").count() == 2

    page.locator("[name=first]:visible").select_option(value="poor")
    page.locator("[name=second]:visible").select_option(value="good")
    page.locator("output:visible", has_text="good is better (p < 0.001).").wait_for()
    assert download(page, "CSV") == report.render("csv")


def test_a_phone_in_the_dark(report, visit):
    def brightness(page, selector, property):
        colour = page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{property}")
        return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 3

    html = report.to_html()
    light, dark = (visit(html, phone=True, color_scheme=scheme) for scheme in ("light", "dark"))
    label = "svg text:text-is('1. good')"
    assert brightness(dark, "body", "backgroundColor") < 60 < 200 < brightness(dark, label, "fill")
    assert brightness(light, label, "fill") < 60 < 200 < brightness(light, "body", "backgroundColor")
    assert dark.evaluate("document.documentElement.scrollWidth") == 360


def test_without_scripts_every_table_shows(report, visit):
    page = visit(report.to_html(), java_script_enabled=False)
    assert page.locator(".standings:visible").count() == 3 * 6


@any_file_name
def test_names_stay_text_in_tables_plots_and_downloads(edition, visit):
    made = edition('title = "</title><script>alert(1)</script>"')
    for name in NAMES:
        made.submit(name, run=name.replace(".", ""))
    page = visit(made.leaderboard().to_html())
    assert page.locator("h1").inner_text() == "</title><script>alert(1)</script>"
    assert page.locator("script").count() == 1 and page.locator("img, [onload], [onerror]").count() == 0
    assert sorted(teams(page)) == sorted(NAMES)
    short = {name for name in NAMES if len(name) < 15}
    assert page.locator("svg").count() == 2
    for plot in page.locator("svg").all():
        assert short <= {label.partition(". ")[2] for label in plot.locator("text").all_text_contents()}

    assert {row["team"] for row in json.loads(download(page, "JSON"))["ranking"]} == set(NAMES)
    cells = {row["team"] for row in csv.DictReader(io.StringIO(download(page, "CSV")))}
    assert {"'=1+1", "'@SUM(A1)"} <= cells
    assert r"\textbackslash{}input\{x\}" in download(page, "LaTeX")
    assert r"\<\!--" in download(page, "Markdown")


@any_file_name
def test_long_and_unprintable_names_do_not_break_the_layout(edition, visit):
    made = edition()
    for name in ("W" * 200, "bell\a\N{RIGHT-TO-LEFT OVERRIDE}", "plain"):
        made.submit(name)
    page = visit(made.leaderboard().to_html(), phone=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert r"bell\x07\u202e" in teams(page)
    plot = page.locator("svg").first
    assert plot.locator("text", has_text="WWW").bounding_box()["x"] >= plot.bounding_box()["x"]


def test_a_distance_ranks_ascending_beside_published_results(edition, visit):
    made = edition('primary_metric = "euclidean"\npublished = "published.tsv"', languages=("sl", "eu"))
    rows = ["split\tlanguage\tteam\trun\teuclidean", "test\tsl\told\tr\t1.0", "test\teu\told\tr\t1.2"]
    (made.folder / "published.tsv").write_text("\n".join(rows))
    del made.gold["sl"]
    made.submit("far", 1), made.submit("near", 0.01)
    page = visit(made.leaderboard(published=True).to_html())
    assert teams(page) == ["near", "old", "far"]  # it opens on the language that has runs
    assert page.locator(".standings:visible [aria-sort=ascending]").inner_text() == "Euclidean"
    page.get_by_label("SL", exact=True).check()
    assert teams(page) == ["old"]
    assert page.locator(".standings:visible .tag").inner_text() == "published"


def test_the_address_keeps_the_view_and_the_sort(report, visit):
    page = visit(report.to_html())
    page.locator(".standings:visible button", has_text="Team").click()
    page.get_by_label("EU", exact=True).check()
    page.get_by_label("Subset").select_option(label="POS: V")
    page.get_by_label("Ranked", exact=True).check()
    for _ in ("switched", "reloaded"):
        assert "EU · POS: V" in page.locator("h2:visible").first.inner_text()
        assert teams(page) == ["fair", "good", "poor"]
        assert sorted(
            page.locator(".spreads:visible").first.locator("tbody tr:visible b").all_inner_texts()
        ) == teams(page)
        page.reload()
    page.goto(page.url.partition("#")[0] + "#subset=GENRE: poem")
    page.locator("h2:visible", has_text="SL · GENRE: poem").wait_for()


@pytest.fixture
def crowd(edition):
    made = edition()
    for number in range(40):
        made.submit(f"university-of-somewhere-{number:02}-language-lab", noise=0.02 * 1.1**number)
    return made.leaderboard().to_html()


def test_a_long_table_is_all_there_and_its_names_stay_in_view_on_a_phone(crowd, visit):
    page = visit(crowd, phone=True)
    box = page.locator(".scroll:visible").first
    assert box.evaluate("box => box.scrollHeight - box.clientHeight") == 0
    assert box.evaluate("box => (box.scrollLeft = 999, box.scrollLeft)") > 100
    assert box.locator("tbody th").first.bounding_box()["x"] >= box.bounding_box()["x"]


def test_the_header_stays_in_view_on_a_phone(crowd, visit):
    page = visit(crowd, phone=True)
    page.evaluate("scrollTo(0, 1500)")
    page.wait_for_function("() => document.querySelector('.standings thead').style.transform")
    assert 0 <= page.locator(".standings:visible thead").bounding_box()["y"] < 120


def test_long_names_that_differ_in_the_middle_keep_what_tells_them_apart(crowd, visit):
    page = visit(crowd)
    labels = [
        text
        for text in page.locator("svg:visible").first.locator("text").all_text_contents()
        if "univ" in text
    ]
    assert len({label.partition(". ")[2] for label in labels}) == 40
    assert page.locator("[name=first] option").first.inner_text().startswith("1. university")


def test_the_header_is_printed_on_every_sheet(crowd, visit, needs, tmp_path):
    visit(crowd).pdf(path=tmp_path / "board.pdf")
    text = subprocess.check_output(
        [needs(shutil.which("pdftotext"), "pdftotext"), "-f", "2", "-l", "2", tmp_path / "board.pdf", "-"]
    )
    assert b"Team and run" in text and b"Euclidean" in text


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_tag_has_enough_contrast(report, visit, scheme):
    def luminance(colour):
        channels = np.array(re.findall(r"[\d.]+", colour), float) / (255 if colour.startswith("rgb") else 1)
        return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4) @ [
            0.2126,
            0.7152,
            0.0722,
        ]

    tag = visit(report.to_html(), color_scheme=scheme).locator(".tag").first
    style = """(tag, hue) => {
        tag.className = `tag hue${hue}`;
        return [getComputedStyle(tag).color, getComputedStyle(tag).backgroundColor];
    }"""
    for hue in range(6):
        darker, lighter = sorted(map(luminance, tag.evaluate(style, hue)))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, hue
