from collections import Counter
from random import Random

import pandas as pd
import pytest
from concretext.plugins.contextual import audit
from concretext.plugins.contextual.probes import sense_pairs, suite, topic_pairs
from concretext.plugins.contextual.training.augmenting import compounded, cropped
from concretext.plugins.contextual.training.curriculum import TrainingSet
from concretext.plugins.contextual.training.every_word import marked_items, parse_line
from concretext.plugins.contextual.training.examples import LANGUAGES
from concretext.plugins.contextual.training.labelled import DATA, examples_of, labelled_items, rated_items
from concretext.plugins.contextual.training.overlap import overlapping
from concretext.plugins.contextual.training.published_text import label_rows, labelled_sentences

from concretext.errors import InputError
from concretext.toolkit.known_gold import gold_sentences
from concretext.toolkit.words import tokens

GOLD = ["Rinse the brush under warm water until the water runs clear ."]


@pytest.fixture(scope="module")
def items():
    return labelled_items()


@pytest.fixture(scope="module")
def second():
    return marked_items("every_word")


@pytest.fixture(scope="module")
def documents():
    return marked_items("documents")


@pytest.mark.parametrize("language", ["en", "it"])
def test_each_language_is_large_varied_and_well_formed(items, language):
    rows = items[items["language"] == language]
    assert len(rows) >= 4000
    assert rows["target"].nunique() >= 1200
    assert rows["rating"].between(1, 7).all()
    assert pd.cut(rows["rating"], [1, 2.5, 4, 5.5, 7]).value_counts(normalize=True).min() > 0.1
    assert not rows.duplicated(["text", "token_index"]).any()
    words = [text.split()[index] for text, index in zip(rows["text"], rows["token_index"], strict=True)]
    assert all(any(map(str.isalpha, word)) for word in words)


@pytest.mark.parametrize("language", ["en", "it"])
def test_the_second_ratings_are_of_training_items(items, language):
    again = rated_items(DATA / f"second_ratings_{language.upper()}.tsv", language)
    assert len(again.merge(items)) == len(again) >= 0.095 * (items["language"] == language).sum()


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("rinse the BRUSH under warm water, until the water runs clear!", True),
        ("After painting a fence or a shed , always rinse the brush under warm water and dry it .", True),
        ("Until the water runs clear , rinse the roller under warm water .", True),
        ("Rinse the lentils , then simmer them in salted water .", False),
    ],
)
def test_copies_excerpts_and_rewordings_overlap(sentence, expected):
    assert overlapping([sentence], GOLD).tolist() == [expected]


def test_the_audit_fails_on_a_leak(cli, items, monkeypatch, tmp_path):
    monkeypatch.setattr(audit, "gold_sentences", lambda language: [items["text"][0].upper()])
    monkeypatch.setattr(audit, "labelled_sentences", lambda *_: {})
    outcome = cli("reproduce", "contextual-data", "--into", tmp_path)
    assert outcome.code == 1
    assert "overlap gold" in outcome.err


@pytest.mark.real_data
@pytest.mark.parametrize(("language", "official"), [("en", 100), ("it", 550)])
def test_no_item_overlaps_any_gold(items, second, documents, language, official):
    gold = gold_sentences(language)
    assert len(gold) > official
    assert not overlapping(items["text"][items["language"] == language].tolist(), gold).any()
    sentences = [
        item.example.text
        for item in second + documents
        if item.is_sentence and item.example.language == language
    ]
    sentences += [one.text for one in labelled_sentences("published", language).values()]
    assert not overlapping(sentences, gold).any()


def labelled(example):
    return [(example.text[one.start : one.end], one.rating, one.content) for one in sorted(example.labels)]


@pytest.mark.parametrize(
    ("line", "kind", "language", "expected"),
    [
        (
            "Her mother-in-law|60 left|45.",
            "prose",
            "en",
            [("Her", 0, 0), ("mother-in-law", 6, 1), ("left", 4.5, 1)],
        ),
        ("Getta|58 l'ancora|67!", "sense", "it", [("Getta", 5.8, 1), ("l", 0, 0), ("ancora", 6.7, 1)]),
        ("aujourd'hui|30", "word", "fr", [("aujourd'hui", 3, 1)]),
        ("[gave|27 up]|23", "idiom", "en", [("gave", 2.7, 1), ("gave up", 2.3, 0), ("up", 0, 0)]),
        ("seal|68 (animal)", "gloss", "en", [("seal", 6.8, 1)]),
    ],
)
def test_a_line_gives_its_labels(line, kind, language, expected):
    assert labelled(parse_line(line, kind, language)) == expected


