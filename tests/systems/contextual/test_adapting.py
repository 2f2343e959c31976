import numpy as np
import pytest
from concretext.plugins.contextual.adapting import fitted_correction

LEMMAS = [f"lemma{row // 3}" for row in range(150)]


def features(seed):
    random = np.random.default_rng(seed)
    return np.column_stack([random.uniform(1, 7, 150), random.normal(size=(150, 20))])


def error_on_new_items(truth, noise=0.0):
    seen, new = features(0), features(1)
    ratings = truth(seen) + np.random.default_rng(2).normal(0, noise, len(seen))
    slopes, intercept = fitted_correction(seen, ratings, LEMMAS)
    return np.abs(new[:, 0] + new @ slopes + intercept - truth(new)).mean()


def test_it_learns_another_use_of_the_scale():
    assert error_on_new_items(lambda rows: 2 + rows[:, 0] / 2) < 0.02


def test_it_learns_what_the_vectors_know():
    assert error_on_new_items(lambda rows: rows[:, 0] + rows[:, 3]) < 0.3


def test_noisy_ratings_do_little_harm():
    assert error_on_new_items(lambda rows: rows[:, 0], noise=1.0) < 0.2


def test_one_rating_only_shifts_the_scores():
    one = features(0)[:1]
    slopes, intercept = fitted_correction(one, one[:, 0] + 0.5, ["lemma"])
    assert not slopes.any()
    assert intercept == pytest.approx(0.5)
