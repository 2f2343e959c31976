"""What may share a split or a kit, and splits that grow."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import concretext
from concretext.errors import InputError, UsageError

pytestmark = pytest.mark.usefixtures("in_empty_folder")

STORED = Path(__file__).parents[3] / "stored"


def read(path):
    return pd.read_csv(path, sep="\t")


def test_a_breakdown_column_stays_out_of_the_withheld_items(faults):
    shutil.copytree(faults / "release/breakdown-in-kit", "task")
    concretext.release("task", "kit", gold="task/rated_EN.tsv")
    assert ["SENSE" in read(f"kit/{split}_EN.tsv") for split in ("trial", "test")] == [True, False]
    assert concretext.validate("kit/example_run_EN.tsv", task="kit").valid
    concretext.release("task", "kept", keep="SENSE")
    assert "SENSE" in read("kept/test_EN.tsv")


def test_a_hidden_column_does_not_decide_the_order(faults):
    for name in ("a", "b"):
        shutil.copytree(faults / "release/breakdown-in-kit", name)
        pool = read(f"{name}/rated_EN.tsv")
        concretext.release(name, f"{name}-kit", gold=pool.assign(SENSE=pool.SENSE + name))
    assert read("a-kit/test_EN.tsv").equals(read("b-kit/test_EN.tsv"))


@pytest.mark.parametrize(("commit", "phase"), [("8f9a220", None), ("c1e7f60", "evaluation")])
def test_a_stored_edition_gives_the_same_kit(commit, phase):
    shutil.copytree(STORED / commit / "edition", "edition")
    before = {path: path.read_bytes() for path in Path("edition/gold").glob("*.tsv")}
    for kit in ("first", "second"):  # the first release rewrites the record in the newest format
        concretext.release("edition", kit, phase=phase)
        for table in (STORED / commit / "kit").glob("*.tsv"):
            assert Path(kit, table.name).read_bytes() == table.read_bytes()
    assert {path: path.read_bytes() for path in before} == before


def test_translations_are_refused_until_they_are_kept_together(faults):
    shutil.copytree(faults / "release/parallel-items", "task")
    gold = ["task/rated_EN.tsv", "task/rated_IT.tsv"]
    with pytest.raises(UsageError, match=r"translations.*--together ID"):
        concretext.release("task", "kit", gold=gold)
    shutil.copytree("task", "apart")
    concretext.release("apart", "apart-kit", gold=gold, together="none")
    concretext.release("task", "kit", gold=gold, together="ID")
    for folder, is_aligned in {"task": True, "apart": False}.items():
        english, italian = (set(read(f"{folder}/gold/trial_{code}.tsv").SOURCE_ID) for code in ("EN", "IT"))
        assert (english == italian) == is_aligned
    assert set(read("kit/trial_IT.tsv").TARGET).isdisjoint(read("kit/test_IT.tsv").TARGET)


def test_a_language_that_comes_later_follows_its_translations(faults):
    shutil.copytree(faults / "release/parallel-items", "task")
    concretext.release("task", "first", gold="task/rated_EN.tsv")
    gold = ["task/rated_EN.tsv", "task/rated_IT.tsv"]
    with pytest.raises(UsageError, match="translations"):
        concretext.release("task", "second", gold=gold)
    concretext.release("task", "second", gold=gold, together="ID")
    assert set(read("task/gold/trial_EN.tsv").SOURCE_ID) == set(read("task/gold/trial_IT.tsv").SOURCE_ID)


def test_added_items_move_no_other_and_never_split_a_lemma(faults, caplog):
    shutil.copytree(faults / "release/parallel-items", "task")
    pool = read("task/rated_EN.tsv")
    options = {"task": "task", "output": "kit"}
    concretext.release(gold=pool[:31].assign(LANG="en"), train=1, **options)
    assert sorted(path.name for path in Path("kit").glob("*.tsv")) == ["train_EN.tsv"]
    train = read("kit/train_EN.tsv")
    with pytest.raises(InputError, match="--refresh"):
        concretext.release(gold=pool.assign(LANG="en", MEAN=pool.MEAN.round()), add="test", **options)
    concretext.release(gold=pool.assign(LANG="en"), add="test", **options)
    test = read("kit/test_EN.tsv")
    assert (len(test), "stands in another: en 31" in caplog.text) == (len(pool) - 32, True)
    assert set(test.TARGET).isdisjoint(train.TARGET) and set(test.ID).isdisjoint(train.ID)
    concretext.release(gold=pool.assign(LANG="en"), add="train", **options)
    grown = read("kit/train_EN.tsv")
    assert (len(grown), grown[:31].equals(train), read("kit/test_EN.tsv").equals(test)) == (32, True, True)


def test_shares_may_not_pass_one():
    with pytest.raises(UsageError, match="at most 1"):
        concretext.release(concretext.init_task("task"), train=0.7, trial=0.4)
