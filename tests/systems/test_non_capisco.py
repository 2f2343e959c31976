import pytest
from concretext.plugins.non_capisco.predictor import NonCapisco
from small_world import items

from concretext.errors import UsageError

pytestmark = pytest.mark.usefixtures("small_world")


@pytest.mark.parametrize(("weight", "expected"), [(None, 4.375), (1, 7), (0, 1.75), (0.2, 2.8)])
def test_the_target_is_weighed_against_the_other_content_words(weight, expected):
    frame = items("The *bread of justice and ideas")
    assert NonCapisco(weight).predict(frame) == pytest.approx([expected])


def test_an_unrated_part_gets_the_mean_of_the_norms():
    assert list(NonCapisco().predict(items("*zzqx bread", "*justice"))) == [(4 + 7) / 2, (1 + 4) / 2]


def test_italian_goes_through_its_own_norms_or_the_dictionary():
    frame = items("*sasso", "*piano", language="it")
    assert NonCapisco(1).predict(frame)[0] == 7
    assert NonCapisco(1, italian="dictionary").predict(frame)[1] == 4.75
    assert NonCapisco().coverage(frame)["montefinese and della-rosa, targets (it)"] == 0.5


def test_fit_recovers_the_weight_behind_the_ratings_unless_one_is_set():
    frame = items("*bread justice", "*hope table", "*dog apple", "*truth idea")
    ratings = NonCapisco(0.8).predict(frame)
    assert NonCapisco().fit(frame, ratings).predict(frame) == pytest.approx(ratings)
    assert NonCapisco(1).fit(frame, ratings).predict(frame)[0] == 7


@pytest.mark.parametrize("settings", [{"weight": 1.5}, {"weight": "half"}, {"italian": "dictionery"}])
def test_senseless_settings_are_refused(settings):
    with pytest.raises(UsageError):
        NonCapisco(**settings).predict(items("*bread"))
