"""`analyze`, against pandas and scipy."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr, spearmanr

import concretext
from concretext.errors import InputError
from concretext.storage import bundled

pytestmark = pytest.mark.usefixtures("in_empty_folder")

MLSP_TASK = """
languages = ["ja"]
metrics = ["pearson", "spearman", "mae"]
headerless = ["id", "language", "text", "target", "score"]
scale = { min = 0, max = 1 }
splits.test.ja = "gold_JA.tsv"
"""


def assert_agrees(found, gold, scores):
    """`scores` has a column for each team, the best first."""
    assert [team["team"] for team in found["teams"]] == list(scores)
    for kind, matrix in found["correlations"].items():
        np.testing.assert_allclose(matrix, scores.corr(kind), atol=1e-12)
    errors = scores.sub(gold, axis=0)
    np.testing.assert_allclose([team["mse"] for team in found["teams"]], (errors**2).mean())
    hardest = errors.abs().mean(axis=1)
    assert [one["error"] for one in found["hardest_items"]] == pytest.approx(hardest.nlargest(20).tolist())
    assert found["hardest_items"][0]["id"] == str(hardest.idxmax())
    for one in found["ensembles"]:
        mean = scores.iloc[:, : one["teams"]].mean(axis=1)
        assert one["pearson"] == pytest.approx(pearsonr(mean, gold)[0])
        # The order of a sum decides whether two equal means tie.
        assert one["spearman"] == pytest.approx(spearmanr(mean, gold)[0], abs=1e-4)


def test_the_lemma_figures_on_the_sample():
    found = concretext.analyze(task="sample", resamples=0).to_dict()["results"][0]
    items = pd.read_csv(bundled("gold") / "sample/model_labelled_test_EN.tsv", sep="\t", index_col=0)
    files = {
        one["team"]: bundled("submissions") / f"sample/{one['team']}/{one['run']}_EN.tsv"
        for one in found["teams"]
    }
    scores = pd.DataFrame(
        {team: pd.read_csv(file, sep="\t", index_col=0).SCORE for team, file in files.items()}
    )
    assert_agrees(found, items.MEAN, scores)
    errors = scores.sub(items.MEAN, axis=0)
    by_lemma = errors.groupby(items.TARGET).transform("mean")
    parts = {
        "offset": errors.mean() ** 2,
        "between": by_lemma.var(ddof=0),
        "within": ((errors - by_lemma) ** 2).mean(),
    }
    for name, expected in parts.items():
        np.testing.assert_allclose([team[name] for team in found["teams"]], expected, atol=1e-9)
    hardest = errors.abs().mean(axis=1).groupby(items.TARGET).mean().nlargest(10)
    assert {one["lemma"]: one["error"] for one in found["hardest_lemmas"]} == pytest.approx(hardest.to_dict())


def test_the_real_runs_and_raters_of_mlsp(outside):
    source = outside / "mlsp2024"
    Path("raw").mkdir()
    Path("task.toml").write_text(MLSP_TASK.replace("splits.test", "splits.pool"))
    shutil.copyfile(source / "lcp_unaggregated_test.tsv", "raw/ratings.tsv")
    concretext.aggregate(task=".", rating_columns="lcp_*", raw_scale=(1, 6), resamples=0)
    Path("task.toml").write_text(MLSP_TASK)
    found = concretext.analyze(source / "teams", task=".", resamples=0).to_dict()["results"][0]

    gold = pd.read_csv(source / "gold_JA.tsv", sep="\t", index_col=0).MEAN
    runs = {
        path: pd.read_csv(path, sep="\t", header=None, index_col=0, quoting=csv.QUOTE_NONE)[4].reindex(
            gold.index
        )
        for path in (source / "teams").glob("*/*")
    }
    ranked = sorted(runs, key=lambda path: -runs[path].corr(gold))
    best = {
        team: runs[next(path for path in ranked if path.parent.name == team)]
        for team in (path.parent.name for path in ranked)
    }
    assert_agrees(found, gold, pd.DataFrame(best))
    raters = (pd.read_csv("raw/ratings.tsv", sep="\t", index_col=0) - 1) / 5
    pairs = [(raters[name], raters.drop(columns=name).mean(axis=1)) for name in raters]
    (rater,) = found["single_rater"]
    assert (rater["raters"], rater["pearson"], rater["mae"]) == pytest.approx(
        (
            10,
            np.mean([own.corr(rest) for own, rest in pairs]),
            np.mean([(own - rest).abs().mean() for own, rest in pairs]),
        )
    )


def test_every_format_has_the_figures_and_says_that_it_is_private(cli):
    value = concretext.analyze(task="sample", resamples=50).to_dict()["results"][0]["hardest_lemmas"][0]
    for format in ("table", "json", "csv", "tsv", "markdown", "latex", "html"):
        out = cli("analyze", "--task", "sample", "--resamples", 50, "--exact", "--format", format).out
        assert value["lemma"] in out and (format in ("csv", "tsv") or "private" in out.lower())


def test_the_page_has_plots_and_fits_a_phone(visit):
    page = visit(concretext.analyze(task="sample", resamples=50).to_html(), phone=True)
    assert page.locator("svg.plot:visible").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_field_with_no_ranked_team_is_refused(toy):
    toy.run("teams/a/r_it.tsv", [1, 2])
    with pytest.raises(InputError, match="No team is ranked"):
        concretext.analyze(toy.folder / "teams", task=toy.task)
