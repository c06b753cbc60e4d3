"""How well the default searches on awkward functions."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import lamcts


def bowl(x):
    return float(((x - 0.3) ** 2).sum())


def run(f, dim, budget, seed=0, **options):
    return lamcts.optimize(f, [(0, 1)] * dim, budget=budget, seed=seed, **options)


def points(result):
    return np.array([trial.x for trial in result.trials])


@pytest.mark.parametrize("dim", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("centre", [0.3, 0.337, 0.0])
def test_a_bowl_is_solved(dim, centre):
    assert run(lambda x: ((x - centre) ** 2).sum(), dim, 100, target=1e-7).fun < 1e-7


def raise_error():
    raise RuntimeError("no licence")


@pytest.mark.parametrize("fail", [lambda: np.nan, lambda: None, lambda: np.inf, raise_error])
@pytest.mark.parametrize("edge", [0.5, 0.45])  # the second makes the start itself fail
def test_the_search_learns_to_avoid_failures(fail, edge):
    result = run(lambda x: fail() if x[0] > edge else bowl(x - 0.02), 4, 100)
    assert result.fun < 1e-7
    assert 0 < result.failures.total() < 25


@pytest.mark.parametrize("dim", [1, 3])
def test_it_approaches_the_edge_of_failure(dim):
    result = run(lambda x: None if x[0] > 0.5 else -x[0], dim, 100, x0=[0.13] * dim)
    assert result.fun < -0.499
    assert len(np.unique(points(result), axis=0)) == 100


@pytest.mark.parametrize("penalty", [1e9, 1e19])
@pytest.mark.parametrize("edge", [0.5, 0.4])
def test_small_values_are_resolved_beside_a_penalty(penalty, edge):
    assert run(lambda x: penalty if x[0] > edge else bowl(x - 0.02), 4, 100).fun < 1e-7


@pytest.mark.parametrize("f", [lambda x: 1.0, lambda x: float(x[0] > 0.5)], ids=["one", "two"])
def test_on_flat_levels_the_points_spread_out(f):
    tried = points(run(f, 3, 100))
    nearest = np.sort(np.linalg.norm(tried[:, None] - tried, axis=2), axis=1)[:, 1]
    assert np.quantile(nearest, 0.25) > 0.05
    assert np.ptp(tried, axis=0).min() > 0.8


def test_a_corner_in_a_plain_is_found():
    found = [run(lambda x: -float(x.min() > 0.8), 2, 100, seed).fun for seed in range(4)]
    assert found == [-1] * 4


@pytest.mark.parametrize(("scale", "shift", "unit"), [(1e-9, 0, 1), (1e9, 0, 1e-6), (1, 1e4, 1e6)])
def test_units_do_not_matter(scale, shift, unit):
    def valley(x):
        return bowl(x - 0.03) + 30 * (x[0] - x[1] ** 2 - 0.2211) ** 2

    bounds = [(0, unit), (0, 1), (0, 1)]
    result = lamcts.optimize(
        lambda x: scale * valley(x / [unit, 1, 1]) + shift, bounds, budget=70, seed=0
    )
    assert valley(result.x / [unit, 1, 1]) < 1e-7


def test_conflicting_results_at_one_spot_do_not_stop_the_search(caplog):
    study, rng = lamcts.Study([(0, 1)] * 3, seed=0), np.random.default_rng(0)
    for _ in range(200):
        study.add(0.7 + rng.uniform(0, 1e-12, 3), 1 + rng.random())
    for _ in range(120):
        trial = study.ask()
        study.tell(trial, bowl(trial.x))
    assert study.result().fun < 1e-4
    assert not caplog.records


@pytest.mark.parametrize("size", [4, 16])
def test_batches_are_spread_and_make_progress(size):
    study = lamcts.Study([(0, 1)] * 5, seed=0)
    for _ in range(10):
        batch = study.ask(size)
        assert pdist([trial.x for trial in batch]).min() > 0
        for trial in reversed(batch):
            study.tell(trial, bowl(trial.x - 0.04) + (trial.x[0] - 0.34) ** 4)
    assert study.result().fun < 1e-3


def test_a_study_that_is_rebuilt_for_every_point_still_escapes_a_dip():
    def two_dips(x):
        return min(bowl(x - 0.25), 4 * bowl(x + 0.15) - 0.2)

    history = []
    for seed in range(90):
        study = lamcts.Study([(0, 1)] * 2, seed=seed)
        for x, value in history:
            study.add(x, value)
        x = study.ask().x
        history.append((x, two_dips(x)))
    assert min(value for _, value in history) < -0.199
