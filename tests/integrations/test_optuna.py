import pickle
import threading

import numpy as np
import pytest

optuna = pytest.importorskip("optuna")
suites = pytest.importorskip("optuna.testing.pytest_samplers")

from lamcts import Choice, Float, Int, optimize  # noqa: E402
from lamcts.integrations import LaMCTSSampler  # noqa: E402
from lamcts.integrations.optuna.inference import infer  # noqa: E402
from lamcts.search import Strategy  # noqa: E402

optuna.logging.set_verbosity(optuna.logging.ERROR)


class TestOptunasOwnSuite(
    suites.BasicSamplerTestCase,
    suites.RelativeSamplerTestCase,
    suites.MultiObjectiveSamplerTestCase,
):
    @pytest.fixture
    def sampler(self):
        return lambda: LaMCTSSampler(seed=0)


class Spy(Strategy):
    """A method that walks the cube's diagonal whatever its seed, and keeps what it was shown."""

    def start(self, task):
        self.task = task
        return self

    def propose(self):
        return np.full(self.task.dim, len(self.task.samples) * 0.381966 % 1)

    @property
    def losses(self):
        """Those of all trials but the last, which ended after the sampler's last call."""
        return self.task.samples.losses[self.task.samples.finished].tolist()


def new_study(method="lamcts", **options):
    return optuna.create_study(sampler=LaMCTSSampler(seed=0, method=method), **options)


def bowl(trial):
    return sum((trial.suggest_float(name, 0, 1) - 0.3) ** 2 for name in "xy")


def branching(trial):
    loss = (trial.suggest_int("seed", 0, 9) - 4) ** 2 / 100
    if trial.suggest_categorical("model", ["svm", "net", "mean"]) == "svm":
        if trial.suggest_categorical("kernel", ["rbf", "poly"]) == "poly":
            loss += trial.suggest_int("degree", 2, 5)
    elif trial.params["model"] == "net":
        layers = trial.suggest_int("layers", 1, 3)
        loss += sum(trial.suggest_float(f"drop{i}", 0, 1) for i in range(layers))
    return loss


def settings(study):
    return [tuple(trial.params.items()) for trial in study.trials]


@pytest.mark.parametrize(("direction", "sign"), [("minimize", 1), ("maximize", -1)])
def test_solves_a_bowl_in_either_direction(direction, sign):
    study = new_study(direction=direction)
    study.optimize(lambda trial: sign * bowl(trial), n_trials=40)
    assert abs(study.best_value) < 1e-4


def test_proposes_what_optimize_would():
    def objective(trial):
        trial.suggest_float("lr", 1e-4, 1, log=True)
        trial.suggest_categorical("batch", [64, 16, 32])
        return trial.suggest_int("n", 0, 20, step=2)

    space = {
        "lr": Float(1e-4, 1, log=True),
        "batch": Choice([16, 32, 64], ordered=True),
        "n": Int(0, 20, step=2),
    }
    study = new_study(Spy())
    study.optimize(objective, n_trials=10)
    result = optimize(lambda x: x["n"], space, budget=10, method=Spy())
    assert [trial.params for trial in study.trials] == [trial.x for trial in result.trials]


def test_a_seed_repeats_a_study():
    first, second = new_study(), new_study()
    for study in (first, second):
        study.optimize(branching, n_trials=15)
    assert settings(first) == settings(second)


def test_conditions_are_inferred():
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed=0))
    study.optimize(branching, n_trials=80)
    guess = infer(study.trials)
    assert {name: declared.when for name, declared in guess.parameters.items()} == {
        "seed": None,
        "model": None,
        "kernel": {"model": ["svm"]},
        "degree": {"kernel": ["poly"]},
        "layers": {"model": ["net"]},
        "drop0": {"layers": [1, 2, 3]},
        "drop1": {"layers": [2, 3]},
        "drop2": {"layers": [3]},
    }
    assert all(map(guess.explains, study.trials))


def test_a_finite_conditional_space_is_covered_before_anything_repeats():
    def objective(trial):
        if trial.suggest_categorical("a", ["p", "q"]) == "p":
            return trial.suggest_int("b", 1, 4)
        return trial.suggest_int("c", 1, 5)

    study = new_study()
    study.optimize(objective, n_trials=12)
    assert len(set(settings(study)[:9])) == 9
    assert len(study.trials) == 12


@pytest.mark.filterwarnings("ignore:Choices for a categorical")
def test_choices_may_be_lists():
    def objective(trial):
        sizes = trial.suggest_categorical("sizes", [[8], [8, 8], [8, 8, 8]])
        return trial.suggest_int("skip", 0, 1) if len(sizes) > 1 else 2

    study = new_study()
    study.optimize(objective, n_trials=5)
    assert len(set(map(repr, settings(study)))) == 5


