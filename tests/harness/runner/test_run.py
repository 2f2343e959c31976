import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import concretext
from concretext.errors import InputError, UsageError
from concretext.storage import file_hash

pytestmark = pytest.mark.usefixtures("in_empty_folder")

HEADER = "TARGET\tINDEX\tTEXT\n"


@pytest.fixture
def run(cli, tmp_path):
    return lambda system, items, *more, output="run.tsv": cli(
        "run", system, items, "-o", output, "--task", "sample", "--plugins", tmp_path / "plugins", *more
    )


def scores(result):
    return result.to_frame()["SCORE"].to_numpy()


@pytest.mark.parametrize(
    ("output", "rows"), [("run.tsv", 256), ("run.csv", 256), ("run.jsonl", 256), ("new/run_IT.tsv", 128)]
)
def test_run_of_a_split_is_valid(run, plugin, output, rows):
    plugin()
    assert run("toy", "test", output=output).code == 0
    assert concretext.score(output, task="sample", resamples=0).to_frame()["n"].max() == rows


def test_scores_stay_with_their_items_across_batches(plugin, sample):
    items = pd.read_csv(sample("test"), sep="\t").sample(frac=1, random_state=0)
    frame = concretext.run(
        "toy", items, task="sample", lang="en", plugins=plugin(declared="batch_size = 7")
    ).to_frame()
    assert list(frame["testset_idx"].astype(int)) == list(items["testset_idx"])
    assert list(frame["SCORE"]) == list((7 - 0.5 * items["TARGET"].str.len()).clip(1, 7))


def test_predictor_sees_no_rating_and_its_printing_stays_out_of_results(run, plugin):
    plugin(body="def predict(self, items):\n    print(*items.columns)\n    return np.full(len(items), 4)")
    outcome = run("toy", "test")
    assert "target pos token_index text language form start\n" in outcome.err
    assert outcome.out == ""


def test_record_says_how_and_holds_no_path(run, memoriser, tmp_path, sample):
    (tmp_path / "words.txt").write_text("word")
    settings = ["--set", "shift=-0.5", "--set", f"note={tmp_path / 'words.txt'}", "--seed", 3]
    assert run("memoriser", sample("test"), "--train", sample("trial"), *settings).code == 0
    text = Path("run.tsv.record.json").read_text()
    record = json.loads(text)
    note = {"file": "words.txt", "sha256": file_hash(tmp_path / "words.txt")}
    assert record["parameters"] == {"note": note, "seed": 3, "shift": -0.5}
    assert (record["system"], record["training"][0]["items"]) == ("memoriser", 48)
    assert record["run_sha256"] == file_hash(Path("run.tsv"))
    assert "/" not in text


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("shfit=1", "Did you mean 'shift'"), ("shift=0,5", "a number"), ("shift", "KEY=VALUE")],
)
def test_wrong_setting_is_refused(run, memoriser, setting, cause):
    outcome = run("memoriser", "test", "--set", setting)
    assert outcome.code == 2
    assert cause in outcome.err


def test_system_that_must_be_fitted_uses_the_trial_split_and_says_so(run, memoriser):
    outcome = run("memoriser", "test")
    assert outcome.code == 0
    assert "trial split" in outcome.err


def test_training_items_are_refused_even_when_respelled_or_saved(run, memoriser, sample):
    one = pd.read_csv(sample("trial"), sep="\t").tail(1)
    one.assign(TEXT=one["TEXT"].str.upper().str.replace(" .", "."), testset_idx=900).to_csv("one_EN.csv")
    assert run("memoriser", "test", "--save", "saved", output="first.tsv").code == 0
    for outcome in (run("memoriser", "trial"), run("memoriser", "one_EN.csv"), run("saved", "one_EN.csv")):
        assert outcome.code == 2
        assert "concretext crossval memoriser" in outcome.err
    assert not Path("run.tsv").exists()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("np.full(len(items), np.nan)", "nan"),
        ("np.full(len(items), 7.2)", "7.2"),
        ("[4]", "shape"),
        ("{}[0]", "Key"),
    ],
)
def test_bad_scores_leave_the_earlier_run_alone(run, plugin, answer, cause):
    plugin(body=f"def predict(self, items): return {answer}")
    Path("run.tsv").write_text("earlier")
    outcome = run("toy", "test")
    assert outcome.code == 1
    assert cause in outcome.err
    assert Path("run.tsv").read_text() == "earlier"


