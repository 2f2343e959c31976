import re

import pytest

import concretext


@pytest.fixture
def runs(toy):
    noises = {"mine": 1, "twin": 1.1, "poor": 4, "best": 0.2}
    return [
        toy.run(f"{name}_it.tsv", toy.scores(noise, seed))
        for seed, (name, noise) in enumerate(noises.items())
    ]


def overall(report):
    return [row for row in report.to_dict()["results"] if (row["pos"], row["metric"]) == ("all", "spearman")]


def test_each_run_is_tested_against_the_first_with_holms_correction(toy, runs):
    options = {"task": toy.task, "resamples": 500}
    many = overall(concretext.compare(*runs, **options))
    pairs = [overall(concretext.compare(runs[0], other, **options))[0] for other in runs[1:]]
    assert [row["run"] for row in many] == ["twin", "poor", "best"]
    assert [row["difference"] for row in many] == pytest.approx([row["difference"] for row in pairs])
    low, middle, high = sorted(row["p"] for row in pairs)
    expected = [3 * low, max(3 * low, 2 * middle), max(3 * low, 2 * middle, high)]
    assert sorted(row["p"] for row in many) == pytest.approx(expected)


def test_the_table_for_a_paper(toy, runs, cli):
    def table(format):
        return cli("compare", *runs, "--task", toy.task, "--resamples", 500, "--format", format).out

    cells = {
        line.split()[1]: line.split()[3] for line in table("markdown").splitlines() if line.startswith("| ")
    }
    shapes = {run: re.sub(r"[\d.]+", "N", cell) for run, cell in cells.items() if run not in ("Run", "---")}
    assert shapes == {"mine": "N", "twin": "N", "poor": "N‡", "best": "**N**‡"}
    (caption,) = re.findall(r"\\caption\{(.*)\}\\label\{tab:", table("latex"))
    assert all(part in caption for part in ("Holm", "gold:", "resamples:500")) and r"\textbf{0.9" in table(
        "latex"
    )


def test_a_run_may_lack_one_of_the_first_runs_languages(toy, runs):
    english = toy.run("mine_en.tsv", toy.scores(language="en"))
    concretext.pack([runs[0], english], toy.folder / "both.zip", task=toy.task)
    other = toy.run("other_en.tsv", toy.scores(2, language="en"))
    report = concretext.compare(toy.folder / "both.zip", runs[2], other, task=toy.task, resamples=0)
    assert [(row["run"], row["language"]) for row in overall(report)] == [("poor", "it"), ("other", "en")]
    assert "n/a" in report.render("markdown")
