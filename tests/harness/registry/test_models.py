"""Estimators and networks inside a saved system."""

import json
from pathlib import Path

import numpy as np
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor, VotingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import concretext
from concretext.errors import InputError
from concretext.registry.state import Codec

pytestmark = pytest.mark.usefixtures("in_empty_folder")

NETWORK = """
import numpy as np, torch
from concretext import Predictor

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.letters, self.lstm = torch.nn.Embedding(256, 8), torch.nn.LSTM(8, 8)
        self.block = torch.nn.TransformerEncoderLayer(8, 2, 16)
        self.head = torch.nn.Sequential(torch.nn.BatchNorm1d(8), torch.nn.Dropout(0.5), torch.nn.Linear(8, 1))
        self.middle = 4

    def forward(self, word):
        states = self.block(self.lstm(self.letters(torch.tensor(list(word.encode()))))[0])
        return self.middle + self.head(states[-1:]).item()

class Toy(Predictor):
    def fit(self, items, ratings):
        self.net_ = Net().eval()
        return self

    def predict(self, items):
        return np.clip(list(map(self.net_, items["target"])), 1, 7)
"""


def scores(system, plugins, **options):
    return concretext.run(system, "test", task="sample", lang="en", plugins=plugins, **options).scores[0]


def test_a_plain_svr_conforms_and_keeps_its_scores(faults):
    root = faults / "systems"
    assert concretext.check_system("svr", plugins=root).passed
    np.testing.assert_array_equal(scores("svr", root, save="saved"), scores("saved", root))


@pytest.mark.parametrize(
    "regressor",
    [
        VotingRegressor([("forest", RandomForestRegressor(3)), ("ridge", Ridge())]),
        HistGradientBoostingRegressor(max_iter=3),
        KNeighborsRegressor(),
        GaussianProcessRegressor(),
    ],
    ids=lambda regressor: type(regressor).__name__,
)
def test_usual_estimators_come_back(regressor):
    items, ratings = concretext.load_items("trial", task="sample")
    letters = make_column_transformer((TfidfVectorizer(analyzer="char"), "target"), sparse_threshold=0)
    model, codec = make_pipeline(letters, regressor).fit(items, ratings), Codec(None)
    np.testing.assert_array_equal(codec.decode(codec.encode(model)).predict(items), model.predict(items))


def test_an_estimator_that_holds_a_foreign_function_is_neither_saved_nor_loaded(faults):
    with pytest.raises(TypeError, match="not a class of scikit-learn"):
        Codec(None).encode(FunctionTransformer(json.loads))
    scores("svr", faults / "systems", save="saved")
    content = np.frombuffer(skops.io.dumps(FunctionTransformer(json.loads)), np.uint8)
    np.savez(next(Path("saved").glob("*.npz")), array_0=content)
    with pytest.raises(InputError, match=r"json\.loads"):
        concretext.load_system("saved", plugins=faults / "systems")


@pytest.mark.neural
def test_a_network_comes_back_but_no_other_class(plugin):
    root = plugin(declared="must_fit = true")
    (root / "toy/predictor.py").write_text(NETWORK)
    before = scores("toy", root, save="saved")
    assert len(set(before)) > 10
    np.testing.assert_allclose(scores("saved", root), before, atol=1e-6)
    manifest = Path("saved/saved-system.json")
    manifest.write_text(
        manifest.read_text().replace('".predictor"', '"json"').replace('"Net"', '"JSONDecoder"')
    )
    with pytest.raises(InputError, match="not a module that may be loaded"):
        scores("saved", root)


@pytest.mark.neural
def test_a_transformer_comes_back_without_settings_that_fetch_code(plugin):
    import torch
    import transformers

    config = transformers.BertConfig(vocab_size=9, hidden_size=8, num_hidden_layers=1, num_attention_heads=2)
    config.auto_map = {"AutoModel": "elsewhere.Model"}
    model, pieces = transformers.BertModel(config).eval(), torch.tensor([[1, 2, 3]])
    codec = Codec(concretext.list_systems(plugin()).registry.system("toy"))
    again = codec.decode(json.loads(json.dumps(codec.encode(model))))
    assert torch.allclose(again(pieces)[0], model(pieces)[0], atol=1e-6)
    assert not hasattr(again.config, "auto_map")
