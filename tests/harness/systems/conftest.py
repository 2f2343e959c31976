import textwrap

import pytest

from concretext.storage import bundled

PREDICTOR = """\
import os, pathlib, time
import numpy as np
from concretext import Predictor

class Toy(Predictor):
{body}
"""
BY_LENGTH = """
def predict(self, items):
    return np.clip(7 - 0.5 * items["target"].str.len().to_numpy(float), 1, 7)
"""
# Gives 7 to a lemma that it was fitted on, so any leak shows in its scores.
MEMORISER = """
def __init__(self, shift: float = 0.0, seed: int = 99, note: str = ""):
    self.shift, self.seed, self.note = shift, seed, note

def fit(self, items, ratings):
    self.seen_ = set(items["target"].str.lower())
    self.means_ = {"rating": np.array([np.mean(ratings)])}
    return self

def predict(self, items):
    guess = self.means_["rating"][0] + self.shift - 0.05 * items["target"].str.len().to_numpy(float)
    return np.where(items["target"].str.lower().isin(self.seen_), 7, guess)
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def plugin(tmp_path):
    """`plugin(name, body, more TOML)` writes a plug-in, and returns the folder for --plugins."""

    def write(name="toy", body=BY_LENGTH, declared="", languages=("en", "it"), root="plugins"):
        folder = tmp_path / root / name.replace("-", "_")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "system.toml").write_text(
            f'format = 1\n[[system]]\nname = "{name}"\nclass = "Toy"\nsummary = "A toy."\n'
            f"languages = {list(languages)}\n{declared}\n"
        )
        body = textwrap.indent(textwrap.dedent(body), "    ")
        (folder / "predictor.py").write_text(PREDICTOR.format(body=body))
        return folder.parent

    return write


@pytest.fixture
def memoriser(plugin):
    return plugin("memoriser", MEMORISER, "must_fit = true")


@pytest.fixture
def sample():
    return lambda split, language="EN": bundled("gold") / "sample" / f"model_labelled_{split}_{language}.tsv"
