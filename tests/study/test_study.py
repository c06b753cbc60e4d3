import logging
import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import lamcts
from lamcts import Status, Study
from lamcts.local.bo import BayesianOptimization
from lamcts.local.restarts import Restarts
from lamcts.local.trust_region import TrustRegion
from lamcts.local.turbo import Turbo
from lamcts.search import Strategy
from lamcts.tree.paper import PaperLaMCTS

BOUNDS = [(0, 10), (-1, 1)]


@pytest.fixture
def study():
    return Study(BOUNDS, seed=0, method="random")


def test_a_trial_is_pending_until_told(study):
    trial = study.ask()
    assert (trial.number, trial.status, trial.value) == (0, Status.PENDING, None)
    assert study.best is None and study.result().nfev == 0 and not study.result().success
    study.tell(trial, 2.5)
    assert (trial.status, trial.value, trial.reason) == ("ok", 2.5, None)
    assert study.best is trial
    assert repr(trial) == "Trial(number=0, status='ok', value=2.5, x=array([5., 0.]))"


def test_the_history_is_in_the_order_of_asking(study):
    (only,), (first, _, last) = study.ask(1), study.ask(3)
    for trial in (last, only, first):
        study.tell(trial, -trial.number)
    assert study.result().trials == [only, first, last]
    assert study.result().fun == -3


@pytest.mark.parametrize(
    "value",
    [3, np.float32(3), np.int8(3), np.array(3.0), np.array([[3]]), [3.0], Fraction(3), Decimal(3)],
    ids=repr,
)
def test_any_single_number_is_a_value(study, value):
    study.tell(study.ask(), value)
    assert type(study.best.value) is float and study.best.value == 3


def test_a_tensor_with_a_gradient_is_a_value(study):
    torch = pytest.importorskip("torch")
    study.tell(study.ask(), torch.ones(1, requires_grad=True) * 3)
    assert study.best.value == 3


@pytest.mark.parametrize(
    ("value", "message"),
    [("0.5", "string '0.5'"), ([1, 2], "2 values"), ([], "0 values"), (1j, "complex")],
)
def test_a_bad_value_is_explained_and_can_be_told_again(study, value, message):
    trial = study.ask()
    with pytest.raises((TypeError, ValueError), match=message):
        study.tell(trial, value)
    study.tell(trial, 1)
    assert study.best is trial


def test_only_this_studys_pending_trials_can_be_told(study):
    trial = study.ask()
    with pytest.raises(TypeError, match=r"add\(x, value\)"):
        study.tell(trial.x, 1)
    with pytest.raises(ValueError, match="not this study's"):
        study.tell(Study(BOUNDS).ask(), 1)
    study.tell(trial, 1)
    with pytest.raises(ValueError, match="told before"):
        study.tell(trial, 0)
    assert trial.value == 1


@pytest.mark.parametrize("n", [0, -1, 2.5, "3", True, 10**9])
def test_a_bad_count_is_refused(study, n):
    with pytest.raises((TypeError, ValueError), match=f"n={n!r}"):
        study.ask(n)


@pytest.mark.parametrize(("x", "value"), [([1], 0), ([1, math.nan], 0), ([1, 0], "low")])
def test_a_refused_result_leaves_no_trace(study, x, value):
    with pytest.raises((TypeError, ValueError), match=r"x is not valid|string"):
        study.add(x, value)
    assert not study.trials


def test_the_history_is_safe_from_the_callers_arrays(study):
    x = np.array([1.0, 0.5])
    trial = study.add(x, 1)
    x[:] = trial.x[:] = study.result().x[:] = 9
    assert trial.x.tolist() == [1, 0.5]


def test_x0_is_asked_even_after_added_results_unless_it_is_among_them():
    fresh, known = (Study(BOUNDS, x0=[1, 0.5], seed=0) for _ in range(2))
    fresh.add([2, 0], 1)
    known.add([1, 0.5], 1)
    assert fresh.ask().x.tolist() == [1, 0.5] != known.ask().x.tolist()


def test_a_used_up_space_gives_a_short_list_and_then_says_so():
    study = Study([(2, 2)])
    assert len(study.ask(3)) == 1
    with pytest.raises(lamcts.Exhausted):
        study.ask()


@pytest.mark.parametrize(("dim", "budget"), [(1, 100), (20, 400), (500, 2000)])
def test_the_default_budget(dim, budget):
    assert Study([(0, 1)] * dim, method="random").budget == budget


def test_a_result_prints_in_the_users_sign_and_units():
    study = Study(BOUNDS, maximize=True)
    for x, value in [([1, 0], -7), ([2.5, -0.25], -1.5), ([3, 0], None), ([4, 0], OSError("disk"))]:
        study.add(x, value)
    text = str(study.result())
    for part in ("fun: -1.5 (the highest", "x: [2.5, -0.25]", "nfev: 4", "1 x OSError: disk"):
        assert part in text


def test_a_result_in_many_dimensions_prints_briefly():
    study = Study([(0, 1)] * 1000, method="random")
    study.tell(study.ask(), 1)
    assert len(str(study.result())) < 400


class BrokenModel:
    def fit(self, *args, **options):
        raise np.linalg.LinAlgError("not positive definite")


@pytest.mark.parametrize(
    "method",
    [
        lamcts.LaMCTS(local=TrustRegion(surrogate=BrokenModel())),
        Restarts(TrustRegion(surrogate=BrokenModel())),
        Restarts(Turbo(BrokenModel())),
        BayesianOptimization(BrokenModel()),
        PaperLaMCTS(local=Turbo(BrokenModel()), initial=10),
    ],
    ids=["lamcts", "local", "turbo", "bo", "lamcts-paper"],
)
def test_when_every_fit_fails_the_fallback_is_logged_and_spreads_its_points(method, caplog):
    with caplog.at_level(logging.WARNING, "lamcts"):
        result = lamcts.optimize(np.sum, [(0, 1)] * 2, budget=40, seed=0, method=method)
    xs = np.array([trial.x for trial in result.trials])
    assert len(np.unique(xs, axis=0)) == 40
    assert np.ptp(xs[20:], axis=0).min() > 0.3
    assert "not positive definite" in caplog.text


@dataclass
class Stuck(Strategy):
    point: float

    def start(self, task):
        return self

    def propose(self):
        return np.full(2, self.point)


@pytest.mark.parametrize("point", [0.25, -3.0, 1.0, math.nan, math.inf])
def test_a_careless_method_still_gets_new_points_inside_the_space(point):
    xs = np.array([trial.x for trial in Study(BOUNDS, seed=0, method=Stuck(point)).ask(20)])
    assert len(np.unique(xs, axis=0)) == 20
    assert ((xs >= [0, -1]) & (xs <= [10, 1])).all()
