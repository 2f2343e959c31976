import math

import pytest
from concretext.plugins.llm.answers import Answer, Token, rating_of

from concretext.tasks.task import Scale

SEVEN = Scale(1, 7)


def rating(text, scale=SEVEN, tokens=(), is_cut_off=False):
    places = [Token(token, {other: math.log(p) for other, p in others.items()}) for token, others in tokens]
    return rating_of(Answer(text, places, is_cut_off), scale)


@pytest.mark.parametrize(
    "text",
    [
        "5",
        " 5.\n",
        "**5**",
        "5.0",
        "5/7",
        "Rating: 5",
        '{"rating": 5}',
        "5 (fairly concrete)",
        "5\n\nYou can touch it.",
        "I would rate it a 5 out of 7.",
        "On a scale from 1 to 7, the concreteness is 5.",
        "<think>It is 2, or 3.</think>\n5",
    ],
)
def test_a_clear_answer_gives_its_number(text):
    assert rating(text) == 5


@pytest.mark.parametrize(
    "text",
    [
        "",
        "NaN",
        "banana",
        "8",
        "0",
        "-3",
        "55",
        "5 or 6",
        "3-4",
        "5/10",
        "1-7",
        "Error 3",
        "3D",
        "1. First, look",
        "<think>5",
    ],
)
def test_any_other_answer_gives_none(text):
    assert rating(text) is None


def test_decimals_and_other_scales():
    assert [rating("5,5"), rating(".5", Scale(0, 1)), rating("-2", Scale(-3, 3))] == [5.5, 0.5, -2]
    assert rating("85", Scale(0, 100)) == 85
    assert rating("8", Scale(0, 100), is_cut_off=True) is None


def test_the_expected_rating_weighs_the_points_of_the_scale_at_the_place_of_the_rating():
    at_rating = {" 5": 0.4, "5": 0.1, " 6": 0.25, " 9": 0.1, " high": 0.15}
    tokens = [("Rating", {}), (":", {}), (" 5", at_rating), ("/", {}), ("7", {"7": 0.5, "1": 0.5})]
    assert rating("Rating: 5/7", tokens=tokens) == pytest.approx((5 * 0.5 + 6 * 0.25) / 0.75)


def test_log_probabilities_of_a_part_of_a_number_are_not_used():
    assert rating("5.5", tokens=[("5", {"5": 0.5, "1": 0.5}), (".", {}), ("5", {"5": 1})]) == 5.5
    assert rating("9", Scale(1, 10), tokens=[("9", {"9": 0.5, "1": 0.5})]) == 9


@pytest.mark.parametrize("text", ["On a scale from 1 (very", "Consider these:\n1.", "1.", "Rating: 1"])
def test_a_cut_answer_gives_no_rating(text):
    assert rating(text, is_cut_off=True) is None


def test_a_verdict_after_reasoning_is_the_rating():
    assert rating("It has 4 legs, and 2 senses.\n\nRating: 6") == 6


def test_a_stop_token_after_the_answer_changes_nothing():
    tokens = [("5", {"5": 0.5, "6": 0.3, "7": 0.2}), ("<|im_end|>", {})]
    assert rating("5", tokens=tokens) == pytest.approx(5.7)


def test_an_unlikely_alternative_does_not_replace_what_was_written():
    assert rating("6", tokens=[("6", {"six": 0.9, "1": math.exp(-25)})]) == 6
