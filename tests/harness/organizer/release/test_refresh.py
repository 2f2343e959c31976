"""Corrections after the kit has gone out."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import concretext
from concretext.errors import InputError, UsageError

STORED = Path(__file__).parents[3] / "stored/8f9a220"
RAW, TEST = "raw/ratings_EN.tsv", "gold/test_EN.tsv"


def read(path=TEST):
    return pd.read_csv(path, sep="\t")


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


def refresh(**options):
    concretext.aggregate(task=".", resamples=0, **options)
    concretext.release(".", "kit", refresh=True)


@pytest.fixture
def runs(fault):
    """Eight items with no ids, released, and a perfect run in each form that is accepted."""
    fault("typo")
    concretext.aggregate(task=".", resamples=0)
    concretext.release(".", "kit", trial=0)
    run = read().rename(columns={"MEAN": "SCORE"})
    return [run[[*columns, "SCORE"]] for columns in (["ID"], ["ID", "TARGET", "TEXT"], ["TEXT"])]


def figures(runs):
    return concretext.score(runs, task=".", resamples=0).to_frame()[["n", "euclidean"]].to_numpy().tolist()


def test_a_corrected_item_keeps_its_id_and_the_runs_stand(runs):
    before = read()
    for old, new in (("teh", "the"), ("the stone", "a stone")):
        edit(RAW, old, new)
        refresh()
        assert read()[["ID", "TARGET", "MEAN"]].equals(before[["ID", "TARGET", "MEAN"]])
        assert figures(runs) == [[8, 0]] * 3
    assert "We saw a stone." in read("kit/test_EN.tsv").TEXT.tolist()
    assert list(read("kit/test_EN.tsv")) == ["ID", "TARGET", "TEXT"]
    assert concretext.audit(".", ratings=RAW, resamples=0).results[0]["ratings"] == 24


@pytest.mark.parametrize("remedy", ["same item", "another item"])
def test_an_id_is_not_carried_over_on_a_guess_and_both_remedies_work(runs, remedy):
    stone, before = read().set_index("TARGET").loc["stone"], Path(TEST).read_bytes()
    edit(RAW, "stone", "rock")
    with pytest.raises(InputError, match=f"whether the lost test item {stone.ID} became the new"):
        refresh()
    assert Path(TEST).read_bytes() == before
    if remedy == "same item":
        edit(TEST, stone.SOURCE_ID, read("gold/pool_EN.tsv").set_index("TARGET").ID["rock"])
    else:
        edit("task.toml", "[scale]", f"[rules]\nunscored = [{stone.ID}]\n[scale]")
    refresh()
    assert figures(runs) == [[8 if remedy == "same item" else 7, 0]] * 3


def test_two_new_items_that_both_fit_a_lost_one_are_refused(runs):
    edit(RAW, "p0\tstone\tWe saw teh", "p0\tstone\tWe saw a")
    edit(RAW, "teh", "the")
    with pytest.raises(InputError, match="it is not clear"):
        refresh()


def test_a_dropped_item_leaves_runs_valid_with_or_without_it_and_can_return(runs):
    everything = read(RAW)
    everything[everything.TARGET != "hope"].to_csv(RAW, sep="\t", index=False)
    refresh()
    shorter = [run[read().TARGET != "hope"] for run in runs]
    assert figures(runs + shorter) == [[7, 0]] * 6
    assert concretext.validate(runs + shorter, task="kit").valid
    assert not concretext.validate(shorter[0][1:], task="kit").valid
    audit = concretext.audit(".")
    assert (audit.findings, audit.results[0]["unscored"]) == ([], 1)
    assert audit.results[0]["mean"] == pytest.approx(read().MEAN.mean())
    everything.to_csv(RAW, sep="\t", index=False)
    refresh()
    assert figures(runs) == [[8, 0]] * 3


def test_hand_edits_of_a_split_outlive_every_refresh(runs):
    edit(TEST, "teh", "the")
    read().assign(NOTE="checked").round(9).to_csv(TEST, sep="\t", index=False)  # as a spreadsheet saves it
    for excluded in ("p0", "p1"):
        refresh(exclude=excluded)
        stone = read().set_index("TARGET").loc["stone"]
        assert (stone.TEXT, stone.NOTE, stone.N) == ("We saw the stone.", "checked", 2)
        assert concretext.validate(runs, task=".").valid
    later = read().rename(columns={"MEAN": "SCORE"})[["ID", "TEXT", "SCORE"]]
    edit(TEST, "\tWe saw the stone", "\tWe saw one stone")
    refresh()
    assert concretext.validate([*runs, later], task=".").valid
    edit(RAW, "teh", "a")
    with pytest.raises(InputError, match=r"'We saw one stone\.' there, but 'We saw a stone\.' in the pool"):
        refresh()


def test_a_refresh_does_not_replace_a_kit_that_was_edited(runs):
    edit("kit/README.md", "## Rules", "Good luck!\n\n## Rules")
    before = Path(TEST).read_bytes()
    edit(RAW, "teh", "the")
    with pytest.raises(UsageError, match="already there"):
        refresh()
    assert ("Good luck!" in Path("kit/README.md").read_text(), Path(TEST).read_bytes()) == (True, before)


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / "edition", tmp_path / "edition"))


def test_a_stored_edition_gives_the_same_gold_and_the_same_kit(stored):
    refresh()
    for path in [*STORED.glob("edition/gold/*.tsv"), *STORED.glob("kit/*.tsv")]:
        assert Path(path.parent.name, path.name).read_bytes() == path.read_bytes()
    assert json.loads(Path("gold/release.json").read_text())["format"] == 3

    shutil.rmtree("gold")
    concretext.aggregate(task=".", exclude="made-up-12", resamples=0)
    concretext.release(".", "drawn-again", keep="GENRE")
    assert Path("drawn-again/test_ES.tsv").read_bytes() == (STORED / "kit/test_ES.tsv").read_bytes()


def test_a_stored_edition_takes_corrections_and_keeps_hand_edits(stored):
    edit("gold/test_ES.tsv", "snick is in its third", "snick is in the third")
    edit("raw/items_ES.tsv", "twomp is in its third", "twomp is in a third")
    refresh()
    assert [text.split()[5] for text in read("kit/test_ES.tsv").TEXT[:3]] == ["the", "a", "its"]


def test_a_stored_edition_whose_pool_has_already_changed_loses_nothing(stored):
    edit("gold/pool_ES.tsv", "0.518181818182", "0.5")
    edit("gold/test_ES.tsv", "snick is in its third", "snick is in the third")
    with pytest.raises(InputError, match="may have been edited by hand"):
        concretext.release(".", "kit", refresh=True)
    edit("gold/pool_ES.tsv", "snick is in its third", "snick is in the third")
    concretext.release(".", "kit", refresh=True)
    assert [read(f"gold/{name}_ES.tsv").MEAN[0] for name in ("test", "released/earlier_test")] == [
        0.5,
        0.518181818182,
    ]


def test_a_record_from_a_newer_version_is_refused(stored):
    edit("gold/release.json", '"format": 1', '"format": 4')
    with pytest.raises(InputError, match="newer version"):
        concretext.release(".", "kit")


def test_a_first_release_that_was_interrupted_is_finished_by_the_next(fault):
    fault("typo")
    concretext.aggregate(task=".", resamples=0)
    concretext.release(".", "kit", trial=0)
    Path("gold/release.json").unlink()
    concretext.release(".", "kit", trial=0)
    edit(RAW, "teh", "the")
    refresh()
    assert ("teh" in read().TEXT.sum(), "teh" in read("kit/test_EN.tsv").TEXT.sum()) == (False, False)
