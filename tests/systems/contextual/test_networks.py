"""The networks and their training, on the first layers of a small encoder."""

from importlib import import_module

import numpy as np
import pytest
from concretext.plugins.contextual.model.design import Design
from concretext.plugins.contextual.training.labelled import labelled_items, lessons_of

pytestmark = pytest.mark.neural

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TUNED, REREADING = Design(ENCODER, 1, 4), Design(ENCODER, 3, 4, 1)


def part(name):
    """Imported late, so that the tests are collected without torch."""
    return import_module(f"concretext.plugins.contextual.{name}")


def recipe(design):
    return part("training.recipes").Recipe(design, part("training.optimizing").Schedule(4, 3e-3, 8))


@pytest.fixture(scope="module")
def items():
    return labelled_items().iloc[::300]


def test_an_untrained_rereader_is_the_encoder_itself():
    from concretext.toolkit.encoders import load_encoder

    texts, spans = ["A dog barks at the moon all night.", "The dog."], [(2, 5), (4, 7)]
    rater = part("model.weights").new_rater(REREADING).eval()
    (reading,) = rater.readings(rater.passages(texts, spans))
    expected = load_encoder(ENCODER, REREADING.layers).target_vectors(texts, spans)[reading.items, 0]
    np.testing.assert_allclose(reading.vectors, expected, atol=1e-4)


@pytest.mark.parametrize("design", [TUNED, REREADING], ids=["tuned", "rereading"])
def test_saved_weights_score_as_the_network_that_was_trained(design, items, tmp_path):
    weights, lessons = part("model.weights"), lessons_of(items)
    rater = weights.new_rater(design)
    rater.finish = rater.eval  # leaves the adapters unmerged, as they were while learning
    part("training.optimizing").train(rater, lessons, recipe(design).schedule, seed=0)
    assert all(tensor.any() for tensor in rater.parameters())
    weights.save_rater(rater, tmp_path / "rater.safetensors")
    scores = weights.load_rater(tmp_path / "rater.safetensors").scores(lessons.texts, lessons.spans)
    np.testing.assert_allclose(scores, rater.scores(lessons.texts, lessons.spans), atol=0.01)
    assert np.corrcoef(scores, lessons.ratings)[0, 1] > 0.7


def test_stored_states_stand_in_for_the_encoder(items):
    rater, lessons = part("model.weights").new_rater(REREADING).eval(), lessons_of(items)
    passages = rater.passages(lessons.texts, lessons.spans)
    (live,) = rater.readings(passages)
    rater.stored = part("training.states").stored_states(rater.encoder, passages)
    rater.encoder.model.forward = None
    (stored,) = rater.readings(passages)
    np.testing.assert_allclose(stored.vectors, live.vectors, atol=0.01)


def test_the_rebuild_is_seeded(cli, items, monkeypatch, tmp_path):
    rebuild = part("rebuild")
    monkeypatch.setattr(rebuild, "labelled_items", lambda: items)
    monkeypatch.setattr(rebuild, "LARGE", recipe(Design(ENCODER, 2, 4, 1)))
    monkeypatch.setattr(rebuild, "SMALL", recipe(TUNED))
    built = []
    for attempt in (tmp_path / "first", tmp_path / "second"):
        monkeypatch.setenv("CONCRETEXT_HOME", str(attempt))
        assert cli("reproduce", "contextual", "--into", attempt).code == 0
        built.append({file.name: file.read_bytes() for file in (attempt / "contextual").iterdir()})
    assert sorted(built[0]) == ["large.safetensors", "small.safetensors"]
    assert built[0] == built[1]
