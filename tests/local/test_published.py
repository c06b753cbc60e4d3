"""TuRBO, Bayesian optimization and the published LA-MCTS."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest

import lamcts
from lamcts.baselines.random import RandomSearch
from lamcts.local.bo import BayesianOptimization
from lamcts.local.turbo import BoxSide, Turbo
from lamcts.models.gp import GaussianProcess
from lamcts.search import Method
from lamcts.tree.paper import PaperLaMCTS
from lamcts.tree.partition import Node
from lamcts.tree.region import NodeRegion

SQUARE = [(0, 1)] * 2
both_searches = pytest.mark.parametrize("search", [Turbo, BayesianOptimization])


def bowl(x):
    return ((x - 0.3) ** 2).sum()


def points(trials):
    return np.array([trial.x for trial in trials])


def run(method, budget, f=bowl):
    return lamcts.optimize(f, SQUARE, budget=budget, seed=0, method=method)


@dataclass
class Watched:
    """A method that keeps the tasks it was given and the strategies it started."""

    method: Method
    tasks: list = field(default_factory=list)
    strategies: list = field(default_factory=list)

    def start(self, task):
        self.tasks.append(task)
        self.strategies.append(self.method.start(task))
        return self.strategies[-1]


@dataclass
class RightOfTheBest:
    """A method confined to x[0] > 0.6, which excludes the bowl's minimum."""

    method: Method

    def start(self, task):
        node = Node(np.arange(1), ((lambda others: others[:, 0] > 0.6, True),))
        start = np.array([0.8, 0.8])
        region = NodeRegion(task.space, node, start[None])
        return self.method.start(replace(task, region=region, start=start))


@dataclass
class NearestNeighbour:
    """A surrogate with neither gradients nor joint draws, and its own posterior."""

    points: np.ndarray = None
    targets: np.ndarray = None
    sizes: list = field(default_factory=list)
    lengthscales = np.ones(2)

    def fit(self, points, losses, previous=None, tune=True):
        self.sizes.append(len(points))
        return NearestNeighbour(points, losses)

    def predict(self, points):
        distances = np.linalg.norm(points[:, None] - self.points, axis=2)
        return self.targets[distances.argmin(axis=1)], 1e-9 + distances.min(axis=1) ** 2


@pytest.mark.parametrize(("method", "budget"), [("turbo", 40), ("bo", 25), ("lamcts-paper", 70)])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1e3, -1e7)])
def test_a_bowl_is_solved_in_any_units(method, budget, scale, shift):
    assert bowl(run(method, budget, lambda x: scale * bowl(x) + shift).x) < 1e-4


@both_searches
def test_a_search_begins_at_its_start_and_keeps_to_its_region(search):
    xs = points(run(RightOfTheBest(search()), 35).trials[1:])
    assert xs[0].tolist() == [0.8, 0.8]
    assert (xs[:, 0] > 0.6).all()
    assert min(map(bowl, xs)) < bowl(np.array([0.63, 0.3]))


@both_searches
def test_a_model_without_gradients_guides_the_search(search):
    assert run(search(NearestNeighbour()), 50).fun < 1e-3


@both_searches
def test_added_results_replace_the_opening_and_the_training_set_is_bounded(search):
    model = NearestNeighbour()
    study = lamcts.Study(SQUARE, seed=0, method=search(model))
    for x in [[0.5, 0.5], *np.random.default_rng(0).random((600, 2))]:
        study.add(x, bowl(np.array(x)))
    study.ask()
    (size,) = model.sizes
    assert 20 <= size <= 300


def test_bayesian_optimization_spreads_a_batch():
    study = lamcts.Study(SQUARE, seed=0, method=BayesianOptimization(GaussianProcess()))
    for trial in study.ask(8):
        study.tell(trial, np.sin(9 * trial.x).sum())
    xs = points(study.ask(4))
    distances = np.linalg.norm(xs[:, None] - xs, axis=2)
    assert distances[np.triu_indices(4, 1)].min() > 0.01


@pytest.mark.parametrize(
    ("steps", "length"),
    [("++", 0.8), ("++-+", 0.8), ("+++", 1.6), ("+" * 6, 1.6), ("---+---", 0.8), ("-" * 8, 0.2)],
)
def test_turbos_box_follows_streaks(steps, length):
    side = BoxSide(patience=4)
    for step in steps:
        side.record(step == "+")
    assert side.length == length


def test_turbo_finishes_after_seven_halvings():
    turbo = Watched(Turbo(NearestNeighbour()))
    study, finished = lamcts.Study(SQUARE, seed=0, method=turbo), []
    for _ in range(40):
        trial = study.ask()
        finished.append(turbo.strategies[0].finished)
        study.tell(trial, 1)
    assert finished.index(True) == 5 + 7 * 4


def test_turbo_resolves_ripples_once_its_box_is_small():
    def rippled(x):
        return 20 * bowl(x) + (1 - np.cos(60 * (x - 0.3))).sum()

    runs = [
        lamcts.optimize(rippled, [(0, 1)] * 4, budget=90, seed=s, method="turbo") for s in range(5)
    ]
    assert np.median([np.cos(60 * (run.x - 0.3)).min() for run in runs]) > 0.9


def test_turbo_starts_afresh_after_a_collapse():
    xs = points(run("turbo", 110).trials)
    distances = np.linalg.norm(xs - 0.3, axis=1)
    closed_in = np.convolve(distances < 0.01, np.ones(4), "valid").argmax()
    assert distances[closed_in : closed_in + 4].max() < 0.01
    assert distances[closed_in:].max() > 0.4


def test_the_tree_sends_its_search_to_good_leaves():
    local = Watched(RandomSearch())
    xs = points(run(PaperLaMCTS(local=local, visit=10), 80).trials)
    assert len(local.tasks) == 4
    for task, visited in zip(local.tasks, xs[40:].reshape(4, 10, 2), strict=True):
        assert task.region.contains(np.vstack([visited, xs[list(task.known)]])).all()
        assert 0 < len(task.known) <= 20
    assert np.mean([bowl(x) for x in xs[40:]]) < np.mean([bowl(x) for x in xs[:40]]) / 3


def test_a_large_cp_sends_the_search_to_other_leaves():
    def mean_loss(cp):
        trials = run(PaperLaMCTS(local=RandomSearch(), visit=5, cp=cp), 100).trials
        return np.mean([trial.value for trial in trials[40:]])

    assert mean_loss(cp=10) > 3 * mean_loss(cp=0)


def test_the_tree_is_grown_again_for_each_step_of_bayesian_optimization():
    local = Watched(BayesianOptimization())
    assert run(PaperLaMCTS(local=local), 46).fun < 1e-3
    assert len(local.tasks) == 6


@pytest.mark.parametrize(
    ("name", "value"), [("leaf_size", 1), ("cp", -1), ("initial", 0), ("visit", 0.5)]
)
def test_bad_settings_are_named(name, value):
    with pytest.raises((TypeError, ValueError), match=f"{name}={value}"):
        PaperLaMCTS(**{name: value})
