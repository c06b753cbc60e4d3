import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, NonlinearConstraint

import lamcts
from lamcts.methods import METHODS
from lamcts.search.ranking import ranked
from lamcts.study import read_journal

SQUARE = [(0, 1)] * 2
ABOVE = LinearConstraint([1, 1], 1, np.inf)


def bowl(x):
    return float(((x - 0.3) ** 2).sum())


def points(result):
    return np.array([trial.x for trial in result.trials])


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"botorch"}))
def test_every_method_keeps_to_an_equality(method):
    on_line = LinearConstraint([1, 2], 1, 1)
    result = lamcts.optimize(bowl, SQUARE, budget=8, seed=0, method=method, constraints=[on_line])
    assert points(result) @ [1, 2] == pytest.approx(np.ones(8), abs=1e-8)
    assert len(np.unique(points(result), axis=0)) == 8


@pytest.mark.parametrize(
    "constraint",
    [ABOVE, NonlinearConstraint(lambda x: 1 - x.sum(), -np.inf, 0), lambda x: x.sum() >= 1],
)
def test_each_kind_leads_to_the_optimum_on_its_edge(constraint):
    result = lamcts.optimize(bowl, SQUARE, budget=20, seed=0, x0=[0.9, 0.6], constraints=constraint)
    assert points(result).sum(axis=1).min() >= 1
    assert result.fun == pytest.approx(0.08, abs=1e-4)


@pytest.mark.parametrize(
    ("constraint", "least"), [(LinearConstraint(np.ones(12), 1, 1), 1), (lambda x: x.sum() <= 1, 0)]
)
def test_twelve_fractions(constraint, least):
    wanted = np.arange(12) / 66

    def f(x):
        return ((x - wanted) ** 2).sum()

    result = lamcts.optimize(f, [(0, 1)] * 12, budget=45, seed=0, constraints=[constraint])
    sums = points(result).sum(axis=1)
    assert least - 1e-8 <= sums.min() <= sums.max() <= 1 + 1e-8
    assert result.fun < 0.1 * result.trials[0].value


def test_a_discrete_space_is_exhausted_within_its_constraints():
    space = {"a": lamcts.Int(0, 6), "b": lamcts.Int(0, 6)}
    seven = LinearConstraint([1, 1], 7, 7)
    result = lamcts.optimize(lambda x: x["a"], space, budget=20, seed=0, constraints=[seven])
    assert (result.nfev, result.x) == (6, {"a": 1, "b": 6})
    assert "exhausted" in result.message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"constraints": [LinearConstraint([1, 1], 3, 4)]}, r"No point.*constraints\[0\] by 2"),
        ({"constraints": [ABOVE], "x0": [0, 0]}, "x0 must meet"),
        ({"constraints": [lambda x: x[0] - 0.5]}, "return True or False"),
        ({"constraints": [{"type": "ineq"}]}, "is not a constraint"),
        ({"constraints": [LinearConstraint([1, 1, 1], 0, 1)]}, "give each row 2"),
    ],
)
def test_bad_constraints_fail_before_the_first_call(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        lamcts.optimize(lambda x: pytest.fail("f was called"), SQUARE, **options)


def test_a_journal_respects_constraints_that_came_later(tmp_path):
    path = tmp_path / "run.jsonl"
    with lamcts.Study(SQUARE, x0=[0.1, 0.1], journal=path) as study:
        study.ask()
    with lamcts.Study(SQUARE, journal=path, constraints=[ABOVE]) as study:
        trial = study.ask()
        study.tell(trial, 5.0)
        study.add([0.3, 0.3], 0.0)
        assert trial.x.sum() >= 1
        assert study.result().fun == read_journal(path).result().fun == 5.0
        assert "not run" in study.trials[0].reason


def limited(limit):
    return lambda x: {"value": x[0], "constraints": [limit - x[0]]}


def test_measured_constraints_from_an_infeasible_start():
    result = lamcts.optimize(limited(0.6), SQUARE, budget=20, seed=0)
    assert not result.trials[0].feasible
    assert 0.6 <= result.fun < 0.6001


def test_none_feasible_shows_the_nearest():
    result = lamcts.optimize(limited(2), SQUARE, budget=15, seed=0, target=5)
    assert (result.success, result.x, result.nfev) == (False, None, 15)
    assert math.isnan(result.fun)
    assert result.nearest.x[0] == pytest.approx(1)
    assert "No trial is feasible" in result.message


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (1.0, "with 0 constraints"),
        ({"value": 1, "constraints": [True]}, "zero or less"),
        ({"value": 1, "constraint": [0]}, "'constraints'"),
        ({"value": 1, "constraints": [0], "standard_error": 1}, "noisy=True"),
    ],
)
def test_a_result_that_could_be_misread_is_refused(returned, message):
    study = lamcts.Study(SQUARE)
    study.tell(study.ask(), {"value": 1, "constraints": [0]})
    with pytest.raises((TypeError, ValueError), match=message):
        study.tell(study.ask(), returned)


NUMBERS = st.floats(-1e12, 1e12)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.tuples(NUMBERS, NUMBERS), min_size=1, max_size=8))
def test_feasible_rows_rank_first_and_keep_their_loss(rows):
    losses, constraints = np.array(rows).T
    order, feasible = ranked(losses[:, None], constraints[:, None]), constraints <= 0
    assert (order[feasible] == losses[feasible]).all()
    assert order[feasible].max(initial=-np.inf) < order[~feasible].min(initial=np.inf)


@pytest.mark.parametrize(("added", "probes"), [(1, True), (12, False)])
def test_only_a_fresh_run_opens_along_the_axes(added, probes):
    study = lamcts.Study([(0, 1)] * 3, seed=0)
    for x in np.random.default_rng(0).uniform(0.3, 0.7, (added, 3)):
        study.add(x, {"value": ((x - 0.3) ** 2).sum(), "constraints": [0.2 - x[0]]})
    assert (np.sum(study.ask().x != study.best.x) == 1) == probes
