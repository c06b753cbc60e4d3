"""What the population methods owe to the tree, and to callers who work in batches."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest

import lamcts
from lamcts.baselines.cmaes import CmaEs
from lamcts.baselines.evolution import Evolution
from lamcts.baselines.genetic import Genetic
from lamcts.baselines.pso import ParticleSwarm
from lamcts.local.restarts import Restarts
from lamcts.search import Region, Samples, Task
from lamcts.space import Box

CUBE = [(0, 1)] * 3


@pytest.fixture(params=[CmaEs, Evolution, Genetic, ParticleSwarm])
def method(request):
    return request.param()


def bowl(x):
    return float(((x - 0.3) ** 2).sum())


@dataclass
class Watched:
    """Keeps each strategy that it starts."""

    method: object
    started: list = field(default_factory=list)

    def start(self, task):
        self.started.append(self.method.start(task))
        return self.started[-1]


class Corner(Region):
    def contains(self, points):
        return (points >= 0.8).all(axis=1)

    def sample(self, n, rng):
        return 0.8 + 0.2 * super().sample(n, rng)


def test_it_begins_at_the_start_and_stays_in_its_region(method):
    space, samples, start = Box(CUBE), Samples(3), np.full(3, 0.9)
    rng = np.random.default_rng(0)
    strategy = method.start(Task(space, samples, rng, 120, start, Corner(space), lambda _: True))
    for _ in range(120):
        row = samples.open(strategy.propose())
        samples.close(row, bowl(samples.points[row]))
        strategy.observe(row)
    assert np.array_equal(samples.points[0], start)
    assert samples.points.min() >= 0.8
    assert samples.points.sum(axis=1).min() < 2.45, "it presses towards the bowl"


def test_it_grows_from_the_rows_that_it_inherits(method):
    space, samples, rng = Box(CUBE), Samples(3), np.random.default_rng(0)
    for point in rng.normal(0.85, 0.02, (30, 3)):
        samples.close(samples.open(point), bowl(point - 0.55))
    task = Task(space, samples, rng, 50, np.full(3, 0.1), Region(space), lambda _: True)
    strategy = method.start(replace(task, known=tuple(range(30))))
    for _ in range(12):
        samples.open(strategy.propose())
    assert np.median(np.abs(samples.points[31:] - 0.85)) < 0.08


def test_it_finishes_on_a_plateau_so_that_another_is_started(method):
    local = Watched(method)
    study = lamcts.Study(CUBE, budget=600, seed=0, method=Restarts(local))
    while len(local.started) < 2 and len(study.trials) < 600:
        trial = study.ask()
        study.tell(trial, round(bowl(trial.x), 1))
    assert len(local.started) == 2 and local.started[0].finished


def test_it_grows_from_results_that_were_added(method):
    study, rng = lamcts.Study(CUBE, seed=0, method=method), np.random.default_rng(0)
    for x in rng.normal(0.85, 0.02, (30, 3)):
        study.add(x, bowl(x - 0.55))
    assert np.median([np.abs(trial.x - 0.85) for trial in study.ask(12)]) < 0.08


def test_it_makes_progress_when_results_come_late_and_out_of_order(method):
    study, rng = lamcts.Study(CUBE, seed=0, method=method), np.random.default_rng(0)
    waiting = study.ask(20)
    for _ in range(400):
        trial = waiting.pop(rng.integers(20))
        study.tell(trial, None if rng.random() < 0.1 else bowl(trial.x))
        waiting.append(study.ask())
    assert study.best.value < 5e-4  # random search reaches about 6e-3


@pytest.mark.parametrize("name", ["cmaes", "evolution", "genetic", "pso", "grid", "soo", "voo"])
def test_a_discrete_space_is_searched_to_its_end(name):
    space = {"n": lamcts.Int(1, 6), "kind": lamcts.Choice(list("abcd"))}
    result = lamcts.optimize(lambda x: x["n"] + (x["kind"] != "d"), space, seed=0, method=name)
    assert (result.nfev, result.x) == (24, {"n": 1, "kind": "d"})
