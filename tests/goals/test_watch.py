import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lamcts
from lamcts.local.watch import Watched
from lamcts.search import Samples, Strategy


class ClosingIn(Strategy):
    """Ever shorter random steps from the best point."""

    def __init__(self, samples, seed):
        self.samples, self.rng = samples, np.random.default_rng(seed)

    def propose(self):
        best = self.samples.best()
        centre = np.full(3, 0.5) if best is None else self.samples.points[best]
        return centre + 0.2 * 0.9 ** len(self.samples) * self.rng.standard_normal(3)


def watch(f, seed=0, batch=1):
    """The repeats spent, and the handovers. Each batch is told in reverse."""
    samples, handovers = Samples(3), []
    search = ClosingIn(samples, seed)
    watched = Watched(search, samples, lambda: handovers.append(len(samples)) or search)
    while len(samples) < 100:
        for row in reversed([samples.open(watched.propose()) for _ in range(batch)]):
            samples.close(row, f(samples.points[row]))
            watched.observe(row)
    return len(samples) - len(np.unique(samples.points, axis=0)), len(handovers)


def bowl(x):
    return ((x - 0.4) ** 2).sum()


@pytest.mark.parametrize("batch", [1, 4])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-20, 0), (1e6, -1e9)])
def test_noise_costs_one_repeat_and_then_hands_over(batch, scale, shift):
    rng = np.random.default_rng(0)
    assert watch(lambda x: scale * (bowl(x) + rng.normal(0, 0.01)) + shift, 0, batch) == (1, 1)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(0, 7), st.floats(-4, 1), st.integers(0, 99))
def test_no_ripples_however_fine_make_it_hand_over(frequency, height, seed):
    repeats, handovers = watch(
        lambda x: bowl(x) + 10**height * np.sin(10**frequency * x).sum(), seed
    )
    assert (repeats <= 1, handovers) == (True, 0)


def test_rounding_errors_are_not_noise():
    rng = np.random.default_rng(0)
    assert watch(lambda x: bowl(x) + rng.normal(0, 1e-9)) == (0, 0)


@pytest.mark.parametrize("name", ["bbob16-3", "bbob19-3", "bbob23-3"])
def test_a_rugged_function_costs_no_evaluation(name, monkeypatch):
    pytest.importorskip("cocoex")
    monkeypatch.setattr(Watched, "_judge_repeat", lambda *_: pytest.fail("it looked noisy"))
    problem = lamcts.problems.get(name)
    assert lamcts.optimize(problem.objective(0), problem.space, budget=100, seed=0).nfev == 100


def test_the_default_does_not_collapse_on_a_lucky_value():
    rng = np.random.default_rng(0)
    result = lamcts.optimize(
        lambda x: bowl(x) + rng.normal(0, 0.02), [(0, 1)] * 4, budget=120, seed=0
    )
    assert result.looks_noisy
    assert np.ptp([trial.x for trial in result.trials[-4:]], axis=0).max() < 1e-7
    assert bowl(result.trials[-1].x) < 0.01


@pytest.mark.parametrize(("change", "noisy"), [(0.01, True), (1e-9, False)])
def test_the_result_knows_what_the_one_repeat_has_shown(change, noisy):
    study = lamcts.Study([(0, 1)] * 3)
    for x in np.random.default_rng(0).random((20, 3)):
        study.add(x, bowl(x))
    study.add(x + 1e-9, bowl(x) + change)
    assert study.result().looks_noisy == noisy
