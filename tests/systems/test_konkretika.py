import pytest
from concretext.plugins.konkretika.predictor import Konkretika
from small_world import items

from concretext.errors import UsageError

pytestmark = pytest.mark.usefixtures("small_world")


def test_unrated_words_get_about_the_ratings_of_the_words_that_they_occur_with():
    spoon, wisdom = Konkretika().predict(items("*spoon", "*wisdom"))
    assert (spoon, wisdom) == pytest.approx((6.25, 1.75), abs=0.6)


@pytest.mark.parametrize("coefficient", [0, 0.5, 3])
def test_the_coefficient_weighs_the_mean_of_the_sentence(coefficient):
    spoon, hope = Konkretika().predict(items("*spoon", "*hope"))
    expected = (spoon + coefficient * (spoon + hope) / 2) / (1 + coefficient)
    assert Konkretika(coefficient).predict(items("A *spoon of hopes")) == pytest.approx([expected])


def test_italian_is_refused():
    with pytest.raises(UsageError, match="Choose from: en"):
        Konkretika().predict(items("*pane", language="it"))
