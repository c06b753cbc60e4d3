"""The scout's model, its second chances for options, and its leaps among many choices."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lamcts import Choice, Float, Int
from lamcts.local.discrete import climb, leaps
from lamcts.local.underdog import underdog
from lamcts.local.wary import WaryProcess
from lamcts.models.gp import GaussianProcess
from lamcts.search import Region, Samples, Task
from lamcts.space import as_space

MODELS = {
    "shared": Float(0, 1),
    "model": Choice(list("abc")),
    "own": Float(0, 1, when={"model": "c"}),
}


def task_with(declared, history, seed=0):
    """A task whose losses rise in the order of `history`, and its rows in that order."""
    space = as_space(declared)
    samples = Samples(space.dim)
    for loss, x in enumerate(history):
        samples.close(samples.open(space.encode(space.read(x))), loss)
    rng = np.random.default_rng(seed)
    task = Task(space, samples, rng, 100, samples.points[0], Region(space), lambda _: True)
    return task, np.arange(len(history))


def models(letters):
    return [{"shared": (i + 1) / 20, "model": m, "own": 0.5} for i, m in enumerate(letters)]


def favoured(letters):
    task, ranked = task_with(MODELS, models(letters))
    return task.space.decode(underdog(task, ranked).parents[0])


def test_the_underdog_is_the_option_with_few_trials_and_gets_the_best_shared_values():
    assert favoured("aaacccccb") == {"shared": 0.05, "model": "b"}


def test_an_option_with_variables_of_its_own_gets_more_chances():
    assert favoured("aaabcbc")["model"] == "c"


def test_numbers_are_underdogs_only_if_they_turn_variables_on():
    history = [{"n": 1, "x": 0.1}, {"n": 1, "x": 0.2}]
    plain = {"n": Int(1, 3), "x": Float(0, 1)}
    assert underdog(*task_with(plain, history)) is None
    task, ranked = task_with(plain | {"y": Float(0, 1, when={"n": 2})}, history)
    assert task.space.decode(underdog(task, ranked).parents[0])["n"] == 2


@settings(max_examples=15, deadline=None)
@given(st.text("abc", min_size=1, max_size=12), st.integers(0, 1000))
def test_the_climb_keeps_the_underdog_though_the_score_prefers_the_best(letters, seed):
    task, ranked = task_with(MODELS, models(letters), seed)
    option, best = underdog(task, ranked), task.samples.points[0]
    score = option.imposed_on(lambda points: -np.abs(points - best).sum(axis=1))
    assert task.space.decode(climb(task, score, option.parents)[0])["model"] != letters[0]


def test_leaps_descend_a_linear_cost_from_one_change_to_nearly_all_that_help():
    space = as_space({f"site{i}": Choice(list("ACGT")) for i in range(100)})
    rng = np.random.default_rng(0)
    point, slopes = space.sample(1, rng)[0], rng.random((100, 4))
    slopes = (slopes - slopes.min(axis=1, keepdims=True)).ravel()
    path = leaps(space, point, slopes, rng)
    costs = space.features(np.vstack([point, path])) @ slopes
    assert (path[0] != point).sum() == 1
    assert (np.diff(costs) <= 0).all()
    assert costs[-1] < 0.1 * costs[0]


def test_the_model_extrapolates_only_once_it_has_enough_samples():
    def doubt(surrogate, size):
        points = np.random.default_rng(0).random((size, 3)) / 2
        posterior = None
        for _ in range(8):
            posterior = surrogate.fit(points, points[:, 0], posterior)
        return posterior.predict(np.array([[0.25, 1, 1]]))[1][0] / posterior.targets.std()

    assert doubt(WaryProcess(), 8) > 3 * doubt(GaussianProcess(), 8)
    assert doubt(WaryProcess(), 30) == doubt(GaussianProcess(), 30)
