import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lamcts.comparison import Speedup, speedup
from lamcts.comparison.statistics import median

STEPS = np.arange(1, 201)
regrets = st.lists(st.floats(0, 1e6) | st.just(np.inf), min_size=12, max_size=12)
curves = regrets.map(np.minimum.accumulate)


def test_twice_the_pace_is_about_twice_as_fast():
    # They need 2, 2, 2.67 and 2 times our 50, 100, 150 and 200 evaluations; we need half of theirs.
    result = speedup([0.9 ** (2 * STEPS)] * 5, [0.9**STEPS] * 5)
    assert result.value == pytest.approx((2 * 2 * 8 / 3 * 2 * 2**4) ** (1 / 8), rel=0.01)
    assert (result.pairs, result.within_noise) == (5, False)


def test_it_prints_with_its_interval_and_its_pairs():
    assert str(Speedup(1.549, 1.39, 1.7234, 90, False)) == "1.55 [1.39, 1.72] (90)"


def test_the_ceiling_and_polishing():
    assert speedup([np.zeros(200)], [np.full(200, np.inf)]).value == pytest.approx(20**0.5)
    assert speedup([np.full(200, 0.99)], [np.ones(200)]).value == 1


@settings(max_examples=60, deadline=None, derandomize=True)
@given(curves, curves, curves)
def test_it_is_reciprocal_and_a_better_curve_never_scores_lower(ours, theirs, other):
    score = speedup([ours], [theirs]).value
    assert speedup([ours], [ours]).value == 1
    assert score * speedup([theirs], [ours]).value == pytest.approx(1)
    assert speedup([np.minimum(ours, other)], [theirs]).value >= score * (1 - 1e-12)


def test_equal_methods_are_told_apart_about_one_time_in_ten():
    runs = np.minimum.accumulate(np.random.default_rng(0).random((300, 2, 5, 40)), axis=-1)
    assert 0.04 < np.mean([not speedup(*pair).within_noise for pair in runs]) < 0.14


def test_a_few_runs_prove_nothing():
    assert speedup([1 / STEPS**2] * 4, [1 / STEPS] * 4).within_noise


@pytest.mark.parametrize("n", [5, 12, 40])
def test_the_interval_of_a_median_covers_it(n):
    estimates = [median(row) for row in np.random.default_rng(0).standard_cauchy((1000, n))]
    assert 0.89 < np.mean([one.low <= 0 <= one.high for one in estimates]) < 0.98


@pytest.mark.parametrize("theirs", [[], [STEPS, STEPS], [STEPS[:5]]])
def test_curves_must_pair_up(theirs):
    with pytest.raises(ValueError):
        speedup([STEPS], theirs)
