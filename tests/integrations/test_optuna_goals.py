import pickle

import numpy as np
import pytest
from scipy.optimize import LinearConstraint

optuna = pytest.importorskip("optuna")

from optuna.distributions import FloatDistribution, IntDistribution  # noqa: E402

from lamcts.integrations import LaMCTSSampler  # noqa: E402
from lamcts.search import Strategy  # noqa: E402

FRACTIONS = {name: FloatDistribution(0, 1) for name in "cab"}
WHOLE = LinearConstraint([1, 1, 1], 1, 1)


def new_study(**options):
    return optuna.create_study(sampler=LaMCTSSampler(seed=0, **options))


def mixture(trial):
    a, b, c = (trial.suggest_float(name, 0, 1) for name in "abc")
    assert a + b + c == pytest.approx(1, abs=1e-8)
    return (a - 0.6) ** 2 + (b - 0.3) ** 2 + (c - 0.1) ** 2


def test_every_trial_meets_the_known_constraints_also_beside_undeclared_parameters():
    def objective(trial):
        return (trial.suggest_float("heat", 0, 1) - 0.2) ** 2 + mixture(trial)

    much_c = LinearConstraint([1, 0, 0], 0.4, np.inf)
    limits = [WHOLE, much_c, lambda x: x.keys() == FRACTIONS.keys() and x["b"] < 0.5]
    study = new_study(search_space=FRACTIONS, constraints=limits)
    study.optimize(objective, n_trials=25)
    assert all(t.params["c"] >= 0.4 and t.params["b"] < 0.5 for t in study.trials)
    best = {"a": 0.45, "b": 0.15, "c": 0.4, "heat": 0.2}
    assert study.best_params == pytest.approx(best, abs=0.02)


def test_a_saved_sampler_keeps_them_after_a_first_trial_that_broke_them():
    study = new_study(search_space=FRACTIONS, constraints=WHOLE)
    params = dict.fromkeys(FRACTIONS, 0.9)
    study.add_trial(optuna.trial.create_trial(params=params, distributions=FRACTIONS, value=-1))
    study.optimize(mixture, n_trials=3)
    study.sampler = pickle.loads(pickle.dumps(study.sampler))
    study.optimize(mixture, n_trials=12)
    assert min(trial.value for trial in study.trials[1:]) < 1e-3


def test_a_space_that_is_used_up_repeats_only_feasible_points():
    study = new_study(search_space={"n": IntDistribution(0, 9)}, constraints=lambda x: x["n"] > 6)
    study.optimize(lambda trial: trial.suggest_int("n", 0, 9), n_trials=12)
    assert {trial.value for trial in study.trials} == {7, 8, 9}


def test_constraints_that_cannot_be_kept_are_an_error():
    with pytest.raises(ValueError, match="search_space="):
        new_study(constraints=WHOLE)
    with pytest.raises(TypeError, match="search_space="):
        new_study(search_space={"a": (0, 1)})
    with pytest.raises(ValueError, match="constraints"):
        new_study(search_space=FRACTIONS, constraints=LinearConstraint([1, 1, 1], 4, 5))
    with pytest.raises(ValueError, match=r"a is suggested from .* make them the same"):
        new_study(search_space=FRACTIONS, constraints=WHOLE).ask().suggest_float("a", 2, 3)


class Reader(Strategy):
    versatile = True

    def start(self, task):
        self.task = task
        return self

    def propose(self):
        return self.task.rng.random(1)


@pytest.mark.parametrize("noisy", [True, False])
def test_standard_errors_reach_a_noisy_search_and_a_bad_one_is_named(noisy, caplog):
    study = new_study(method=(reader := Reader()), noisy=noisy)
    for error in [0.5, None, "wide", 0.25, 1]:
        trial = study.ask()
        trial.set_user_attr("standard_error", error)
        study.tell(trial, trial.suggest_float("x", 0, 1))
    expected = [0.5, np.nan, np.nan, 0.25] if noisy else [np.nan] * 4
    np.testing.assert_equal(reader.task.samples.errors[:4, 0], expected)
    assert ("standard_error of trial 2" in caplog.text) == noisy
