import numpy as np
import pytest
from scipy import stats

from concretext.statistics.bootstrap import Resampling, estimate, interval
from concretext.statistics.significance import clusters, holm, paired_p_values

LEMMAS, SENSES, WORLDS = 100, 4, 400


def simulate(generator, lemmas=LEMMAS):
    """Gold and two equally good systems, whose errors are shared within a lemma."""

    def clustered(spread):
        return spread * (
            generator.normal(size=lemmas).repeat(SENSES) + generator.normal(size=lemmas * SENSES)
        )

    gold = clustered(1)
    return gold, np.array([gold + clustered(0.9), gold + clustered(0.9)]), np.arange(lemmas).repeat(SENSES)


@pytest.fixture(scope="module")
def worlds():
    generator = np.random.default_rng(0)
    simulated = [simulate(generator) for _ in range(WORLDS)]
    return {
        unit: [estimate(gold, runs, Resampling(600, unit), targets) for gold, runs, targets in simulated]
        for unit in ("target", "item")
    }


def coverage(estimates, metric):
    pearson = 1 / np.hypot(1, 0.9)
    truth = {
        "pearson": pearson,
        "spearman": 6 / np.pi * np.arcsin(pearson / 2),
        "euclidean": 0.9 * np.sqrt(2 * LEMMAS * SENSES),
    }[metric]
    return np.mean([low <= truth <= high for low, high in (interval(e.draws[metric][0]) for e in estimates)])


@pytest.mark.parametrize("metric", ["spearman", "pearson", "euclidean"])
def test_intervals_cover_at_the_stated_rate_only_when_lemmas_are_resampled(worlds, metric):
    assert 0.915 <= coverage(worlds["target"], metric) <= 0.975
    assert coverage(worlds["item"], metric) < 0.915


def test_equal_systems_are_called_different_about_one_time_in_twenty(worlds):
    p = [paired_p_values(e.values["spearman"], e.draws["spearman"])[0, 1] for e in worlds["target"]]
    assert 0.025 <= np.mean(np.array(p) < 0.05) <= 0.08


def test_item_intervals_agree_with_scipys_bootstrap():
    gold, runs, _ = simulate(np.random.default_rng(1))
    ours = interval(estimate(gold, runs[0], Resampling(unit="item")).draws["pearson"][0])
    theirs = stats.bootstrap(
        (gold, runs[0]),
        lambda x, y, axis: stats.pearsonr(x, y, axis=axis).statistic,
        paired=True,
        method="percentile",
        random_state=0,
    )
    assert ours == pytest.approx(tuple(theirs.confidence_interval), abs=0.003)


def test_a_runs_draws_depend_on_the_seed_and_not_on_the_other_runs():
    gold, runs, targets = simulate(np.random.default_rng(2))
    together = estimate(gold, runs, Resampling(101), targets).draws["spearman"][1]
    assert together.shape == (101,)
    assert (estimate(gold, runs[1], Resampling(101), targets).draws["spearman"][0] == together).all()
    assert (estimate(gold, runs[1], Resampling(101, seed=1), targets).draws["spearman"][0] != together).any()


def test_undefined_resamples_are_dropped_up_to_one_in_twenty():
    draws = np.random.default_rng(0).normal(size=1000)
    draws[:50] = np.nan
    assert interval(draws) == pytest.approx(np.nanpercentile(draws, [2.5, 97.5]))
    draws[50] = np.nan
    assert interval(draws) is None


def test_p_is_the_difference_over_its_standard_error():
    draws = np.random.default_rng(0).normal([[0.5], [0.4]], 0.03, (2, 1000))
    draws[0, :10] = draws[1, 5:20] = np.nan
    expected = 2 * stats.norm.sf(0.1 / np.nanstd(draws[0] - draws[1], ddof=1))
    assert paired_p_values(np.array([0.5, 0.4]), draws) == pytest.approx(
        np.array([[1, expected], [expected, 1]])
    )


def test_holm_by_hand():
    adjusted = holm(np.array([[1, 0.01, 0.04], [0.01, 1, 0.03], [0.04, 0.03, 1]]))
    assert adjusted == pytest.approx(np.array([[1, 0.03, 0.06], [0.03, 1, 0.06], [0.06, 0.06, 1]]))


def test_any_member_of_the_current_cluster_can_end_it():
    different = np.zeros((4, 4), bool)
    different[0, 2] = different[0, 3] = different[1, 3] = True
    assert clusters(different) == [1, 1, 2, 2]
