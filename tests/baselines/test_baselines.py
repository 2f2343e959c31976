import pandas as pd
import pytest
from concretext.plugins.baseline_1.predictor import NeighbourBaseline
from concretext.plugins.baseline_2.predictor import LookupBaseline
from small_world import items

from concretext.errors import UsageError

pytestmark = pytest.mark.usefixtures("small_world")


def test_baseline_1_averages_content_words_on_the_task_scale():
    mixed = pd.concat([items("Il *pane e l'idea", language="it"), items("The *water of justice")])
    assert list(NeighbourBaseline().predict(mixed)) == [(7 + 2.5) / 2, (5.5 + 1) / 2]


def test_baseline_1_gives_an_unrated_word_the_rating_of_its_nearest_rated_one(tmp_path):
    (tmp_path / "en.vec").write_text("spoon 1 0\nfork 9 1\nknife 4 1\nhope 0 1\n")
    vectors, frame = str(tmp_path / "{language}.vec"), items("*spoon hope")
    assert NeighbourBaseline(2, vectors=vectors).predict(frame) == [(6.25 + 1.75) / 2]
    assert NeighbourBaseline(1, vectors=vectors).predict(frame) == [1.75]


def test_baseline_1_learns_neighbours_from_the_corpus():
    frame = items("Il *cucchiaio", "La *saggezza", language="it")
    spoon, wisdom = NeighbourBaseline().predict(frame)
    assert spoon >= 5.5 and wisdom <= 2.5
    assert NeighbourBaseline().coverage(frame) == {"montefinese (it)": 0, "word vectors (it)": 1}


def test_baseline_1_refuses_a_senseless_setting():
    with pytest.raises(UsageError, match="neighbours is 'many'"):
        NeighbourBaseline(neighbours="many").predict(items("*bread"))


def test_baseline_2_averages_rated_words_on_their_own_scale():
    mixed = pd.concat(
        [items("Le *mele=mela del piano", language="it"), items("*Knives=knife, zzqx and hope")]
    )
    assert list(LookupBaseline().predict(mixed)) == [(4.5 + 3.5) / 2, (4.5 + 1.5) / 2]
    assert LookupBaseline().coverage(mixed) == {
        "brysbaert (en)": 0.5,
        "brysbaert through muse-it-en (it)": 0.5,
    }


def test_baseline_2_gives_a_sentence_without_rated_words_the_mean_of_the_norms():
    assert LookupBaseline().predict(items("*zzqx")) == [3]
