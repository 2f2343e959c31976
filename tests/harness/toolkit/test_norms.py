import pytest

from concretext.errors import InputError, UsageError
from concretext.toolkit.norms import CONCRETENESS, combined, concreteness
from concretext.toolkit.translation import english_norms, translations


@pytest.mark.parametrize("name", CONCRETENESS)
def test_all_norms_agree_on_the_task_scale(small_world, name):
    ratings = concreteness(name, "en").rescaled().ratings
    assert [ratings["justice"], ratings["water"], ratings["bread"]] == [1, 5.5, 7]


def test_a_word_falls_back_to_its_lemma_and_unrated_words_are_left_out(small_world):
    norms = concreteness("brysbaert")
    assert [norms.get("knives"), norms.get("spoon")] == [4.5, None]
    assert [norms.average(["bread", "spoon", "idea"]), norms.average(["spoon"])] == [3.5, None]


def test_combined_norms_hold_the_words_of_each(small_world):
    assert combined("montefinese", "della-rosa").ratings.keys() - concreteness("montefinese").ratings == {
        "sasso"
    }


def test_extremes_come_from_the_given_vocabulary(small_world):
    norms = concreteness("brysbaert")
    assert norms.extremes(0.25, {"hope", "idea", "dog", "knife"}) == (["hope"], ["knife"])
    with pytest.raises(InputError, match="holds 0 of the words"):
        norms.extremes(0.25, {"pane"})


def test_wrong_names_are_refused(small_world):
    with pytest.raises(UsageError, match="Did you mean 'brysbaert'"):
        concreteness("brysbert")
    with pytest.raises(UsageError, match="no language of mrc 'it'"):
        concreteness("mrc", "it")


def test_translations_prefer_a_real_one_to_a_copy_and_fall_back_to_the_lemma(small_world):
    assert [translations(word) for word in ("cane", "idea", "mele", "zzqx")] == [
        ["dog"],
        ["idea"],
        ["apple"],
        [],
    ]


def test_an_italian_word_gets_the_mean_of_its_translations(small_world):
    assert english_norms("brysbaert", "it").get("piano") == (5 + 2) / 2


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "size", "word", "rating"),
    [
        ("brysbaert", 39_954, "roadsweeper", 4.85),
        ("montefinese", 1_121, "abbaglio", 4.25),
        ("della-rosa", 417, "abbandono", 297),
        ("mrc", 4_293, "abandonment", 272),
    ],
)
def test_the_real_files_are_read_whole(name, size, word, rating):
    norms = concreteness(name)
    assert (len(norms.ratings), norms.ratings[word]) == (size, rating)
    assert norms.scale[0] <= min(norms.ratings.values()) <= max(norms.ratings.values()) <= norms.scale[1]
