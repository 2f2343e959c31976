"""The manual's `sh` blocks run, in order, beside a copy of the checkout's data folders."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import concretext
from concretext.evaluation.published import published_results
from concretext.tasks.loading import load_task

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
TUTORIAL = ROOT / "docs/tutorial.md"
RECIPES = ROOT / "docs/recipes.md"


def commands(page):
    return "".join(re.findall(r"(?ms)^```sh\n(.*?)^```$", page.read_text("utf-8")))


def shell(script, folder):
    """What the commands print, without the lines of progress that only a slow machine shows."""
    if sys.platform == "win32":
        pytest.skip("the examples are for a POSIX shell")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    finished = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", f"exec 2>&1\n{script}"],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stdout
    return re.sub(r"(?m)^.* \(\d+ s\)\n", "", finished.stdout)


@pytest.mark.parametrize(
    "page", sorted(set(filter(commands, PAGES)) - {TUTORIAL, RECIPES}), ids=lambda page: page.name
)
def test_commands_run(page, tmp_path):
    if "submissions/sample" in commands(page):
        shutil.copytree(ROOT / "submissions", tmp_path / "submissions")
    assert "Traceback" not in shell(commands(page), tmp_path)


def test_the_tutorial_shows_what_its_commands_print(tmp_path):
    steps = re.findall(r"(?ms)^```sh\n(.*?)^```\n\n```text\n(.*?)^```$", TUTORIAL.read_text("utf-8"))
    assert "".join(script for script, _ in steps) == commands(TUTORIAL)
    for script, shown in steps:
        printed = shell(script, tmp_path)
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


def scores_of_one_process(folder):
    rated = concretext.rate_table(
        folder / "reviews.csv", "en", "demo", text="review", plugins=folder / "systems"
    )
    return pytest.approx(rated["concreteness"].tolist())


def test_the_recipes_run_and_two_dask_workers_give_the_scores_of_one_process(tmp_path):
    for module in ("spacy", "dask.dataframe", "distributed"):
        pytest.importorskip(module)
    shell(commands(RECIPES), tmp_path)
    first, second = map(pd.read_csv, sorted(tmp_path.glob("rated/*.csv")))
    assert [*first["concreteness"], *second["concreteness"]] == scores_of_one_process(tmp_path)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_recipe_for_r(tmp_path):
    setup, *_ = re.findall(r"(?ms)^```sh\n(.*?)^```$", RECIPES.read_text("utf-8"))
    [script] = re.findall(r"(?ms)^```r\n(.*?)^```$", RECIPES.read_text("utf-8"))
    (tmp_path / "recipe.R").write_text(script, "utf-8")
    shell(f"{setup}Rscript recipe.R", tmp_path)
    assert pd.read_csv(tmp_path / "from_r.csv")["concreteness"].tolist() == scores_of_one_process(tmp_path)


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}, anchor


@pytest.mark.parametrize("name", [name for name in concretext.__all__ if name.islower() and name[0] != "_"])
def test_a_public_function_documents_its_parameters_result_and_errors(name):
    function = getattr(concretext, name)
    manual, signature = inspect.getdoc(function), inspect.signature(function)
    assert re.findall(r"(?m)^    \**(\w+):", manual.partition("Args:")[2].split("\n\n")[0]) == list(
        signature.parameters
    )
    assert "Returns:" in manual or "Yields:" in manual or signature.return_annotation is None
    assert "Raises:" in manual


@pytest.mark.real_data
def test_the_readmes_results_are_those_of_the_committed_runs():
    table = re.findall(
        r"(?m)^\| \[?(`[\w-]+`|[^|]+, as published)[^|]*\| ([^|]*)\|", (ROOT / "README.md").read_text("utf-8")
    )
    stated = {name: re.findall(r"\.\d{3}", cell) for name, cell in table if re.search(r"\.\d{3}", cell)}
    published = published_results(load_task("evalita2020"))
    assert {"`contextual`", "`contextual-fast`"} < set(stated)
    for name, figures in stated.items():
        if name.startswith("`"):
            [run] = ROOT.glob(f"submissions/evalita2020/*/{name.strip('`')}_IT.tsv")
            found = concretext.score(run).results[0].estimates["spearman"]
            expected = [found.value, *found.interval]
        else:
            team = re.match(r"\w+", name.replace("Baseline", "baselines"))[0]
            own = [
                one for one in published if (one.team, one.language, one.subset.column) == (team, "it", "")
            ]
            expected = [max(one.estimates["spearman"].value for one in own)]
        assert figures == [f"{value:.3f}".removeprefix("0") for value in expected], name
