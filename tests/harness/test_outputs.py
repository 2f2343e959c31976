"""Every command that writes a file, against every kind of file that would be hard to get back."""

import shutil
from pathlib import Path

import pytest

import concretext

SCORED = ["run_EN.tsv", "--task", "task", "--resamples", 0]
SYSTEM = ["--task", "task", "--plugins", "plugins"]
WRITERS = {
    "validate": ["validate", "run_EN.tsv", "--task", "task", "-o"],
    "score": ["score", *SCORED, "-o"],
    "compare": ["compare", "run_EN.tsv", *SCORED, "-o"],
    "leaderboard": ["leaderboard", "teams", *SCORED[1:], "-o"],
    "analyze": ["analyze", "teams", *SCORED[1:], "-o"],
    "audit": ["task", "audit", "--task", "task", "--resamples", 0, "-o"],
    "aggregate": ["task", "aggregate", "--task", "task", "--resamples", 0, "-o"],
    "rate": ["rate", "A dog barks.", "--lang", "en", "--system", "toy", *SYSTEM, "-o"],
    "run": ["run", "toy", "test", *SYSTEM, "-o"],
    "crossval": ["crossval", "toy", "trial", *SYSTEM, "--folds", 2, "--resamples", 0, "-o"],
    "crossval --run": ["crossval", "toy", "trial", *SYSTEM, "--folds", 2, "--resamples", 0, "--run"],
    "check-system": ["check-system", "toy", *SYSTEM, "-o"],
    "systems": ["systems", "-o"],
    "data list": ["data", "list", "-o"],
    "reproduce": ["reproduce", "evalita2020", "-o"],
}
OTHER_RUN, POOL = "other_EN.tsv", "task/gold/pool_EN.tsv"
PROTECTED = [
    OTHER_RUN,
    "run_EN.tsv.record.json",
    "plugins/toy/predictor.py",
    "plugins/toy/system.toml",
    "saved/saved-system.json",
    "task/task.toml",
    "task/raw/ratings_EN.tsv",
    POOL,
    "task/gold/test_EN.tsv",
    "task/gold/released/pool_EN.tsv",
    "task/gold/release.json",
    "kit.zip",
]
OWN_KIND = {("run", OTHER_RUN), ("crossval --run", OTHER_RUN), ("aggregate", POOL)}


@pytest.fixture(scope="module")
def edition(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edition")
    concretext.release(concretext.init_task(folder / "task"), folder / "kit.zip")
    return folder


@pytest.fixture
def workplace(edition, tmp_path, plugin, in_empty_folder):
    shutil.copytree(edition, tmp_path, dirs_exist_ok=True)
    concretext.run("toy", "test", "run_EN.tsv", task="task", plugins=plugin(), save="saved")
    Path("teams").mkdir()
    for copy in (OTHER_RUN, "teams/alpha_EN.tsv"):
        shutil.copy("run_EN.tsv", copy)


@pytest.mark.parametrize("writer", WRITERS)
def test_no_command_replaces_a_protected_file(workplace, cli, writer):
    for file in (file for file in PROTECTED if (writer, file) not in OWN_KIND):
        before, outcome = Path(file).read_bytes(), cli(*WRITERS[writer], file)
        assert (outcome.code, Path(file).read_bytes()) == (2, before), file
        assert "Usage:" not in outcome.err


@pytest.mark.parametrize("writer", [name for name in WRITERS if name != "reproduce"])
def test_a_command_may_replace_its_own_output(workplace, cli, writer):
    if writer == "analyze":  # the toy's run is constant, and so cannot be ranked
        gold = Path("task/gold/test_EN.tsv").read_text("utf-8")
        Path("teams/alpha_EN.tsv").write_text(gold.replace("MEAN", "SCORE"), "utf-8")
    for _ in range(2):
        assert cli(*WRITERS[writer], "out.tsv").code == 0


def test_an_archive_replaces_only_its_own_kind(workplace, cli):
    assert cli("pack", "run_EN.tsv", "--task", "task", "-o", "team.zip").code == 0
    assert "is a kit" in cli("pack", "run_EN.tsv", "--task", "task", "-o", "kit.zip").err
    assert "is a kit" in cli("task", "export", "--task", "task", "-o", "kit.zip").err
    assert "is a run" in cli("task", "export", "--task", "task", "-o", "team.zip").err