@pytest.mark.parametrize(
    "line", ["no rating", "dog|6 barks|55", "dog|680", "[give up|23", "give up]|23", "|40"]
)
def test_a_malformed_line_is_refused(line):
    with pytest.raises(InputError):
        parse_line(line, "prose", "en")


def test_the_second_set_is_large_and_has_no_repeats(second):
    for language in LANGUAGES:
        own = [item.example for item in second if item.example.language == language]
        ratings = [label.rating for example in own for label in example.labels if label.rating_weight]
        assert len(ratings) >= (18_000 if language in ("en", "it") else 8000)
        assert 1 <= min(ratings) < 1.5 < 6.8 < max(ratings) <= 7
        assert len({example.text for example in own}) == len(own)


def test_new_contexts_keep_every_label_on_its_word(second):
    some = [item.example for item in second[::20]]
    sentences, words = ([one for one in some if (" " in one.text) == spaced] for spaced in (True, False))
    varied = TrainingSet(sentences, [], words, [], []).varied(Random(0))

    def labels(examples):
        return Counter(
            (one.language, word.lower(), *rest) for one in examples for word, *rest in labelled(one)
        )

    assert labels(varied) == labels(some)
    assert len(varied) < 0.9 * len(some)


def test_crops_and_compounds_keep_their_labels():
    sentence = parse_line(
        "She|45 put|50 the old|40 shoe|68 on|30 the wooden|62 shelf|67 again|20.", "story", "en"
    )
    phrases = cropped([sentence] * 200, 1, Random(0))
    assert len({one.text for one in phrases}) > 5
    assert {label for one in phrases for label in labelled(one)} == set(labelled(sentence))
    [copy] = compounded([sentence], {("en", "shoe"): ["snowshoe"]}, {"en": 1}, Random(0))
    assert (copy.text, labelled(copy)) == (sentence.text.replace("shoe", "snowshoe"), [("snowshoe", 6.8, 1)])


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_third_set_is_large_and_from_no_choosing_treebank(documents, language):
    rows = list(label_rows("published", language))
    own = [item.example for item in documents if item.example.language == language]
    count = len(rows) + sum(bool(label.rating_weight) for example in own for label in example.labels)
    assert count >= (40_000 if language in ("en", "it") else 8000)
    assert not any(name in file for file, *_ in rows for name in ("lines", "partut", "isdt", "vit-"))


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "language"), [*(("published", code) for code in LANGUAGES), ("choosing", "it")]
)
def test_each_published_label_points_at_its_word(name, language):
    rows = list(label_rows(name, language))
    words = [word for one in labelled_sentences(name, language).values() for word, *_ in labelled(one)]
    missing = Counter(form for *_, form, _ in rows) - Counter(words)
    # The parts of a token such as "aprirlo" have forms of their own.
    assert len(words) == len(rows) and missing.total() < 0.04 * len(rows)


def test_the_suite_has_forty_pairs_of_each_kind_in_three_languages():
    kinds = suite()
    assert {"topic", "stop", "phrase", "copula", "object", "capitals", "quotes", "compound"} < set(kinds)
    assert all(
        len(set(pairs)) >= 40 and len({one.language for one in pairs}) >= 3 for pairs in kinds.values()
    )


def test_no_probe_is_trained_on(items, second, documents):
    trained = {
        (tuple(tokens(example.text)), word.lower())
        for example in [*examples_of(items), *(item.example for item in second + documents)]
        for word, *_ in labelled(example)
    }
    assert len(sense_pairs()) == 50
    for pair in [*topic_pairs(), *sense_pairs(), *(one for pairs in suite().values() for one in pairs)]:
        sides = {(tuple(tokens(side)), side.split("*")[1].lower()) for side in pair[1:]}
        # A common word alone is in every list of words, but the other side of its pair is not.
        assert sides - trained and trained.isdisjoint(side for side in sides if len(side[0]) > 1), pair
