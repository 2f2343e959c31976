"""Miniature norms, a dictionary, corpora and gold, laid out and registered as the real ones are."""

import random
from dataclasses import replace

import pandas as pd
import pytest

from concretext.resources.catalogue import RemoteFile, catalogue
from concretext.storage import file_hash

# Italian, English, and concreteness from 0 to 1.
RATED = [
    ("tavolo", "table", 1.0),
    ("pane", "bread", 1.0),
    ("coltello", "knife", 0.875),
    ("acqua", "water", 0.75),
    ("cane", "dog", 0.75),
    ("mela", "apple", 0.875),
    ("idea", "idea", 0.25),
    ("speranza", "hope", 0.125),
    ("giustizia", "justice", 0.0),
    ("teoria", "theory", 0.25),
    ("libertà", "freedom", 0.125),
    ("verità", "truth", 0.0),
]
UNRATED = [("cucchiaio", "spoon", 1.0), ("saggezza", "wisdom", 0.0)]
COLUMN = {"it": 0, "en": 1}
TEST_SENTENCES = {
    "en": "Leave the dog near the apple and the bread .",
    "it": "Lascia il cane vicino alla mela e al pane .",
}


def items(*texts, language="en"):
    """A frame from texts that mark their target with a star: "Cut the *bread", or "two *dogs=dog"."""
    rows = []
    for text in texts:
        words = text.split()
        index = next(index for index, word in enumerate(words) if word.startswith("*"))
        form, _, target = words[index][1:].partition("=")
        words[index] = form
        rows.append((target or form, "N", index, " ".join(words), language))
    return pd.DataFrame(rows, columns=["target", "pos", "token_index", "text", "language"])


def training(language):
    """An item for each rated word, and ratings from 1 to 7 that follow the norms."""
    frame = {"en": "Think about the *{} now .", "it": "Pensa a questo *{} adesso ."}[language]
    texts = [frame.format(entry[COLUMN[language]]) for entry in RATED]
    return items(*texts, language=language), [1 + 6 * level for *_, level in RATED]


def _corpus(language):
    """Concrete words occur only with concrete ones, and abstract with abstract."""
    chance = random.Random(0)
    topics = [
        [entry[COLUMN[language]] for entry in RATED + UNRATED if (entry[2] > 0.5) == is_concrete]
        for is_concrete in (True, False)
    ]
    lines = [" ".join(chance.choices(topics[line % 2], k=12)) + "." for line in range(6000)]
    return "\n".join([TEST_SENTENCES[language], *lines])


def _table(word_columns, columns, low, high):
    header = [*word_columns, *columns]
    rows = [
        [entry[COLUMN[language]] for language in word_columns.values()]
        + [str(low + entry[2] * (high - low))] * len(columns)
        for entry in RATED
    ]
    return "\n".join("\t".join(row) for row in [header, *rows])


def _gold(language, *texts):
    rows = items(*texts, language=language).drop(columns="language").assign(rating=4.0)
    return rows.to_csv(sep="\t", index=False, header=["TARGET", "POS", "INDEX", "TEXT", "MEAN"])


def _files():
    senses = ["auditory", "gustatory", "haptic", "olfactory", "visual"]
    body = ["interoceptive", "foot and leg", "hand and arm", "head", "mouth", "torso"]
    emotions = ["valence_mean", "arousal_mean", "dominance_mean"]
    english = {"Word": "en"}
    tables = {
        "brysbaert": _table(english, ["Conc.M"], 1, 5),
        "mrc": _table(english, ["Concreteness"], 100, 700).upper(),
        "montefinese": _table(
            {"word_italian": "it", "translate_word_english": "en"}, ["concrete_mean", *emotions], 1, 9
        ),
        "della-rosa": _table({"Italian name": "it", "English translation": "en"}, ["CNC"], 100, 700)
        + "\nSasso\tstone\t700",
        "subtlex-us": _table(english, ["Lg10WF", "Lg10CD"], 0, 6),
        "kuperman-aoa": _table(english, ["Rating.Mean"], 12, 3),
        "warriner": _table(english, ["V.Mean.Sum", "A.Mean.Sum", "D.Mean.Sum"], 1, 9),
        "lancaster": _table(english, senses + body, 0, 5),
        "vergallito": _table({"word": "it"}, senses, 0, 5),
        "muse-it-en": "\n".join(
            ["cane cane", *(f"{it} {en}" for it, en, _ in RATED + UNRATED), "piano table", "piano idea"]
        ),
        "text-en": _corpus("en"),
        "text-it": _corpus("it"),
    }
    return {name: {f"{name}.txt": text} for name, text in tables.items()} | {
        "concretext-en": {
            "CONcreTEXT_trial_EN.tsv": _gold("en", TEST_SENTENCES["en"].replace("dog", "*dog"))
        },
        "concretext-it": {
            "CONcreTEXT_test_IT.tsv": _gold("it", TEST_SENTENCES["it"].replace("cane", "*cane")),
            "CONcreTEXT_trial_IT.tsv": _gold("it", "Bevi molta *acqua ."),
        },
    }


@pytest.fixture(scope="session")
def small_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small-home")
    resources = {}
    for name, texts in _files().items():
        files = []
        for file, text in texts.items():
            (folder / file).write_text(text, encoding="utf-8")
            files.append(RemoteFile(file, len(text), file_hash(folder / file), url=""))
        resources[name] = replace(catalogue()[name], files=tuple(files))
    return folder, resources


@pytest.fixture
def small_world(small_home, home, monkeypatch):
    """One CONCRETEXT_HOME for the whole run, so that fastText is trained once for each language."""
    folder, resources = small_home
    monkeypatch.setenv("CONCRETEXT_HOME", str(folder))
    for name, resource in resources.items():
        monkeypatch.setitem(catalogue(), name, resource)
    return folder


@pytest.fixture(scope="session")
def shallow_model(tmp_path_factory):
    """A folder with DistilBERT's real first layer and output head, for tests that make many passes."""
    from concretext.toolkit.pretrained import load_pretrained

    folder = tmp_path_factory.mktemp("shallow-model")
    for part in load_pretrained("distilbert/distilbert-base-uncased", "AutoModelForMaskedLM", n_layers=1):
        part.save_pretrained(folder)
    return str(folder)
