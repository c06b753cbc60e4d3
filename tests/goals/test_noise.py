import numpy as np
import pytest

import lamcts
from lamcts.study import read_journal

SQUARE = [(0, 1)] * 2


def bowl(x):
    return float(((x - 0.32) ** 2).sum())


def scattered(seed, noise=0.02):
    rng = np.random.default_rng([1, seed])
    return lambda x: bowl(x) + noise * rng.standard_normal()


def test_the_estimate_is_free_of_the_luck_that_flatters_the_best_seen():
    runs = [lamcts.optimize(scattered(s), SQUARE, budget=40, seed=s, noisy=True) for s in range(8)]
    assert np.median([bowl(run.x) for run in runs]) < 0.005
    assert abs(np.mean([run.fun - bowl(run.x) for run in runs])) < 0.01
    assert np.mean([run.best_seen for run in runs]) < -0.02
    assert 0.005 < np.mean([run.standard_error for run in runs]) < 0.015
    assert all((run.trials[-1].x == run.x).all() for run in runs)


def test_an_uncertain_value_counts_for_less():
    study = lamcts.Study([(0, 1)], noisy=True)
    for x in np.linspace(0, 1, 11):
        study.add([x], {"value": (x - 0.3) ** 2, "standard_error": 0.001})
    study.add([0.85], {"value": -1, "standard_error": 2})
    result = study.result()
    assert (result.x[0], result.best_seen) == (pytest.approx(0.3), -1)


def test_a_small_space_is_measured_again():
    rng = np.random.default_rng(0)
    result = lamcts.optimize(
        lambda x: x["n"] + 0.3 * rng.standard_normal(),
        {"n": lamcts.Int(1, 5)},
        budget=25,
        seed=0,
        noisy=True,
    )
    assert (result.nfev, result.x) == (25, {"n": 1})


def test_a_lucky_value_does_not_reach_the_target():
    result = lamcts.optimize(scattered(0, 1), SQUARE, budget=30, seed=0, noisy=True, target=-0.6)
    assert result.best_seen < -0.6
    assert result.nfev == 30


def test_undeclared_noise_is_noticed_and_can_be_declared_on_resuming(tmp_path):
    path = tmp_path / "run.jsonl"
    assert not lamcts.optimize(bowl, SQUARE, budget=40, seed=0).looks_noisy
    with lamcts.Study(SQUARE, journal=path) as study:
        f, rng = scattered(0), np.random.default_rng(0)
        for x in [*rng.random((15, 2)), *(0.3 + 1e-4 * rng.random((15, 2)))]:
            study.add(x, f(x))
        assert "noisy=True" in repr(study.result())
    result = lamcts.optimize(f, SQUARE, budget=35, journal=path, noisy=True)
    assert read_journal(path).result().fun == result.fun != result.best_seen


@pytest.mark.parametrize("options", [{"noisy": True}, {"maximize": [False, True]}])
@pytest.mark.parametrize("method", ["cmaes", "turbo", lamcts.LaMCTS(local=lamcts.LaMCTS())])
def test_a_method_that_cannot_says_so_before_the_first_call(method, options):
    with pytest.raises(ValueError, match="cannot honour"):
        lamcts.optimize(lambda x: pytest.fail("f was called"), SQUARE, method=method, **options)


def rippled(x):
    z = 8 * (x - 0.37)
    return float(z @ z + 20 * (np.sin(np.pi * z) ** 2).sum())


def two_basins(x):
    """The start lies in the shallower one."""
    return min(8 * ((x - 0.55) ** 2).sum() + 0.5, 8 * ((x - [0.1, 0.15]) ** 2).sum())


def with_noise(f, noise, seed):
    rng = np.random.default_rng([1, seed])
    return lambda x: f(x) + noise * rng.standard_normal()


def true_values(f, noise, dim, **options):
    space = [(0, 1)] * dim
    return [
        f(lamcts.optimize(with_noise(f, noise, s), space, seed=s, **options).x) for s in range(3)
    ]


def test_ripples_larger_than_the_noise_are_descended():
    """The bottom of the trend lies at 50 on average."""
    assert np.median(true_values(rippled, 3, 5, budget=100, noisy=True)) < 20


def test_a_settled_search_finds_a_deeper_basin():
    assert np.median(true_values(two_basins, 0.05, 2, budget=120, noisy=True)) < 0.1


def test_a_dip_that_repeats_show_to_be_no_luck_is_the_answer():
    study, rng = lamcts.Study([(0, 1)] * 6, noisy=True), np.random.default_rng(0)
    f = with_noise(rippled, 0.5, 0)
    for x in [*np.full((8, 6), 0.5), *rng.random((50, 6))]:
        study.add(x, f(x))
    assert rippled(study.best.x) < min(rippled(trial.x) for trial in study.trials) + 1
