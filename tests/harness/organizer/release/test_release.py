import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import concretext
from concretext.errors import InputError, MissingError, UsageError
from concretext.organizer.release import kit
from concretext.tasks.loading import load_task


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def read(path):
    return pd.read_csv(path, sep="\t")


def test_the_kit_is_the_same_whatever_the_test_ratings_and_the_raw_order_and_ids(edition):
    """So nothing in it, from cells to ids, row order and the example run, can follow from them."""
    other = shutil.copytree(edition.task, "other")
    concretext.release(edition.task, "kit")

    pool, generator = edition.gold("pool").astype({"N": float}), np.random.default_rng(0)
    secret = pool.ID.isin(edition.gold("test").SOURCE_ID)
    pool.loc[secret, ["MEAN", "SD", "N"]] = generator.random((sum(secret), 3))
    pool = pool.sample(frac=1, random_state=0).assign(ID=range(500, 620), RATER_1=generator.random(120))
    pool.to_csv("other/gold/pool_ES.tsv", sep="\t", index=False)
    concretext.release(other, "other-kit")

    assert contents("kit") == contents("other-kit")
    assert list(read("kit/test_ES.tsv")) == ["ID", "TARGET", "INDEX", "TEXT"]


def test_the_kit_names_no_team_and_repeats_no_comment(edition):
    edition.configure("withdrawn = []", 'withdrawn = ["Quitters"]  # a private remark\n#')
    concretext.release(edition.task, "kit.zip")
    with zipfile.ZipFile("kit.zip") as packed:
        everything = b"".join(packed.read(name) for name in packed.namelist() if not name.endswith(".whl"))
    assert b"max_runs = 4" in everything
    assert not any(secret in everything for secret in (b"Quitters", b"remark", b"pool", b"raw1"))
    assert "a private remark" in (edition.task / "task.toml").read_text()


def test_the_split_is_seeded_and_shares_no_lemma(edition):
    for name in ("reseeded", "by-item"):
        shutil.copytree(edition.task, name)
    concretext.release(edition.task)
    trial, test = edition.gold("trial"), edition.gold("test")
    assert (len(trial), sorted([*trial.SOURCE_ID, *test.SOURCE_ID])) == (24, sorted(edition.items.ID))
    assert set(trial.TARGET).isdisjoint(test.TARGET)

    concretext.release("reseeded", seed=1)
    assert set(read("reseeded/gold/trial_ES.tsv").TARGET) != set(trial.TARGET)
    concretext.release("by-item", by="item", trial=0.5)
    trial, test = (read(f"by-item/gold/{split}_ES.tsv") for split in ("trial", "test"))
    assert (len(trial), set(trial.TARGET).isdisjoint(test.TARGET)) == (60, False)


def test_releasing_again_never_changes_the_split(edition):
    concretext.release(edition.task, "kit", seed=3)
    before = contents(edition.task)
    concretext.release(edition.task, "kit", seed=3)
    concretext.release(edition.task, "again")
    with pytest.raises(UsageError, match="--seed 3, and it stands"):
        concretext.release(edition.task, "kit", seed=4)
    assert (contents(edition.task), contents("again")) == (before, contents("kit"))
    (edition.task / "gold/test_ES.tsv").unlink()
    with pytest.raises(MissingError, match="is gone"):
        concretext.release(edition.task, "kit")


def test_a_changed_pool_reaches_the_split_only_on_request(edition):
    concretext.release(edition.task, "kit")
    before = edition.gold("test")
    edition.items = edition.items[before.SOURCE_ID[0] != edition.items.ID]
    edition.aggregate(exclude="r3")
    for step in (concretext.release, concretext.export_task):
        with pytest.raises(InputError, match="--refresh"):
            step(edition.task)
    concretext.release(edition.task, "new", refresh=True)
    after = edition.gold("test")
    assert after[["ID", "TEXT"]].equals(before[["ID", "TEXT"]])
    assert after.MEAN.equals(after.SOURCE_ID.map(edition.gold("pool").set_index("ID").MEAN))
    assert after.MEAN.isna().tolist() == [True] + [False] * 95
    assert after.N.sum() < before.N[1:].sum()


@pytest.mark.parametrize("occupied", ["kit/notes.txt", "edition/gold/trial_ES.tsv"])
def test_a_refused_release_writes_nothing(edition, occupied):
    Path(occupied).parent.mkdir(exist_ok=True)
    Path(occupied).write_text("mine")
    before = contents(".")
    with pytest.raises(UsageError, match="already there"):
        concretext.release(edition.task, "kit")
    assert contents(".") == before


def test_a_run_on_the_trial_items_is_recognised_as_such(edition):
    concretext.release(edition.task, "kit")
    run = read("kit/trial_ES.tsv").rename(columns={"MEAN": "SCORE"})
    for task in ("kit", edition.task):
        assert "those of the trial split" in concretext.validate(run, task=task).faults[0].cause


