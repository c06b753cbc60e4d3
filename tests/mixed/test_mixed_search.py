"""The default search on spaces with integers, choices and conditions."""

import logging
from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lamcts import Choice, Exhausted, Float, Int, Study, optimize
from lamcts.baselines.random import RandomSearch
from lamcts.local.discrete import mutated
from lamcts.local.trust_region import TrustRegion
from lamcts.models.gp import GaussianProcess
from lamcts.space import as_space
from lamcts.tree.lamcts import LaMCTS
from lamcts.tree.splitters import LinearSplitter

SPACE = {
    "rate": Float(0, 1),
    "layers": Int(1, 9),
    "width": Int(0, 7),
    "solver": Choice(list("abcd")),
    "momentum": Float(0, 1, when={"solver": "d"}),
}


def loss(x):
    solver = (x["momentum"] - 0.8) ** 2 if x["solver"] == "d" else 0.5
    return (x["rate"] - 0.3) ** 2 + (x["layers"] - 7) ** 2 / 16 + abs(x["width"] - 2) / 4 + solver


@pytest.fixture(autouse=True)
def no_fallback(caplog):
    with caplog.at_level(logging.WARNING, "lamcts"):
        yield
    assert not [record for record in caplog.get_records("call") if "model" in record.message]


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 1000), st.floats(1e-4, 1))
def test_a_mutation_is_another_member_of_the_space(seed, reach):
    space, rng = as_space(SPACE), np.random.default_rng(seed)
    parents = space.sample(30, rng)
    children = mutated(space, parents, reach, rng)
    assert np.allclose(children, [space.encode(space.decode(child)) for child in children])
    assert (children != parents).any(axis=1).all()


@pytest.mark.parametrize("method", ["lamcts", "local"])
def test_it_finds_the_discrete_values_and_polishes_the_floats(method):
    assert optimize(loss, SPACE, budget=110, seed=0, method=method).fun < 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_many_floats_and_one_choice(seed):
    space = {f"x{i}": Float(0, 1) for i in range(7)} | {"c": Choice(list("abcd"))}

    def f(x):
        return (x.pop("c") != "a") + sum((value - 0.3) ** 2 for value in x.values())

    assert optimize(f, space, budget=120, seed=seed, target=1e-5).fun < 1e-4


def test_batches_with_failures():
    study = Study(SPACE, seed=0)
    for _ in range(20):
        for trial in reversed(study.ask(5)):
            study.tell(trial, None if trial.x["layers"] in (4, 5) else loss(trial.x))
    assert len({repr(trial.x) for trial in study.trials}) == 100
    assert study.result().fun < 0.01


def test_a_study_that_is_rebuilt_for_every_point():
    history = []
    for seed in range(50):
        study = Study(SPACE, seed=seed)
        for x in history:
            study.add(x, loss(x))
        history.append(study.ask().x)
    assert min(map(loss, history)) < 0.05


def test_asking_again_in_a_space_that_is_used_up():
    study = Study({"n": Int(1, 4), "c": Choice(list("abc"))}, seed=0)
    for _ in range(12):
        trial = study.ask()
        study.tell(trial, trial.x["n"])
    for _ in range(2):
        with pytest.raises(Exhausted):
            study.ask()


def test_many_choices():
    space = {f"site{i}": Choice(list("ACGT")) for i in range(30)}
    result = optimize(lambda x: -[*x.values()].count("T"), space, budget=150, seed=0)
    assert result.fun <= -21  # random draws reach about 14


@dataclass(frozen=True)
class Watched:
    """Keeps the first argument of each call of a part."""

    part: object
    seen: list = field(default_factory=list)

    def fit(self, points, *others):
        self.seen.append(points)
        return self.part.fit(points, *others)

    def split(self, points, *others):
        self.seen.append(points)
        return self.part.split(points, *others)

    def start(self, task):
        self.seen.append(task)
        return self.part.start(task)


def test_the_users_model_and_splitter_see_rounded_numbers_and_a_column_for_each_option():
    model, splitter = Watched(GaussianProcess()), Watched(LinearSplitter())
    space = {"n": Int(0, 3), "m": Int(0, 3), "c": Choice(list("abcde"))}
    method = LaMCTS(splitter=splitter, local=TrustRegion(model))
    optimize(lambda x: x["n"] + x["m"] + ord(x["c"]), space, budget=25, seed=0, method=method)
    for points in model.seen[-1], splitter.seen[0]:
        assert points.shape[1] == 7
        assert np.allclose((points[:, :2] - points[0, :2]) * 4 % 1, 0)
        assert {len(np.unique(column)) for column in points[:, 2:].T} <= {1, 2}


def test_the_users_local_search_gets_every_variable():
    local = Watched(RandomSearch())
    optimize(loss, SPACE, budget=20, seed=0, method=LaMCTS(local=local))
    assert local.seen[0].dim == len(SPACE)
