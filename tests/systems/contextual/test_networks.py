"""The networks and their training, on the first layers of a small encoder."""

from importlib import import_module
from random import Random

import numpy as np
import pytest
from concretext.plugins.contextual.engine import Engine
from concretext.plugins.contextual.model.int8 import Int8Rater
from concretext.plugins.contextual.model.weights import Design
from concretext.plugins.contextual.training.curriculum import TrainingSet
from concretext.plugins.contextual.training.every_word import parse_line
from concretext.plugins.contextual.training.labelled import examples_of, labelled_items

from concretext.toolkit.words import target_spans

pytestmark = [pytest.mark.neural, pytest.mark.hub]

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TUNED, REREADING = Design(ENCODER, 1, 4, None, ("en", "fr")), Design(ENCODER, 2, 4, 1, ("en", "fr"))
EXAMPLES = [
    parse_line("The spoon|69 has|27 no dignity|15.", "mixed", "en"),
    parse_line("Justice|17 is a wet|58 dog|68 in the rain|62.", "mixed", "en"),
    parse_line("pain|35", "word", "en"),
    parse_line("pain|69", "word", "fr"),
]


def part(name):
    """Imported late, so that the tests are collected without torch."""
    return import_module(f"concretext.plugins.contextual.{name}")


def recipe(design, epochs):
    return part("training.recipes").Recipe(design, part("training.optimizing").Schedule(epochs, 2e-2, 8))


def outputs(rater):
    return np.concatenate(
        [rater.read([text] * len(own), [one[:2] for one in own], code) for code, text, own in EXAMPLES]
    )


def test_an_untrained_rereader_is_the_encoder_itself(monkeypatch):
    from concretext.toolkit.encoders import load_encoder

    monkeypatch.setattr(part("model.network"), "has_fast_bfloat16", lambda: False)
    texts = ["A dog barks at the moon all night.", *["The dog."] * 9, "A dog barks at the moon all night."]
    spans = [(2, 5), *[(4, 7)] * 9, (19, 23)]
    vectors = part("model.networks").new_network(REREADING).eval().read(texts, spans, vectors=True)[:, 2:]
    expected = load_encoder(ENCODER, REREADING.layers).target_vectors(texts, spans)[:, 0]
    np.testing.assert_allclose(vectors, expected, atol=1e-4)


@pytest.mark.parametrize("design", [TUNED, REREADING], ids=["tuned", "rereading"])
def test_a_network_learns_ratings_content_words_and_languages(design, monkeypatch):
    monkeypatch.setattr(part("training.optimizing"), "UNKNOWN_LANGUAGE_SHARE", 0)
    optimizing, torch = part("training.optimizing"), import_module("torch")
    torch.manual_seed(0)
    network = part("model.networks").new_network(design)
    data = optimizing.tokenized(network, EXAMPLES)
    data = data._replace(passages=data.passages * 300)
    optimizer = torch.optim.AdamW(network.parameters())
    # A gentle rate and large batches, so that the result does not hang on a processor's rounding.
    optimizing.train_epoch(network, optimizer, data, optimizing.Schedule(1, 1e-2, 24), 0, Random(0))
    assert all(tensor.any() for tensor in network.parameters())
    found = outputs(part("model.networks").load_network(network.weights()))
    labels = [label for example in EXAMPLES for label in example.labels]
    for label, (score, odds) in zip(labels, found, strict=True):
        assert not label.rating_weight or score == pytest.approx(label.rating, abs=0.8)
        assert not label.content_weight or (odds > 0) == label.content
    if design is TUNED:
        np.testing.assert_allclose(outputs(Int8Rater(network.weights())), found, atol=0.2, rtol=0.05)


def test_stored_states_stand_in_for_the_encoder():
    network = part("model.networks").new_network(REREADING).eval()
    texts, spans = ["A dog barks at the moon.", "The dog."], [(2, 5), (4, 7)]
    live = network.read(texts, spans, vectors=True)
    part("training.states").store_states(network, network.passages(texts, spans, "")[False])
    network.encoder.model.forward = None
    np.testing.assert_allclose(network.read(texts, spans, vectors=True), live, atol=0.05)


def test_training_that_was_stopped_resumes_to_the_same_weights(monkeypatch, tmp_path):
    building = part("training.building")
    whole = building.trained(recipe(TUNED, 2), [EXAMPLES] * 2, seed=0)
    monkeypatch.setenv("CONCRETEXT_HOME", str(tmp_path))
    half = building.trained(recipe(TUNED, 2), [EXAMPLES], seed=0)
    epochs, train_epoch = [], building.train_epoch
    monkeypatch.setattr(
        building, "train_epoch", lambda *given: (epochs.append(given[4]), train_epoch(*given))
    )
    assert half != building.trained(recipe(TUNED, 2), [EXAMPLES] * 2, seed=0) == whole
    assert epochs == [1]


def test_the_rebuild_is_seeded_and_sets_the_level(cli, monkeypatch, tmp_path):
    rebuild, items = part("rebuild"), labelled_items().iloc[:20]
    small_set = TrainingSet(examples_of(items[:4]), EXAMPLES[:2], EXAMPLES[2:], [], [])
    monkeypatch.setattr(TrainingSet, "read", lambda: small_set)
    monkeypatch.setattr(rebuild, "trial_sets", lambda: {"en": items})
    monkeypatch.setattr(rebuild, "LARGE", recipe(REREADING, 1))
    monkeypatch.setattr(rebuild, "SMALL", recipe(TUNED, 1))
    built = []
    for attempt in (tmp_path / "first", tmp_path / "second"):
        monkeypatch.setenv("CONCRETEXT_HOME", str(attempt))
        assert cli("reproduce", "contextual", "--into", attempt).code == 0
        built.append({file.name: file.read_bytes() for file in (attempt / "contextual").iterdir()})
    assert sorted(built[0]) == ["large.safetensors", "small.safetensors"]
    assert built[0] == built[1]
    scores = Engine(weights=str(attempt / "contextual")).read(
        items["text"].tolist(), target_spans(items), "en"
    )
    assert scores[:, 0].mean() == pytest.approx(items["rating"].mean(), abs=0.01)
