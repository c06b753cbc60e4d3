"""What every method promises, whatever it is given."""

import importlib.util
import logging
import math
import random

import numpy as np
import pytest

import lamcts
from lamcts.local.bo import BayesianOptimization
from lamcts.methods import METHODS
from lamcts.tree.paper import PaperLaMCTS

BOUNDS = [(-3.0, 7.0), (1e-3, 2e-3)]
LOW, HIGH = np.transpose(BOUNDS)
BUDGET = 16

# With its usual 40 opening points, the published method would grow no tree within these budgets.
SMALL_TREE = {"initial": 6, "leaf_size": 4, "visit": 4}
CHOICES = {name: name for name in METHODS} | {
    "small-tree-turbo": PaperLaMCTS(**SMALL_TREE),
    "small-tree-bo": PaperLaMCTS(**SMALL_TREE, local=BayesianOptimization()),
}


@pytest.fixture(params=CHOICES)
def method(request):
    if request.param == "botorch" and not importlib.util.find_spec("botorch"):
        pytest.skip("needs the torch extra")
    return CHOICES[request.param]


def unit(x):
    return (x - LOW) / (HIGH - LOW)


def bowl(x):
    return float(((unit(x) - 0.3) ** 2).sum())


def run(f, method, bounds=BOUNDS, budget=BUDGET, seed=0, **options):
    return lamcts.optimize(f, bounds, budget=budget, seed=seed, method=method, **options)


def begin(method):
    return lamcts.Study(BOUNDS, budget=BUDGET, seed=0, method=method)


def carry_on(study, steps):
    trials = []
    for _ in range(steps):
        trials.append(study.ask())
        study.tell(trials[-1], bowl(trials[-1].x))
    return trials


def points(trials):
    return np.array([trial.x for trial in trials])


def assert_inside_and_new(trials, count, bounds=BOUNDS):
    xs, (low, high) = points(trials), np.transpose(bounds)
    assert len(xs) == len(np.unique(xs, axis=0)) == count
    assert ((low <= xs) & (xs <= high)).all()


def test_the_history_is_exactly_the_budget_of_calls(method, caplog, capfd):
    received = []

    def f(x):
        received.append(x.copy())
        x[:] = np.nan
        return bowl(received[-1])

    with caplog.at_level(logging.WARNING, "lamcts"):
        result = run(f, method)
    assert_inside_and_new(result.trials, BUDGET)
    assert np.array_equal(points(result.trials), received)
    assert [trial.value for trial in result.trials] == [bowl(x) for x in received]
    assert result.success and result.nfev == BUDGET
    assert result.fun == bowl(result.x) == min(map(bowl, received)) < bowl(received[0])
    assert np.array_equal(received[0], LOW + (HIGH - LOW) / 2)
    assert not caplog.records, "an easy problem needs no fallback"
    assert capfd.readouterr() == ("", "")


def test_one_dimension_with_the_best_on_a_bound_and_a_variable_held_fixed(method):
    bounds = [(2, 2), (0.1, 0.7)]
    result = run(lambda x: x[1], method, bounds, maximize=True)
    assert_inside_and_new(result.trials, BUDGET, bounds)
    assert result.x[0] == 2
    assert result.fun == points(result.trials)[:, 1].max() > 0.4


def test_all_variables_held_fixed_take_one_call(method):
    result = run(np.sum, method, [(2, 2), (3, 3)])
    assert (result.nfev, result.fun) == (1, 5)


@pytest.mark.parametrize("budget", [1, 3])
def test_a_budget_below_the_dimension(method, budget):
    bounds = [(0, 1)] * 30
    assert_inside_and_new(run(np.sum, method, bounds, budget).trials, budget, bounds)


def test_the_seed_decides_and_global_generators_are_left_alone(method):
    def history(global_seed):
        np.random.seed(global_seed)  # noqa: NPY002
        random.seed(global_seed)
        drawn = []

        def f(x):
            drawn.append((np.random.random(), random.random()))  # noqa: NPY002
            return bowl(x)

        trials = run(f, method, budget=12).trials
        untouched = np.random.RandomState(global_seed), random.Random(global_seed)
        assert drawn == [tuple(generator.random() for generator in untouched) for _ in trials]
        return points(trials)

    assert np.array_equal(history(1), history(2))


def test_another_seed_gives_other_points(method):
    if method in ("grid", "soo"):
        pytest.skip("it draws no random numbers")
    first, second = (points(run(bowl, method, budget=10, seed=seed).trials) for seed in (0, 1))
    assert not np.array_equal(first, second)


