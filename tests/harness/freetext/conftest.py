import gc
import sys

import pytest

import concretext

ENGINE = '''
import numpy as np


class Engine:
    """Scores like the toy predictor, less a point for each asterisk that it reads."""

    def __init__(self, slope: float = 0.3, chosen: str = "") -> None:
        self.slope, self.chosen = slope, chosen.split()

    def rate(self, texts, spans, language):
        return [np.array([self.row(text, *span) for span in own]) for text, own in zip(texts, spans)]

    def row(self, text, start, end):
        probability = float(text[start:end] in self.chosen) if self.chosen else np.nan
        return 6 - self.slope * (end - start) - text.count("*"), probability
'''


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """The settings of the default system, which scores a lemma 6 less 0.3 for each letter."""
    monkeypatch.chdir(tmp_path)
    settings = concretext.new_system("toy") / "system.toml"
    settings.write_text(settings.read_text("utf-8") + "default_for_rate = true\n", "utf-8")
    return settings


@pytest.fixture
def engine(toy):
    """Gives the default system an engine, and returns its file."""
    toy.write_text(toy.read_text("utf-8") + 'engine = "engine:Engine"\n', "utf-8")
    toy.with_name("engine.py").write_text(ENGINE, "utf-8")
    return toy.with_name("engine.py")


@pytest.fixture
def rate(cli, toy):
    return lambda *arguments, lang="en": cli("rate", *arguments, "--lang", lang, "--plugins", "systems")


@pytest.fixture
def live_objects(monkeypatch):
    """Counts the blocks of memory in use, with batches small enough for a short input to fill many."""
    monkeypatch.setattr("concretext.freetext.scorers.BATCH_WORDS", 200)

    def count():
        gc.collect()
        return sys.getallocatedblocks()

    return count
