import importlib.util

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import rosen

from lamcts import problems


def needs(module):
    return pytest.mark.skipif(not importlib.util.find_spec(module), reason=f"needs {module}")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(list(problems.FUNCTIONS)),
    st.integers(2, 12),
    st.integers(0, 5),
    st.booleans(),
    st.integers(0, 2**40),
)
def test_the_optimum_is_inside_and_zero(name, active, idle, rotated, seed):
    problem = problems.synthetic(name, active + idle, active=active, rotated=rotated)
    f, (low, high) = problem.objective(seed), np.transpose(problem.space)
    assert ((low < f.optimum) & (f.optimum < high)).all()
    assert f(f.optimum) == pytest.approx(problem.best, abs=1e-12)
    x = np.random.default_rng(0).uniform(low, high)
    assert f(x) == problems.get(problem.name).objective(seed)(x) > 0


@pytest.mark.parametrize(
    "name, x, value",
    [
        ("sphere", [1, 2], 5),
        ("ellipsoid", [1, 1, 2], 1 + 1e3 + 4e6),
        ("rastrigin", [0.5, 1], 21.25),
        ("ackley", [1, 1], 3.6253849384),
        ("griewank", [np.pi, 0], 2 + np.pi**2 / 4000),
        ("zakharov", [1, 1], 9.3125),
        ("levy", [-1, -1], 0.7158445541),  # the textbook's value at the origin
        ("rosenbrock", [0.5, -2, 1], rosen([1.5, -1, 2])),
    ],
)
def test_textbook_values(name, x, value):
    f = problems.synthetic(name, len(x), centred=True).objective(3)
    assert f(np.array(x, dtype=float)) == pytest.approx(value)


def test_the_optimum_moves_with_the_seed():
    optima = np.array([problems.get("ackley").objective(seed).optimum for seed in range(20)])
    assert optima.shape == (20, 10) and optima.std(axis=0).min() > 1.5


def test_only_active_inputs_matter():
    f = problems.get("levy-3in20").objective(0)
    matter = [i for i, step in enumerate(np.eye(20)) if f(f.optimum + step) > 1e-9]
    assert matter == f.active.tolist() and len(matter) == 3


def test_a_rotation_couples_inputs_and_keeps_distances():
    def coupling(name):
        f, (a, b) = problems.get(name).objective(1), np.eye(2)
        return abs(f(a + b) - f(a) - f(b) + f(0 * a))

    assert coupling("ellipsoid-2") < 1e-6 and coupling("ellipsoid-2-rotated") > 1
    sphere = problems.get("sphere-5-rotated").objective(0)
    assert sphere(sphere.optimum + 1) == pytest.approx(5)


@pytest.mark.parametrize(
    "name, message",
    [
        ("akley", "unknown: choose from ackley"),
        ("ackley-0", "dim=0"),
        ("rosenbrock-1", "dim=1"),
        ("levy-20in10", "active=20"),
        ("sphere-99999-rotated", "over the limit"),
        ("bbob25", "number=25"),
        ("bbob1-1000", "dim=1000"),
    ],
)
def test_bad_names(name, message):
    with pytest.raises(ValueError, match=message):
        problems.get(name)


@needs("cocoex")
def test_bbob_is_cocos_function_less_its_optimum():
    import cocoex

    optimum = cocoex.BareProblem("bbob", 15, 5, 3).best_parameter()
    objective = problems.get("BBOB15-5").objective
    assert objective(2)(optimum) == pytest.approx(0, abs=1e-9)
    assert objective(1)(optimum) > 1


@needs("mujoco")
@pytest.mark.parametrize("name, dim", [("swimmer", 16), ("hopper", 33), ("humanoid", 5916)])
def test_a_policy_is_scored_from_the_start_that_its_seed_fixes(name, dim):
    problem = problems.control(name, steps=5, episodes=2)
    x = np.random.default_rng(0).uniform(-1, 1, dim)
    f = problem.objective(0)
    assert len(problem.space) == dim and problem.maximize
    assert f(x) == f(x) != problem.objective(1)(x)
    assert f(x) != f(-x)


@needs("mujoco")
def test_a_replay_is_a_moving_picture(tmp_path):
    from PIL import Image, ImageSequence

    policy = problems.control("swimmer", steps=4).objective(0)
    with pytest.raises(ValueError, match=r"\.gif or \.mp4"):
        policy.replay(np.ones(16), tmp_path / "film.txt")
    policy.replay(np.ones(16), tmp_path / "film.gif", size=64)
    with Image.open(tmp_path / "film.gif") as film:
        frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(film)]
    assert np.shape(frames) == (4, 64, 64, 3) and (frames[0] != frames[-1]).any()