def test_x0_is_evaluated_first_and_exactly(method):
    x0 = [0.1, 0.0013]
    trials = run(bowl, method, budget=6, x0=x0).trials
    assert trials[0].x.tolist() == x0
    assert not any(np.allclose(trial.x, x0, rtol=1e-12, atol=0) for trial in trials[1:])


def test_failures_of_every_kind_are_recorded_and_survived(method):
    failures = [math.nan, None, math.inf, -math.inf, RuntimeError("diverged")]
    calls = []

    def f(x):
        calls.append(x)
        if len(calls) % 2 == 0:
            return bowl(x)
        failure = failures[len(calls) // 2 % 5]
        if isinstance(failure, Exception):
            raise failure
        return failure

    result = run(f, method, budget=20)
    assert_inside_and_new(result.trials, 20)
    assert result.fun == min(map(bowl, calls[1::2]))
    reasons = [f"returned {failure}" for failure in failures[:4]] + ["RuntimeError: diverged"]
    assert result.failures == dict.fromkeys(reasons, 2)


def test_a_failed_half_with_the_best_on_its_edge(method):
    result = run(lambda x: -x[0] if x[0] <= 3 else None, method)
    assert_inside_and_new(result.trials, BUDGET)
    assert result.fun == -result.x[0] >= -3


def test_nothing_but_failures(method):
    result = run(lambda x: math.nan, method, budget=45)
    assert_inside_and_new(result.trials, 45)
    assert not result.success and result.x is None and math.isnan(result.fun)
    assert "returned nan" in result.message


@pytest.mark.parametrize(
    "f",
    [
        pytest.param(lambda x: 7.0, id="constant"),
        pytest.param(lambda x: 0 if (unit(x) < 0.1).all() else 1, id="one-corner"),
        pytest.param(lambda x: int(unit(x)[0] > 0.4), id="two-levels"),
    ],
)
def test_plateaus_get_distinct_and_spread_points(method, f):
    trials = run(f, method).trials
    assert_inside_and_new(trials, BUDGET)
    assert np.ptp(unit(points(trials)), axis=0).min() > 0.1


@pytest.mark.parametrize(
    "f",
    [
        pytest.param(lambda x: 1e19 if unit(x)[0] > 0.5 else bowl(x), id="penalty"),
        pytest.param(lambda x: 1.7e308 * math.cos(9 * bowl(x)), id="overflowing"),
    ],
)
def test_extreme_values(method, f):
    result = run(f, method)
    assert_inside_and_new(result.trials, BUDGET)
    assert result.fun == min(f(trial.x) for trial in result.trials)


def test_results_come_in_any_order_or_never(method):
    study, rng, waiting = begin(method), np.random.default_rng(0), []
    for _ in range(5):
        waiting += study.ask(4)
        for _ in range(3):
            trial = waiting.pop(rng.integers(len(waiting)))
            study.tell(trial, None if trial.number == 5 else bowl(trial.x))
    assert_inside_and_new(study.trials, 20)
    result = study.result()
    assert result.nfev == 15
    assert result.fun == min(trial.value for trial in result.trials if trial.number != 5)


def test_fifty_points_before_any_result_and_on_past_the_budget(method):
    study = begin(method)
    for trial in reversed(study.ask(50)):
        study.tell(trial, bowl(trial.x))
    carry_on(study, 4)
    assert_inside_and_new(study.trials, 54)
    assert np.ptp(unit(points(study.trials[:50])), axis=0).min() > 0.1


def test_added_results_count_but_those_from_outside_are_never_best(method):
    study = begin(method)
    study.add([50, -1], -100.0)
    study.add([-3.5, 1.5e-3], None)
    study.add(HIGH, bowl(HIGH))
    asked = carry_on(study, 6)
    known = study.add([0, 1.3e-3], -1.0)
    study.add([7.5, 1.5e-3], -200.0)
    asked += carry_on(study, 6)
    assert_inside_and_new([*asked, known, study.trials[2]], 14)
    assert study.best is known


def test_a_heap_of_conflicting_results_at_one_point(method):
    study, rng = begin(method), np.random.default_rng(0)
    for _ in range(200):
        study.add(LOW + (HIGH - LOW) * (0.6 + 1e-12 * rng.random(2)), rng.normal())
    assert_inside_and_new(carry_on(study, 4), 4)


def test_a_range_that_holds_few_floats_is_never_repeated(method):
    bounds = [(1.0, 1.0 + 8 * np.finfo(float).eps)]
    result = run(np.sum, method, bounds, budget=12)
    assert_inside_and_new(result.trials, 9, bounds)
    assert "exhausted" in result.message