@pytest.mark.parametrize(
    ("declared", "value", "expected"),
    [
        ("scale = [0, 1]", 0.25, 2.5),
        ("scale = [1, 5]", 5, 7),
        ("scale = [1, 5]\nkeep_scale = true", 5, 5),
        ("scale = [1, 9]\nkeep_scale = true", 9, 7),
    ],
)
def test_another_scale_is_mapped_or_kept_aloud(run, plugin, declared, value, expected):
    plugin(body=f"def predict(self, items): return np.full(len(items), {value})", declared=declared)
    assert "for a task scored from 1 to 7" in run("toy", "test").err
    assert set(pd.read_csv("run.tsv", sep="\t")["SCORE"]) == {expected}


def test_ratings_reach_fit_on_the_systems_scale(plugin, sample):
    body = """
    def fit(self, items, ratings): self.mean_ = np.mean(ratings)
    def predict(self, items): return np.full(len(items), self.mean_)
    """
    root = plugin(body=body, declared="must_fit = true\nscale = [100, 700]")
    result = concretext.run("toy", "test", task="sample", lang="en", plugins=root)
    assert np.allclose(scores(result), pd.read_csv(sample("trial"), sep="\t")["MEAN"].mean())


def test_split_leaves_out_a_language_the_system_lacks_but_a_file_is_refused(plugin, sample):
    root = plugin(languages=["en"])
    assert set(concretext.run("toy", "test", task="sample", plugins=root).to_frame()["LANG"]) == {"en"}
    with pytest.raises(UsageError, match="rates en, not it"):
        concretext.run("toy", sample("test", "IT"), task="sample", plugins=root)


def test_inputs_are_never_overwritten(run, memoriser, sample):
    items, train = shutil.copy(sample("test"), "a_EN.tsv"), shutil.copy(sample("trial"), "b_EN.tsv")
    for output in (items, train, memoriser / "memoriser/predictor.py"):
        before = Path(output).read_bytes()
        assert run("memoriser", items, "--train", train, output=output).code == 2
        assert Path(output).read_bytes() == before


def test_reordered_items_without_ids_do_not_pass_for_the_split(run, plugin, sample):
    plugin()
    pd.read_csv(sample("test"), sep="\t").drop(columns="testset_idx")[::-1].to_csv("mine_EN.csv", index=False)
    assert run("toy", "mine_EN.csv").code == 0
    assert concretext.validate("run.tsv", task="sample", gold="mine_EN.csv").valid
    assert not concretext.validate("run.tsv", task="sample").valid


def test_items_need_no_pos_or_rating_and_an_index_past_the_end_is_mended():
    Path("items_EN.tsv").write_text(HEADER + " cat \t1.0\tThe cat sat\ndog\t9\tI saw two dogs\n")
    items, ratings = concretext.load_items("items_EN.tsv")
    assert items[["target", "pos", "token_index"]].to_numpy().tolist() == [["cat", "", 1], ["dog", "", 3]]
    assert ratings is None


@pytest.mark.parametrize(
    ("row", "cause"),
    [("cat\t-1\ta cat", "whole number"), ("cat\t1\t ", "TEXT is empty"), ("cat\t5\ta dog", "no token 5")],
)
def test_faulty_item_is_named_by_line(row, cause):
    Path("items_EN.tsv").write_text(f"{HEADER}cat\t1\ta cat\n{row}\n")
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        concretext.load_items("items_EN.tsv")


def test_a_series_of_scores_goes_by_its_index(plugin):
    body = 'def predict(self, items):\n    return items["target"].str.len().clip(1, 7).sort_values()'
    scores = concretext.run("toy", "test", task="sample", plugins=plugin(body=body)).to_frame()["SCORE"]
    items, _ = concretext.load_items("test", task="sample")
    assert scores.tolist() == items["target"].str.len().clip(1, 7).tolist()


def test_a_run_is_not_named_for_another_language(plugin, cli):
    options = ("--task", "sample", "--plugins", plugin(), "--lang", "it")
    assert "another language" in cli("run", "toy", "test", *options, "-o", "run_EN.tsv").err