def test_a_condition_on_a_float_does_not_stall_the_search():
    def objective(trial):
        x = trial.suggest_float("x", 0, 1)
        return (x - 0.7) ** 2 + ((trial.suggest_float("y", 0, 1) - 0.2) ** 2 if x > 0.4 else 1)

    study = new_study()
    study.optimize(objective, n_trials=50)
    assert study.best_value < 1e-3


def test_a_range_that_depends_on_another_parameter_is_searched():
    def objective(trial):
        x = trial.suggest_float("x", 0.1, 1)
        return (x - 0.7) ** 2 + (trial.suggest_float("y", 0, x) - 0.2) ** 2

    study = new_study()
    study.optimize(objective, n_trials=50)
    assert all(trial.params["y"] <= trial.params["x"] for trial in study.trials)
    assert study.best_value < 1e-3


def test_an_edited_range_is_searched_and_old_trials_still_inform():
    study = new_study(spy := Spy())
    study.optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=4)
    study.optimize(lambda trial: trial.suggest_float("x", 5, 6), n_trials=4)
    assert spy.task.space.describe()["parameters"]["x"]["low"] == 5
    assert spy.task.samples.inside[:7].tolist() == [False] * 4 + [True] * 3


def test_failed_and_pruned_trials_never_look_good():
    study = new_study(spy := Spy())
    endings = [1.0, 2.0, 3.0, "fail", ("prune", -5.0), ("prune", 9.0), ("prune", None), 0.0]

    def objective(trial):
        bowl(trial)
        match endings[trial.number]:
            case "fail":
                raise ArithmeticError
            case ("prune", reported):
                if reported is not None:
                    trial.report(reported, step=0)
                raise optuna.TrialPruned
        return endings[trial.number]

    study.optimize(objective, n_trials=len(endings), catch=ArithmeticError)
    assert spy.losses == [1, 2, 3, np.inf, 2, 9, np.inf]


def test_runs_under_hyperband_which_shows_the_sampler_one_bracket_at_a_time():
    def objective(trial):
        loss = bowl(trial)
        for step in range(9):
            trial.report(loss + 1 / (step + 1), step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return loss

    study = new_study(pruner=optuna.pruners.HyperbandPruner(1, 9), study_name="brackets")
    study.optimize(objective, n_trials=25)
    assert len(set(settings(study))) == 25


def test_enqueued_trials_are_recorded_as_they_ran():
    study = new_study(spy := Spy())
    study.enqueue_trial({"x": 0.25, "y": 0.75})
    study.optimize(bowl, n_trials=2)
    study.enqueue_trial({"x": 0.125})
    study.optimize(bowl, n_trials=2)
    assert spy.task.start.tolist() == [0.25, 0.75]
    assert spy.task.samples.points[:3].tolist() == [[*t.params.values()] for t in study.trials[:3]]
    assert study.trials[2].params["x"] == 0.125


def test_threads_get_distinct_points():
    together = threading.Barrier(4)

    def objective(trial):
        loss = bowl(trial)
        together.wait(60)
        return loss

    study = new_study()
    study.optimize(objective, n_trials=4, n_jobs=4)
    together = threading.Barrier(1)
    study.optimize(objective, n_trials=20, n_jobs=4)
    assert len(set(settings(study))) == 24


def test_a_reloaded_study_continues(tmp_path):
    place = {"storage": f"sqlite:///{tmp_path}/study.db", "study_name": "bowl"}
    new_study(Spy(), **place).optimize(bowl, n_trials=5)
    study = optuna.load_study(sampler=LaMCTSSampler(seed=0, method=(spy := Spy())), **place)
    study.optimize(bowl, n_trials=3)
    assert spy.losses == [trial.value for trial in study.trials[:7]]
    assert len(set(settings(study))) == 8


def test_workers_on_one_storage_do_not_repeat_each_others_running_trials():
    place = {"storage": optuna.storages.InMemoryStorage(), "study_name": "shared"}
    workers = [new_study(Spy(), load_if_exists=True, **place) for _ in range(3)]
    for _ in range(4):
        trials = [worker.ask() for worker in workers]
        losses = [bowl(trial) for trial in trials]
        for worker, trial, loss in zip(workers, trials, losses, strict=True):
            worker.tell(trial, loss)
    assert len(set(settings(workers[0]))) == 12


def test_one_sampler_serves_studies_in_turn_even_of_one_name():
    sampler = LaMCTSSampler(seed=0, method=(spy := Spy()))
    for offset in (0, 100):
        study = optuna.create_study(sampler=sampler, study_name="same")
        study.optimize(lambda trial, offset=offset: offset + bowl(trial), n_trials=4)
    assert spy.losses == [trial.value for trial in study.trials[:-1]]


def test_a_copy_of_a_study_continues():
    study = new_study()
    study.optimize(bowl, n_trials=5)
    copy = pickle.loads(pickle.dumps(study))
    copy.optimize(bowl, n_trials=5)
    assert len(set(settings(copy))) == 10


def test_a_bad_argument_fails_before_any_trial():
    with pytest.raises(ValueError, match="method='best'"):
        LaMCTSSampler(method="best")
