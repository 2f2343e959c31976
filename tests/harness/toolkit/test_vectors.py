import fasttext
import numpy as np
import pytest
from small_world import RATED

from concretext.errors import InputError, MissingError, UsageError
from concretext.resources import add
from concretext.toolkit.corpora import Corpus, find_corpus
from concretext.toolkit.fasttext_training import trained_model
from concretext.toolkit.neighbours import density, nearest_among
from concretext.toolkit.vectors import WordVectors, word_vectors

ROWS = "east 2 0\nnorth 0 3\nParis 3 4\nwest -1 0\n"


def text_vectors(tmp_path, content):
    path = tmp_path / "words.vec"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return WordVectors(path)


@pytest.mark.parametrize(
    "content",
    ["4 2\n" + ROWS, ROWS, "\ufeff4 2\r\n" + ROWS.replace("\n", " \r\n") + "\r\n", ROWS.replace(" ", "\t")],
)
def test_text_vectors_are_read_at_unit_length(tmp_path, content):
    embedded = text_vectors(tmp_path, content).embed(["east", "paris", "unknown"])
    np.testing.assert_allclose(embedded, [[1, 0], [0.6, 0.8], [0, 0]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("5 2\n" + ROWS, "declares 5 words but holds 4"),
        (ROWS + "south 0\n", "line 5"),
        (ROWS + "south 0 1 2\n", "line 5"),
        (ROWS + "south 0 nan\n", "line 5"),
        ("", "not a word and its vector"),
        ("Plain prose is no table of vectors.", "line 1"),
        (b"\x1f\x8b\x08\x00\xff\xfe", "unpacked"),
    ],
)
def test_damaged_vectors_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        text_vectors(tmp_path, content)


def test_a_truncated_model_is_refused(small_world, tmp_path):
    whole = word_vectors("en").path.read_bytes()
    for size in (30, 150, len(whole) // 3):
        with pytest.raises(InputError, match="whole"):
            text_vectors(tmp_path, whole[:size])


def test_searches_on_known_geometry(tmp_path):
    vectors = text_vectors(tmp_path, ROWS)
    assert nearest_among(vectors, ["east", "unknown"], ["north", "west"], within=2) == ["north", None]
    assert nearest_among(vectors, ["east"], ["north", "west"], within=1) == [None]
    np.testing.assert_allclose(density(vectors, ["east", "north"], 2), [0.3, 0.4])


@pytest.mark.parametrize("within", [1, 2, 10])
def test_the_neighbour_search_agrees_with_fasttext(small_world, within):
    vectors = word_vectors("en")
    model = fasttext.load_model(str(vectors.path))
    rated = [english for _, english, _ in RATED[::3]]
    words = [word for word in [*vectors.words, "spoons", "wisdoms"] if word not in rated]
    found = nearest_among(vectors, words, rated, within)
    decided = 0
    for word, ours in zip(words, found, strict=True):
        cosines, others = zip(*model.get_nearest_neighbors(word, within + 1), strict=True)
        if -max(np.diff(cosines)) > 1e-6:  # in a closer tie, fastText's own rounding decides
            assert ours == next((other for other in others[:within] if other in rated), None)
            decided += bool(ours)
    assert decided


def test_a_near_tie_is_decided_alike_for_any_number_of_words(tmp_path):
    random = np.random.default_rng(0)
    points = random.normal(size=50) + random.normal(0, 1e-4, (300, 50))
    vectors = text_vectors(
        tmp_path, "".join(f"w{n} {' '.join(map(str, row))}\n" for n, row in enumerate(points))
    )
    words, rated = vectors.words[40:], vectors.words[:40]
    alone = [nearest_among(vectors, [word], rated, 1000)[0] for word in words]
    assert nearest_among(vectors, words, rated, 1000) == alone


@pytest.mark.parametrize("within", [1, 30, 100, 250, 1000])
def test_the_shortcut_past_counting_never_changes_an_answer(tmp_path, within):
    points = np.random.default_rng(0).normal(0.5, 1, (500, 6))
    vectors = text_vectors(
        tmp_path, "".join(f"w{n} {' '.join(map(str, row))}\n" for n, row in enumerate(points))
    )
    ranked = np.argsort(-vectors.matrix[5:] @ vectors.matrix.T)[:, 1 : within + 1]
    expected = [next((f"w{n}" for n in row if n < 5), None) for row in ranked]
    assert nearest_among(vectors, vectors.words[5:], vectors.words[:5], within) == expected


def test_a_model_is_cached_by_the_content_of_its_corpus(tmp_path):
    paths = [tmp_path / name for name in ("a.txt", "copy.txt", "other.txt")]
    for path, word in zip(paths, ["bread", "bread", "knife"], strict=True):
        path.write_text(f"Cut the {word} now.\n" * 300)
    first, copy, other = (trained_model(Corpus(str(path))) for path in paths)
    assert first == copy != other
    assert "knife" in WordVectors(other)


def test_wikihow_is_the_corpus_once_it_is_added(tmp_path):
    assert find_corpus("it").source == "text-it"
    (tmp_path / "guide.txt").write_bytes(
        '<doc id="1">\r\nBevi un caffè. Poi esci!\r\n</doc>'.encode("cp1252")
    )
    add("wikihow-it", tmp_path / "guide.txt")
    assert list(find_corpus("it").sentences()) == ["Bevi un caffè.", "Poi esci!"]


def test_settings_that_cannot_work_are_explained(tmp_path):
    (tmp_path / "en.txt").write_text("Too few words.")
    with pytest.raises(InputError, match="3 words, too few"):
        word_vectors("en", corpus=str(tmp_path / "{language}.txt"))
    with pytest.raises(MissingError, match="no corpus at"):
        word_vectors("it", corpus=str(tmp_path / "{language}.txt"))
    with pytest.raises(MissingError, match="no such file"):
        word_vectors("en", vectors=str(tmp_path / "absent.vec"))
    with pytest.raises(UsageError, match="Both"):
        word_vectors("en", corpus="text-en", vectors="a.vec")
