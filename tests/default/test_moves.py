"""Each part of the default search does the job that it is there for."""

from dataclasses import dataclass, field

import numpy as np
import pytest

import lamcts
from lamcts.local.lines import next_place
from lamcts.portfolio.survey import Survey
from lamcts.problems import synthetic
from lamcts.search import Samples
from lamcts.tree.splitters import KMeansSplitter, LinearSplitter, RegressorSplitter


def run(problem, seed, budget, **options):
    f = problem.objective(seed)
    return lamcts.optimize(f, problem.space, budget=budget, seed=seed, **options)


@dataclass
class Watched:
    """The default splitter, or one that never splits."""

    refuses: bool
    calls: list = field(default_factory=list)

    def split(self, points, losses, rng):
        self.calls.append(len(points))
        return None if self.refuses else RegressorSplitter().split(points, losses, rng)


def test_the_tree_steers_the_default_run():
    problem = synthetic("rastrigin", 4, rotated=True)
    splitting, refusing = Watched(False), Watched(True)
    default, watched, unsplit = (
        np.array([trial.x for trial in run(problem, 0, 120, **options).trials])
        for options in ({}, *({"method": lamcts.LaMCTS(s)} for s in (splitting, refusing)))
    )
    assert len(splitting.calls) > 3
    assert np.array_equal(default, watched)
    assert not np.array_equal(default, unsplit)


def test_the_tree_sees_through_ripples_that_trap_the_local_search():
    problem = synthetic("rastrigin", 8, rotated=True)
    tree, local = (
        np.mean([run(problem, seed, 200, method=method).fun for seed in range(4)])
        for method in ("lamcts", "local")
    )
    assert tree < 0.8 * local


@pytest.mark.parametrize("splitter", [KMeansSplitter("poly"), LinearSplitter()])
def test_other_splitters_serve(splitter):
    method = lamcts.LaMCTS(splitter, leaf_size=8, cp=0.2)
    assert run(synthetic("ackley", 3), 0, 120, method=method).fun < 0.1


def test_a_rotated_narrow_valley_is_followed_to_its_floor():
    assert run(synthetic("ellipsoid", 4, rotated=True), 0, 100).fun < 1e-4


def test_a_line_search_finds_the_deepest_of_many_dips():
    def ripples(t):
        return (10 * (t - 0.23)) ** 2 + 20 * np.sin(10 * np.pi * (t - 0.23)) ** 2

    places = np.array([0.83])
    for _ in range(30):
        with np.errstate(all="ignore"):
            places = np.sort(np.append(places, next_place(places, ripples(places))))
    assert ripples(places).min() < 0.2


@pytest.mark.parametrize(("name", "rugged"), [("sphere", False), ("rastrigin", True)])
def test_the_survey_tells_ripples_from_a_bowl(name, rugged):
    f, rng = synthetic(name, 3, centred=True).objective(0), np.random.default_rng(0)
    samples = Samples(3)
    for point in [np.full(3, 0.5), *rng.random((20, 3)), *rng.normal(0.5, 0.02, (20, 3))]:
        samples.close(samples.open(point), f(10 * point - 5))
    survey = Survey(samples)
    assert survey.is_rugged(0) == rugged
    assert survey.spaced().max() <= 20
