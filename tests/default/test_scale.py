"""The default with many inputs, and in long runs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lamcts
from lamcts.local.simplex import directions
from lamcts.problems import synthetic
from lamcts.search import Samples


def share_left(problem, budget, **options):
    f = problem.objective(0)
    result = lamcts.optimize(f, problem.space, budget=budget, seed=0, **options)
    return result.fun / result.trials[0].value


@pytest.mark.parametrize(
    ("problem", "budget", "share"),
    [
        (synthetic("levy", 40, rotated=True), 400, 0.03),  # a trust region stays at about 0.1
        (synthetic("ackley", 150, rotated=True), 1200, 0.01),
        (synthetic("ellipsoid", 150), 700, 1e-9),
        (synthetic("ellipsoid", 1000, active=4, rotated=True), 300, 1e-8),
        (synthetic("sphere", 2500), 1300, 0.7),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_each_kind_of_wide_problem_finds_its_move(problem, budget, share):
    assert share_left(problem, budget) < share


def test_a_minimum_in_a_corner_is_reached():
    slopes = np.random.default_rng(0).uniform(1, 2, 120)
    assert lamcts.optimize(lambda x: slopes @ x, [(0, 1)] * 120, budget=900, seed=0).fun < 0.5


def test_inputs_that_are_idle_only_at_the_start_are_not_given_up():
    optimum = np.random.default_rng(0).uniform(0.2, 0.8, 120)

    def f(x):
        gate = ((x[:2] - 0.1) ** 2).sum()
        return 1000 * gate + (((x - optimum)[2:] ** 2).sum() if gate < 0.001 else 10)

    assert lamcts.optimize(f, [(0, 1)] * 120, budget=500, seed=0).fun < 1


def test_large_batches_told_in_any_order_still_descend():
    problem, rng = synthetic("sphere", 200), np.random.default_rng(0)
    f, study = problem.objective(0), lamcts.Study(problem.space, seed=0)
    for _ in range(20):
        batch = study.ask(64)
        for i in rng.permutation(64):
            study.tell(batch[i], f(batch[i].x))
    assert study.best.value < 0.02 * study.trials[0].value


def test_failures_and_noise_do_not_stop_a_wide_search():
    problem, rng = synthetic("sphere", 120), np.random.default_rng(0)
    f = problem.objective(0)

    def flaky(x):
        return np.nan if rng.random() < 0.02 else f(x) + rng.normal(0, 3)

    result = lamcts.optimize(flaky, problem.space, budget=1500, seed=0, noisy=True)
    assert f(result.x) < 0.1 * f(np.zeros(120))
    assert abs(result.fun - f(result.x)) < 4 * result.standard_error


@pytest.mark.parametrize("dim", [7, 60])
def test_directions_use_up_an_orthonormal_basis(dim):
    rounds = directions(dim, 6, np.random.default_rng(0))
    basis = np.vstack([next(rounds) for _ in range(dim // 6)])
    assert np.allclose(basis @ basis.T, np.eye(dim))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from([0, 1, 2, np.inf]), st.booleans())))
def test_the_best_and_pending_rows_are_those_that_a_full_scan_finds(events):
    samples = Samples(1)
    for row, loss, look in events:
        if row >= len(samples):
            samples.open(np.zeros(1), inside=row % 5 > 0)
        else:
            samples.close(row, loss)
        if look:
            assert samples.best() == samples.best(range(len(samples)))
            assert samples.pending.tolist() == np.flatnonzero(np.isnan(samples.losses)).tolist()
