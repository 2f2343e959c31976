"""Files of several batches, and runs that are interrupted between batches."""

import pickle
from pathlib import Path

import pandas as pd
import pytest

import concretext
from concretext.errors import InputError, UsageError

pytestmark = pytest.mark.usefixtures("in_empty_folder")

FAILS_ONCE = """
def __init__(self, shift: float = 0.0, timeout: int = 1, pool_token="a", command="rate --key a"):
    self.shift, self.timeout, self.pool_token, self.command = shift, timeout, pool_token, command

def predict(self, items):
    with open("calls", "a") as calls:
        print(len(items), file=calls)
    if os.path.exists("trouble") and items["text"].str.contains("number 25 ").any():
        raise {"failure": OSError, "ctrl-c": KeyboardInterrupt}[pathlib.Path("trouble").read_text()]
    return np.clip(items["target"].str.len() / 3 + 1 + self.shift, 1, 7)
"""


def calls():
    sizes = list(map(int, Path("calls").read_text().split()))
    Path("calls").unlink()
    return sizes


@pytest.fixture
def run(cli, plugin, items_file):
    root = plugin(body=FAILS_ONCE, declared='batch_size = 10\nruntime_parameters = ["timeout"]')
    items = items_file(35)
    return lambda *more: cli("run", "toy", items, "--plugins", root, "-o", "run.tsv", *more)


def interrupt(run, trouble="failure"):
    Path("trouble").write_text(trouble)
    assert run().code != 0
    assert (calls(), Path("run.tsv").exists()) == ([10, 10, 10], False)
    Path("trouble").unlink()


@pytest.mark.parametrize("trouble", ["failure", "ctrl-c"])
def test_the_same_command_keeps_finished_batches(run, home, trouble):
    interrupt(run, trouble)
    assert "Resuming" in run().err
    assert calls() == [10, 5]
    assert not any((home / "unfinished").iterdir())
    resumed = Path("run.tsv").read_bytes()
    assert run().code == 0
    assert (calls(), Path("run.tsv").read_bytes()) == ([10, 10, 10, 5], resumed)


@pytest.mark.parametrize(
    "change",
    [
        "--fresh",
        "--set=shift=1",
        "--set=pool_token=b",
        "--set=command=rate --key b",
        "--seed=1",
        "items",
        "plug-in",
    ],
)
def test_nothing_is_kept_if_anything_has_changed(run, change):
    interrupt(run)
    edited = {"items": Path("items_EN.tsv"), "plug-in": Path("plugins/toy/predictor.py")}.get(change)
    if edited:
        edited.write_text(edited.read_text().replace("number 1 ", "digit 1 ").replace("/ 3", "/ 4"))
    assert run(*([] if edited else [change])).code == 0
    assert calls() == [10, 10, 10, 5]


def test_a_model_on_a_server_is_asked_again_since_it_may_have_changed(run, plugin):
    plugin(body=FAILS_ONCE, declared="batch_size = 10\nremote = true")
    interrupt(run)
    assert (run().code, calls()) == (0, [10, 10, 10, 5])


def test_a_runtime_parameter_may_change(run):
    interrupt(run)
    assert (run("--set", "timeout=9").code, calls()) == (0, [10, 5])


def test_a_damaged_checkpoint_is_scored_again(run, home):
    interrupt(run)
    next(home.glob("unfinished/*/*")).write_bytes(b"cut")
    assert run().code == 0
    assert calls() == [10, 10, 5]


def test_row_numbers_and_languages_carry_across_batches(plugin, items_file):
    """The first batches hold no Italian, and no language of the task at all."""
    languages = ["de"] * 4500 + ["en"] * 4500 + ["it", "en"] * 2500
    rows = [("w" * (1 + n % 9), 0, f"{'w' * (1 + n % 9)} {n}", code) for n, code in enumerate(languages)]
    items = items_file(rows, ("TARGET", "INDEX", "TEXT", "LANG"), "items.tsv")
    result = concretext.run("toy", items, "run.tsv", plugins=plugin())
    frame = pickle.loads(pickle.dumps(result)).to_frame()
    for code, own in frame.groupby("LANG"):
        assert own["testset_idx"].tolist() == [str(n + 1) for n in range(languages.count(code))]
        assert own["SCORE"].tolist() == [7 - len(row[0]) / 2 for row in rows if row[3] == code]
    assert concretext.validate("run.tsv", gold=items).valid
    assert len(concretext.run("toy", items, lang="it", plugins=plugin()).to_frame()) == 2500


@pytest.mark.parametrize(
    ("last_id", "cause"), [("007", "line 8: id 7 is on line 5002"), ("", "line 5002: .*empty")]
)
def test_a_faulty_id_in_a_late_batch_stops_the_run_before_any_scoring(plugin, items_file, last_id, cause):
    rows = [(key, "cat", 1, "A cat") for key in [*range(1, 5001), last_id]]
    with pytest.raises(InputError, match=cause):
        concretext.run(
            "toy", items_file(rows, ("ID", "TARGET", "INDEX", "TEXT")), plugins=plugin(body=FAILS_ONCE)
        )
    assert not Path("calls").exists()


@pytest.mark.parametrize(
    "name",
    [
        "run.tsv",
        "run_EN.csv",
        "en_run.jsonl",
        "bert_IT_EN.tsv",
        "it_is_mine.txt",
        "en/run.tsv",
        "it/run_EN.tsv",
    ],
)
def test_every_run_that_is_written_is_read_back_exactly(plugin, items_file, name):
    rows = [("a,1", "=cat", 0, "=cat", 2), ('b"2', "dog", 1, "A dog", 3), ("é 3", "ox", 0, "ox", 5)]
    root = plugin(body='def predict(self, items): return 1 + items["target"].str.len() / 3')
    header = ("ID", "TARGET", "INDEX", "TEXT", "MEAN")
    for first in (0, 1):  # with ids, and without
        items = items_file([row[first:] for row in rows], header[first:])
        concretext.run("toy", items, name, plugins=root)
        (read,) = concretext.validate(Path(name).absolute(), gold=items).files
        assert (read.faults, read.scores.tolist()) == ([], [1 + 4 / 3, 2, 1 + 2 / 3])


def test_a_run_is_not_put_in_a_folder_named_for_another_language(plugin, items_file):
    with pytest.raises(UsageError, match="another language"):
        concretext.run("toy", items_file(3), "it/run.tsv", plugins=plugin())


def test_load_items_gives_nan_for_a_row_without_a_rating(items_file):
    path = items_file([("cat", 0, "cat", "NA"), ("dog", 0, "dog", 6)], ("TARGET", "INDEX", "TEXT", "MEAN"))
    assert concretext.load_items(path)[1].equals(pd.Series([None, 6.0]))
