import gzip
import math
import shutil
from itertools import product

import pytest
from concretext.plugins.multimodal.datasets.perceptual import (
    feature_matrix,
    read_esp_game,
    read_flickr30k,
    read_mcrae,
)
from concretext.plugins.multimodal.datasets.usf import read_usf

from concretext.errors import InputError
from concretext.resources import add, fetch


def usf_line(cue, target, strength, cue_rating, target_rating):
    cells = [cue, target, "YES", "100", "9", strength, *["0"] * 25]
    cells[15], cells[17], cells[24], cells[26] = cue_rating, "N", target_rating, "V"
    return ", ".join(cells) + "\r\n"


def test_usf_survives_its_html_its_missing_mark_and_the_cue_named_cue(tmp_path):
    path = tmp_path / "pairs"
    rows = usf_line("CUE", "GO", ".047", "4.5", "\xa5")
    path.write_bytes(f"<HTML>\r\nCUE, TARGET, NORMED?\r\n{rows}</HTML>".encode("latin-1"))
    usf = read_usf([path])
    assert (usf.strength, usf.concreteness) == ({("cue", "go"): 0.047}, {"cue": 4.5})
    assert usf.pos == {"cue": "NOUN", "go": "VERB"}
    path.write_bytes((rows + rows[:40]).encode("latin-1"))
    with pytest.raises(InputError, match="pairs, line 2"):
        read_usf([path])


def test_mcrae_gives_shares_of_thirty_and_averages_senses(tmp_path):
    path = tmp_path / "mcrae.txt"
    path.write_text(
        "Concept\tFeature\tProd_Freq\nbat_(animal)\tflies\t30\nbat_(wood)\tlong\t12\nowl\tflies\t15\n"
    )
    matrix = feature_matrix(read_mcrae(path), ["owl", "bat", "idea"])
    assert matrix.toarray().tolist() == [[0.5, 0], [0.5, 0.2], [0, 0]]


def test_a_flickr_picture_has_the_lemmas_of_all_its_captions(tmp_path):
    captions = {
        "val.1.en.gz": "Two dogs.\nA cat\n",
        "val.2.en.gz": "A dog, a cat\nSnow\n",
        "test.1.en.gz": "Dog\n",
    }
    for name, content in captions.items():
        (tmp_path / name).write_bytes(gzip.compress(content.encode()))
    features = read_flickr30k(tmp_path.iterdir(), ["dog", "cat"])
    assert features == {"dog": {"val 1": 1, "test 1": 1}, "cat": {"val 1": 1, "val 2": 1}}


@pytest.fixture
def esp(tmp_path):
    labels = tmp_path / "esp" / "labels"
    labels.mkdir(parents=True)
    (labels / "a.jpg.desc").write_bytes(b"Dog\r\ncats \r\ncaf\xe9\r\n")
    (labels / "b.jpg.desc").write_text("dog\nhot dog\n", "utf-16")
    (labels / "._b.jpg.desc").write_text("cat\n")
    (labels.parent / "README").write_text("cat\n")
    return labels.parent


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_esp_game_is_read_from_a_folder_or_an_archive(esp, packing):
    add("esp-game", shutil.make_archive(esp, packing, esp) if packing else esp)
    assert read_esp_game(fetch("esp-game"), ["dog", "cat"]) == {
        "dog": {"a.jpg": 1, "b.jpg": 1},
        "cat": {"a.jpg": 1},
    }


def test_a_cut_off_or_wrong_esp_game_is_named(esp):
    archive = esp.with_suffix(".tar.gz")
    shutil.make_archive(esp, "gztar", esp)
    archive.write_bytes(archive.read_bytes()[:150])
    with pytest.raises(InputError, match=r"esp\.tar\.gz: the file is cut off"):
        read_esp_game([archive], ["dog"])
    with pytest.raises(InputError, match=r"no \.desc files"):
        read_esp_game([esp / "README"], ["dog"])


@pytest.mark.real_data
def test_path_similarity_is_nltks_for_the_closest_senses():
    from concretext.plugins.multimodal.datasets.wordnet import path_similarity
    from nltk.corpus import wordnet

    for pos, words in {"NOUN": "dog cup fear mars respect", "VERB": "kiss obey differ launch eat"}.items():
        for first, second in product(words.split(), repeat=2):
            senses = product(*(wordnet.synsets(word, pos[0].lower()) for word in (first, second)))
            assert path_similarity(first, second, pos) == max(a.path_similarity(b) for a, b in senses)
    assert math.isnan(path_similarity("dog", "xyzzy", "NOUN"))
