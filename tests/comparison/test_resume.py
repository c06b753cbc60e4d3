import importlib
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import lamcts
from lamcts.baselines.cmaes import CmaEs
from lamcts.comparison.fingerprint import fingerprint
from lamcts.space import as_space

compare = partial(lamcts.compare, jobs=1, quiet=True, plot=False, budget=6, seeds=2)

PROJECT = {
    "user_f.py": """
import functools, subprocess, threading
import numpy as np
import user_helper

SCALE, TABLE, NAMES, LOCK = 2.0, np.zeros(5000), {"a", "b"}, threading.Lock()

class Model:
    def __init__(self):
        self.bias = 0.5
    @property
    def gain(self):
        return 3.0

@functools.cache
def constant():
    return 4.0

MODEL = Model()

def f(x, power=2):
    import user_late
    with LOCK, open("log.txt", "a") as log, open("data.txt") as data:
        log.write("call")
        offset = float(data.read()) + float(subprocess.check_output(["cat", "deck.txt"]))
    offset += TABLE.sum() + len(NAMES) + MODEL.bias + MODEL.gain + constant() + user_late.LATE
    return SCALE * user_helper.shape(x[0]) ** power + offset
""",
    "user_helper.py": "def shape(x):\n    return x - 0.25\n",
    "user_late.py": "LATE = 6.0\n",
    "data.txt": "7.0",
    "deck.txt": "8.0",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for name, text in PROJECT.items():
        write(name, text)
    yield
    forget_modules()


def write(name, text):
    Path(name).write_text(text)
    os.utime(name, (1e9 + len(text),) * 2)


def forget_modules():
    for name in PROJECT:
        sys.modules.pop(name.removesuffix(".py"), None)
    importlib.invalidate_caches()


def run_afresh():
    forget_modules()
    return compare("user_f:f", "random", bounds=[(0, 1)], budget=2, seeds=1)


@pytest.mark.parametrize(
    "file, old, new",
    [
        ("user_f.py", "+ offset", "- offset"),
        ("user_f.py", "2.0, np", "2.5, np"),
        ("user_f.py", "np.zeros(5000)", "np.eye(1, 5000, 2500)[0]"),
        ("user_f.py", '"b"}', '"b", "c"}'),
        ("user_f.py", "0.5", "1.5"),
        ("user_f.py", "3.0", "3.5"),
        ("user_f.py", "4.0", "4.5"),
        ("user_f.py", "power=2", "power=3"),
        ("user_helper.py", "0.25", "0.35"),
        ("user_late.py", "6.0", "6.25"),
        ("data.txt", "7.0", "7.25"),
        ("deck.txt", "8.0", "8.25"),
    ],
)
def test_a_run_is_reused_until_anything_behind_the_function_changes(file, old, new):
    before = run_afresh()
    assert not before.crashes and run_afresh().resumed == 1
    assert Path("log.txt").read_text() == "call" * 2
    write(file, PROJECT[file].replace(old, new))
    after = run_afresh()
    assert after.resumed == 0
    assert after.curves("f")["random"][0, 0] != before.curves("f")["random"][0, 0]


def test_only_runs_with_the_same_problem_budget_settings_and_seed_are_reused():
    def resumed(problem="sphere-2", method=CmaEs(), **options):  # noqa: B008
        return compare({"p": problem}, {"m": method}, **options).resumed

    def shifted(by):
        return lambda x: x[0] + by

    assert (resumed(), resumed(), resumed(seeds=3), resumed(resume=False)) == (0, 2, 2, 0)
    assert resumed(budget=5) == resumed("sphere-2-rotated") == resumed(method=CmaEs(0.1)) == 0
    assert resumed(shifted(1), bounds=[(0, 1)]) == resumed(shifted(2), bounds=[(0, 1)]) == 0
    assert resumed(shifted(1), bounds=[(0, 1)]) == 2
    assert resumed(shifted(1), bounds=[(0, 2)]) == 0
    assert resumed(shifted(1), bounds=[(0, 1)], maximize=True) == 0


@pytest.mark.parametrize("method", ["voo", "powell"])
def test_an_interrupted_comparison_carries_on(method):
    def objective(seed):
        def f(x):
            if seed == 2 and os.path.exists("stop"):
                raise KeyboardInterrupt
            return x[0] + seed

        return f

    problem = lamcts.problems.Problem("line", [(0, 1)], objective)
    Path("stop").touch()
    with pytest.raises(KeyboardInterrupt):
        compare(problem, method, seeds=4)
    os.remove("stop")
    damaged = next(Path("lamcts-comparison/runs").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:60])
    resumed, whole = (
        compare(problem, method, seeds=4),
        compare(problem, method, seeds=4, folder=None),
    )
    assert resumed.resumed == 1
    assert np.array_equal(resumed.curves("line")[method], whole.curves("line")[method])


def test_a_function_whose_state_is_hidden_is_never_reused(caplog):
    counter = (number for number in range(99))
    for _ in range(2):
        assert compare(lambda x: next(counter), "random", bounds=[(0, 1)]).resumed == 0
    assert "cannot be resumed" in caplog.text


def test_an_environment_variable_is_part_of_the_function_that_names_it(monkeypatch):
    def f(x):
        return x[0] * float(os.environ["LOAD"])

    for load, resumed in [("1", 0), ("2", 0), ("1", 2)]:
        monkeypatch.setenv("LOAD", load)
        assert compare(f, "random", bounds=[(0, 1)]).resumed == resumed


def test_a_fingerprint_ends_on_cycles_and_tells_types_apart():
    loop = []
    loop.append(loop)
    prints = [fingerprint(thing) for thing in (loop, [[]], 1, 1.0, "1", True, (1,), [1], {1})]
    assert None not in prints and len(set(prints)) == len(prints)


def test_our_own_settings_and_spaces_can_be_recognised():
    def space(last):
        return fingerprint(as_space({"layers": lamcts.Choice([[64], [64, last]])}))

    assert space(64) == space(64) != space(32)
    assert fingerprint(lamcts.LaMCTS()) == fingerprint(lamcts.LaMCTS())
    assert fingerprint(lamcts.LaMCTS()) != fingerprint(lamcts.LaMCTS(leaf_size=7))
