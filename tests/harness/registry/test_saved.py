import json
from pathlib import Path

import numpy as np
import pytest

import concretext
from concretext.errors import InputError, UsageError
from concretext.registry.state import Codec

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.fixture
def saved(memoriser):
    """The run that was made when the system was saved in ./saved."""
    options = {"task": "sample", "plugins": memoriser, "parameters": {"shift": -1}, "seed": 5}
    return concretext.run("memoriser", "test", save="saved", **options)


def test_saved_system_repeats_its_run(saved, memoriser):
    again = concretext.run("saved", "test", task="sample", plugins=memoriser)
    assert again.to_frame().equals(saved.to_frame())
    assert again.record == saved.record


def test_predictor_fitted_in_python_is_saved_with_its_training_items(memoriser):
    items, ratings = concretext.load_items("trial", task="sample")
    predictor = concretext.load_system("memoriser", plugins=memoriser).fit(items, ratings)
    concretext.save_system(predictor, "saved", trained_on=items)
    assert concretext.load_system("saved", plugins=memoriser).seen_ == predictor.seen_
    with pytest.raises(UsageError, match="crossval"):
        concretext.run("saved", "trial", task="sample", plugins=memoriser)


def test_state_keeps_its_types():
    codec = Codec(plugin=None)
    state = {1: (2, [3.5, None]), ("a", "b"): {"array": float("inf")}, "set": {"x"}, "n": np.float32(2)}
    assert codec.decode(json.loads(json.dumps(codec.encode(state), allow_nan=False))) == state
    for array in (np.eye(2, dtype=np.float16), np.array(["a", "bc"]), np.array(["a", 1], dtype=object)):
        np.testing.assert_array_equal(codec.decode(codec.encode(array)), array, strict=True)


def test_state_that_would_need_pickle_is_refused(plugin):
    body = "def fit(self, x, y): self.model_ = object()\ndef predict(self, x): return [4] * len(x)"
    with pytest.raises(InputError, match="model_ holds a value of type object"):
        concretext.run(
            "toy", "test", task="sample", save="saved", plugins=plugin(body=body, declared="must_fit = true")
        )
    assert not Path("saved").exists()


def test_pickled_array_is_not_loaded(saved, memoriser):
    np.savez(next(Path("saved").glob("*.npz")), array_0=np.array([{}], dtype=object))
    with pytest.raises(InputError, match="damaged"):
        concretext.load_system("saved", plugins=memoriser)


@pytest.mark.parametrize(
    ("content", "cause"), [('{"format": 3}', "format 3"), ("{", "damaged"), ("[]", "damaged")]
)
def test_unreadable_manifest_is_explained(saved, memoriser, content, cause):
    Path("saved/saved-system.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        concretext.load_system("saved", plugins=memoriser)


def test_saved_system_needs_its_plugin_and_keeps_its_parameters(saved, memoriser):
    with pytest.raises(UsageError, match="--plugins"):
        concretext.load_system("saved")
    with pytest.raises(UsageError, match="fit it again"):
        concretext.load_system("saved", plugins=memoriser, shift=2)


def test_saving_again_replaces_only_the_system(saved, memoriser):
    Path("saved/notes.txt").write_text("mine")
    concretext.run("memoriser", "test", task="sample", lang="it", save="saved", plugins=memoriser)
    assert len(list(Path("saved").glob("*.npz"))) == 1
    assert Path("saved/notes.txt").read_text() == "mine"


def test_a_system_that_would_change_once_saved_is_not_saved(plugin):
    body = """
    _mean = 1.0
    def fit(self, items, ratings):
        self._mean = np.mean(ratings)
        return self
    def predict(self, items):
        return np.full(len(items), self._mean)
    """
    with pytest.raises(InputError, match="end in an underscore"):
        concretext.run("toy", "test", task="sample", train="trial", plugins=plugin(body=body), save="saved")
    assert not Path("saved").exists()


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_change_of_features_is_refused_but_one_that_leaves_the_scores_is_not(saved, memoriser):
    source = memoriser / "memoriser/predictor.py"
    edit(source, "guess", "estimate")
    assert (
        concretext.run("saved", "test", task="sample", plugins=memoriser).to_frame().equals(saved.to_frame())
    )
    edit(source, 'items["target"].str.len()', 'items["text"].str.len()')
    with pytest.raises(InputError, match=r"no longer scores as it did.*Fit it again"):
        concretext.load_system("saved", plugins=memoriser)


def test_probes_hold_none_of_the_users_text(plugin, items_file):
    train = items_file([("zebu", 1, "Private zebu", 3)], ("TARGET", "INDEX", "TEXT", "MEAN"), "train_EN.tsv")
    items = items_file([("yak", 1, "Private yak")])
    concretext.run("toy", items, train=train, save="saved", plugins=plugin())
    text = Path("saved/saved-system.json").read_text()
    assert len(json.loads(text)["probes"]) == 8
    assert not any(word in text for word in ("Private", "zebu", "yak"))


def test_a_system_that_cannot_score_the_probes_is_saved_without_them(cli, plugin, items_file):
    root = plugin(body='def predict(self, items): return [{"w": 3}[word] for word in items["target"]]')
    outcome = cli("run", "toy", items_file(1), "--save", "saved", "--plugins", root, "-o", "run.tsv")
    assert "cannot notice changes" in outcome.err
    assert cli("run", "saved", items_file(1), "--plugins", root, "-o", "run.tsv").code == 0


def test_a_manifest_cannot_set_other_attributes_than_learned_ones(saved, memoriser):
    edit(Path("saved/saved-system.json"), '"learned": {', '"learned": {"shift": 3,')
    with pytest.raises(InputError, match="'shift' is not a learned attribute"):
        concretext.load_system("saved", plugins=memoriser)


def test_what_getstate_adds_is_saved(plugin, items_file):
    body = """
    def __getstate__(self): return {**vars(self), "carried_": float(pathlib.Path("weights").read_text())}
    def predict(self, items):
        return [getattr(self, "carried_", None) or float(pathlib.Path("weights").read_text())] * len(items)
    """
    Path("weights").write_text("3")
    concretext.run("toy", items_file(1), save="saved", plugins=(root := plugin(body=body)))
    Path("weights").write_text("5")
    assert concretext.run("saved", items_file(1), plugins=root).scores[0].tolist() == [3]


def test_the_run_is_written_even_if_the_system_cannot_be_saved(cli, plugin):
    body = """
    def fit(self, items, ratings): self.rule_ = lambda words: words.str.len().clip(1, 7)
    def predict(self, items): return self.rule_(items["target"])
    """
    options = ["--task", "sample", "--plugins", plugin(body=body, declared="must_fit = true")]
    outcome = cli("run", "toy", "test", *options, "--save", "saved", "-o", "run.tsv")
    assert (outcome.code, "cannot be saved" in outcome.err) == (1, True)
    assert concretext.validate("run.tsv", task="sample").valid


@pytest.mark.parametrize(("declared", "code"), [("", 1), ("tolerance = 0.4", 0), ("tolerance = 0.2", 1)])
def test_a_plugin_declares_how_far_its_scores_may_move(cli, plugin, monkeypatch, declared, code):
    body = 'def predict(self, items): return np.full(len(items), float(os.environ["LEVEL"]))'
    options = ["test", "--task", "sample", "--plugins", plugin(body=body, declared=declared), "-o", "run.tsv"]
    monkeypatch.setenv("LEVEL", "4")
    assert cli("run", "toy", *options, "--save", "saved").code == 0
    monkeypatch.setenv("LEVEL", "4.3")
    assert cli("run", "saved", *options).code == code