def test_an_existing_split_keeps_its_ids_and_loses_its_order_and_its_twins(toy):
    test = read(toy.task / "test_it.tsv")
    test.sort_values("MEAN").to_csv(toy.task / "test_it.tsv", sep="\t", index=False)
    trial = pd.concat([read(toy.task / "trial_it.tsv"), test.tail(1).assign(ID=99)])
    trial.to_csv(toy.task / "trial_it.tsv", sep="\t", index=False)
    before = contents(toy.task)
    concretext.release(toy.task, toy.folder / "kit")
    assert read(toy.folder / "kit/test_IT.tsv").equals(test.drop(columns="MEAN"))
    assert read(toy.folder / "kit/trial_IT.tsv").ID.tolist() == list(range(1, 13))
    assert contents(toy.task) == before


@pytest.mark.parametrize("order", [["MEAN"], ["TARGET", "MEAN"]])
def test_row_numbers_that_follow_the_ratings_are_refused_and_the_remedy_works(toy, order):
    path = toy.task / "test_it.tsv"
    read(path).sort_values(order).drop(columns="ID").to_csv(path, sep="\t", index=False)
    with pytest.raises(InputError, match="follow the ratings"):
        concretext.release(toy.task, toy.folder / "kit")
    settings = toy.task / "task.toml"
    settings.write_text(settings.read_text().replace("[splits.test]", "[splits.pool]"))
    concretext.release(toy.task, toy.folder / "kit", trial=0)
    assert sorted(read(toy.folder / "kit/test_IT.tsv").TEXT) == sorted(read(path).TEXT)


def test_items_with_no_target_or_text_show_the_columns_that_are_asked_for(edition):
    pictures = [f"{n}.png" for n in range(120)]
    edition.items = edition.items[["ID", "GENRE"]].assign(PICTURE=pictures, PILOT=edition.truth)
    edition.aggregate()
    assert not concretext.audit(edition.task).findings
    with pytest.raises(UsageError, match="--keep: PICTURE"):
        concretext.release(edition.task, "kit")
    for telling in ("PILOT", "sd", "MEAN"):
        with pytest.raises(concretext.ConcretextError, match="the ratings"):
            concretext.release(edition.task, "kit", keep=["PICTURE", telling])
    with pytest.raises(InputError, match="SOURCE_ID follows the ratings"):
        concretext.release(edition.task, "kit", keep="SOURCE_ID")
    concretext.release(edition.task, "kit", keep="PICTURE")
    concretext.release(edition.task, "kit")
    assert list(read("kit/test_ES.tsv")) == ["ID", "PICTURE"]
    assert concretext.validate("kit/example_run_ES.tsv", task="kit")


def test_of_two_releases_at_once_one_wins(edition, monkeypatch):
    both_planned, make_kit = threading.Barrier(2), kit.make_kit

    def wait_for_the_other(*arguments):
        with suppress(threading.BrokenBarrierError):  # the lock keeps the other one from getting here
            both_planned.wait(timeout=0.5)
        return make_kit(*arguments)

    monkeypatch.setattr(kit, "make_kit", wait_for_the_other)
    with ThreadPoolExecutor() as pool:
        attempts = [pool.submit(concretext.release, edition.task, f"kit{seed}", seed=seed) for seed in (1, 2)]
    [refusal] = filter(None, (attempt.exception() for attempt in attempts))
    [winner] = Path().glob("kit?")
    assert "it stands" in str(refusal)
    assert read(winner / "test_ES.tsv").TEXT.equals(edition.gold("test").TEXT)


def test_a_kit_carries_the_metrics_the_headerless_roles_and_only_its_own_unscored_ids(edition):
    edition.configure(
        "breakdown =", 'metrics = ["spearman", "mae"]\nheaderless = ["text", "id", "score"]\nbreakdown ='
    )
    edition.configure('# unscored = ["17"]', "unscored = [3, 999]")
    concretext.release(edition.task, "kit")
    task = load_task("kit")
    assert [metric.name for metric in task.metrics] == ["spearman", "mae"]
    assert task.rules.unscored == {"es": ("3",)}
    run = read("kit/test_ES.tsv").assign(SCORE=0.5).drop(2)[["TEXT", "ID", "SCORE"]]
    run.to_csv("run_ES.csv", index=False, header=False)
    assert concretext.validate("run_ES.csv", task="kit").valid


def test_a_pool_with_unrated_rows_is_audited_and_released(edition):
    pool = edition.gold("pool")
    pool.assign(MEAN=pool.MEAN.mask(pool.index % 4 == 0)).to_csv(
        edition.task / "gold/pool_ES.tsv", sep="\t", index=False
    )
    assert concretext.audit(edition.task).results[0]["unscored"] == 30
    concretext.release(edition.task, "kit")
    test = edition.gold("test")
    assert read("kit/trial_ES.tsv").MEAN.equals(edition.gold("trial").MEAN)
    assert load_task("kit").rules.unscored == {"es": tuple(test.ID[test.MEAN.isna()].astype(str))}
