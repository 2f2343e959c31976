"""`finetune`, on a tiny encoder in a folder."""

import re
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

import concretext

pytestmark = [pytest.mark.neural, pytest.mark.usefixtures("in_empty_folder")]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *ascii_lowercase,
        *(f"##{one}" for one in ascii_lowercase),
    ]
    transformers.BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return {"model": str(folder), "learning_rate": 3e-3, "batch_size": 4}


def words(count, seed):
    """Each word's rating is the share of its letters that are an `a` or a `b`."""
    targets = sorted(
        {"".join(letters) for letters in np.random.default_rng(seed).choice(list("abcd"), (count, 6))}
    )
    ratings = [len(re.findall("[ab]", word)) / 6 for word in targets]
    return pd.DataFrame(
        {"TARGET": targets, "TEXT": [f"aaaa {word} cccc" for word in targets], "MEAN": ratings}
    )


@pytest.fixture
def task(tmp_path):
    (tmp_path / "task.toml").write_text('languages = ["sw"]\nscale = { min = 0, max = 1 }')
    return tmp_path


def test_it_conforms(settings):
    assert concretext.check_system("finetune", parameters=settings).passed


@pytest.mark.parametrize("has_targets", [True, False])
def test_it_learns_in_any_language_and_scale_and_keeps_its_scores(settings, task, has_targets):
    rated = (
        words(400, 0)
        if has_targets
        else words(400, 0).drop(columns="TEXT").rename(columns={"TARGET": "TEXT"})
    )
    test, train = rated[::4], rated.drop(rated.index[::4])
    options = {"task": task, "train": train, "parameters": settings}
    first = concretext.run("finetune", test, save="saved", **options).scores[0]
    assert np.corrcoef(first, test.MEAN)[0, 1] > 0.7 and np.abs(first - test.MEAN).mean() < 0.13
    np.testing.assert_array_equal(concretext.run("saved", test, task=task).scores[0], first)
    np.testing.assert_array_equal(concretext.run("finetune", test, **options).scores[0], first)
    assert not np.array_equal(concretext.run("finetune", test, seed=1, **options).scores[0], first)


def test_it_stops_early_and_keeps_the_best_epoch(settings, task, monkeypatch):
    from concretext.toolkit.finetuning import Regressor

    errors, seen = [0.5, 0.2, 0.3, 0.4, 0.1], []

    def error(regressor, examples):
        seen.append(({one.target for one in examples}, regressor.weights()["head.weight"]))
        return errors[len(seen) - 1]

    monkeypatch.setattr(Regressor, "_error", error)
    items, ratings = concretext.load_items(pd.concat([words(320, 0)] * 2), task=task)
    fitted = concretext.load_system("finetune", **settings).fit(items, ratings)
    assert len(seen) == 4 and len(seen[0][0]) == pytest.approx(0.1 * items.target.nunique(), abs=1)
    np.testing.assert_array_equal(fitted.weights_["head.weight"], seen[1][1])
