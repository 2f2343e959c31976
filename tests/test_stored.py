"""What released versions wrote still opens, and gives the same figures."""

import json
from pathlib import Path

import pandas as pd
import pytest

import concretext

RELEASE, SECOND = (Path(__file__).parent / "stored" / commit for commit in ("8f9a220", "c1e7f60"))


def test_a_packed_run_scores_on_its_edition_as_it_did():
    then = json.loads((RELEASE / "alpha.json").read_bytes())
    now = concretext.score(RELEASE / "teams/alpha.zip", task=RELEASE / "edition").to_dict()
    assert now["signature"].split("|")[1:4] == then["signature"].split("|")[1:4]
    for old, new in zip(then["results"], now["results"], strict=True):
        for key in ("run", "language", "n", "spearman", "pearson", "euclidean"):
            assert new[key] == pytest.approx(old[key], abs=1e-12)


def test_a_kit_accepts_the_runs_that_were_made_for_it():
    runs = [RELEASE / "teams/alpha.zip", RELEASE / "kit/example_run_ES.tsv"]
    assert concretext.validate(runs, task=RELEASE / "kit").valid


def test_an_edition_with_phases_gives_the_same_board():
    then = json.loads((SECOND / "board.json").read_bytes())
    options = {"phase": "evaluation", "times": SECOND / "times.csv", "unofficial": True, "exact": True}
    now = concretext.leaderboard(SECOND / "runs", task=SECOND / "edition", resamples=0, **options).to_dict()
    assert now["signature"].split("|")[1:] == then["signature"].split("|")[1:]
    for part in ("results", "ranking", "unranked"):
        for old, new in zip(then[part], now[part], strict=True):
            assert {key: new[key] for key in old} == pytest.approx(old, abs=1e-12)
    assert concretext.validate(SECOND / "runs/alpha.zip", task=SECOND / "kit").valid


@pytest.mark.parametrize(
    ("release", "name", "tolerance"),
    [
        (RELEASE, "mine", 0),
        pytest.param(RELEASE, "non-capisco", 0, marks=pytest.mark.real_data),
        pytest.param(RELEASE, "contextual-fast", 0.15, marks=pytest.mark.hub),
        (SECOND, "mine", 0),
        pytest.param(SECOND, "multimodal", 1e-9, marks=pytest.mark.real_data),
        pytest.param(SECOND, "contextual-fast", 0.4, marks=pytest.mark.hub),
    ],
)
def test_a_saved_system_gives_the_same_scores(release, name, tolerance):
    run = concretext.run(
        release / f"saved-{name}", "test", task="sample", lang="en", plugins=release / "plugins"
    ).to_frame()
    stored = pd.read_csv(release / f"{name}_EN.tsv", sep="\t", dtype=str)
    assert run["testset_idx"].tolist() == stored["testset_idx"].tolist()
    assert (run["SCORE"] - stored["SCORE"].map(float)).abs().max() <= tolerance
