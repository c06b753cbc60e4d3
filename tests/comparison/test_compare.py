import csv
import json
import os
import time
from functools import partial

import numpy as np
import pytest

import lamcts
from lamcts.comparison import RIVALS
from lamcts.problems import Problem

compare = partial(lamcts.compare, folder=None, jobs=1, quiet=True, budget=12, seeds=2)


def bowl(x):
    return float(((x - 0.3) ** 2).sum())


def endless(f, bounds, budget, seed):
    rng, (low, high) = np.random.default_rng(seed), np.transpose(bounds)
    while True:
        try:
            f(rng.uniform(low - 1, high + 1))
        except Exception:
            continue


def burn(seconds):
    began = time.process_time()
    while time.process_time() - began < seconds:
        pass


def test_every_method_gets_the_same_instances_first_point_and_budget():
    calls = []

    def objective(seed):
        calls.append((seed, []))
        return lambda x: calls[-1][1].append(x.copy()) or bowl(x) + seed

    problem = Problem("bowl", [(-1, 3), (2, 2), (0, 8)], objective)
    comparison = compare(problem, ["cmaes", endless, "cobyqa"], seeds=[4, 9])
    assert [seed for seed, _ in calls] == [4, 4, 4, 9, 9, 9]
    for _, points in calls:
        assert len(points) == len(np.unique(points, axis=0)) == 12
        assert points[0].tolist() == [1, 2, 4]
        assert np.array_equal(np.clip(points, [-1, 2, 0], [3, 2, 8]), points)
    values = [bowl(x) + 9 for x in calls[4][1]]
    assert comparison.runs["bowl", "endless", 9].values.tolist() == values
    assert np.array_equal(comparison.curves("bowl")["endless"][1], np.minimum.accumulate(values))


def test_the_figures_of_a_comparison_that_can_be_followed_by_eye():
    def walk(stride, f, bounds, budget, seed):
        for step in range(1, budget):
            f([stride * step])

    methods = {"fast": partial(walk, 2), "slow": partial(walk, 1), "twin": partial(walk, 2)}
    comparison = compare(
        {"line": np.sum}, methods, bounds=[(-99, 99)], maximize=True, budget=40, seeds=5, target=50
    )
    fast, slow, twin = comparison.summaries("line").values()
    assert (fast.best.value, fast.to_target, fast.reached) == (78, 26, 5)
    assert (slow.best.value, slow.to_target, slow.reached) == (39, np.inf, 0)
    assert slow.speedup.value == pytest.approx(2, abs=0.15) and twin.speedup.value == 1
    rows = str(comparison).splitlines()
    assert "higher is better" in rows[0] and "26 (5/5 runs)" in rows[2]
    assert rows[3].endswith("faster") and rows[4].endswith("within noise")
    data = json.loads(json.dumps(comparison.to_dict(), allow_nan=False))
    assert data["problems"]["line"]["methods"]["slow"]["to_target"] is None


def test_the_speedup_ignores_the_units_of_a_users_function():
    def score(f):
        return compare(f, ["voo", "random"], bounds=[(0, 1)] * 2).overall()["random"].value

    assert score(bowl) == score(lambda x: 1e-20 * bowl(x)) == score(lambda x: 1000 + bowl(x)) != 1


def test_own_time_leaves_out_the_objective():
    def thinker(f, bounds, budget, seed):
        burn(0.02)

    def slow(x):
        burn(0.1)
        return 0

    summary = compare(slow, thinker, bounds=[(0, 1)], seeds=1).summaries("slow")["thinker"]
    assert 0.02 <= summary.own_seconds < 0.08


def test_crashes_and_early_stops_are_reported_and_the_rest_is_kept():
    def fragile(f, bounds, budget, seed):
        f([0.1, 0.1])
        if seed == 1:
            raise RuntimeError("singular matrix")

    def stuck(f, bounds, budget, seed):
        while True:
            f([0.2, 0.2])

    problems = {"bowl": bowl, "typo": lambda x: x[7]}
    comparison = compare(problems, ["random", fragile, stuck], bounds=[(0, 1)] * 2)
    assert [row.runs for row in comparison.summaries("bowl").values()] == [2, 1, 2]
    assert comparison.speedup("random", "fragile").pairs == 1
    text = str(comparison)
    assert "fragile crashed in 1 run on bowl: RuntimeError: singular matrix" in text
    assert "stuck stopped with budget left in 2 runs" in text
    assert text.count("on typo: every evaluation failed, the first with: IndexError") == 3


def test_workers_give_the_same_runs_and_survive_a_death():
    def fatal(f, bounds, budget, seed):
        os._exit(1) if seed == 0 else f([0.3])

    alone = compare(lambda x: x[0] ** 2, "pso", bounds=[(0, 1)])
    shared = compare(lambda x: x[0] ** 2, [fatal, "pso"], bounds=[(0, 1)], jobs=2)
    assert list(shared.crashes) == [("<lambda>", "fatal", 0)]
    assert np.array_equal(alone.curves("<lambda>")["pso"], shared.curves("<lambda>")["pso"])


def test_the_files(tmp_path, capsys):
    def holed(x):
        return None if x[0] == 0.5 else bowl(x)

    methods = {"=1+1": "random", "$\\bad{$": "voo"}
    comparison = compare(holed, methods, bounds=[(0, 1)], folder=tmp_path, quiet=False)
    assert str(comparison) in capsys.readouterr().out
    assert (tmp_path / "comparison.png").read_bytes().startswith(b"\x89PNG")
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    run = [row for row in rows if (row["method"], row["seed"]) == ("'=1+1", "1")]
    assert len(rows) == 48 and run[0]["value"] == run[0]["best"] == ""
    assert [float(row["best"]) for row in run[1:]] == [*comparison.curves("holed")["=1+1"][1, 1:]]


@pytest.mark.parametrize("name", RIVALS)
def test_each_rival_maximises_a_named_space_with_failures(name, tmp_path, monkeypatch, capfd):
    if RIVALS[name].missing:
        pytest.skip("it is not installed")
    monkeypatch.chdir(tmp_path)
    space = {"a": lamcts.Float(0, 1), "b": lamcts.Float(-4, 4), "c": lamcts.Choice(["x", "y"])}

    def hill(x):
        return None if x["a"] > 0.9 else -((x["a"] - 0.3) ** 2) - (x["b"] / 8 - 0.2) ** 2

    budget, state = 12 if name == "optuna-gp" else 30, np.random.get_state()[1].copy()  # noqa: NPY002
    comparison = compare(hill, name, bounds=space, maximize=True, budget=budget, seeds=1)
    run = comparison.runs["hill", name, 0]
    assert run.error is None and len(run.values) == budget
    assert np.nanmax(run.values) > run.values[0] / 2
    assert np.array_equal(np.random.get_state()[1], state)  # noqa: NPY002
    assert not os.listdir() and capfd.readouterr() == ("", "")


def test_a_rival_restarts_until_the_budget_is_spent():
    run = compare("sphere-1", "cobyqa", budget=40, seeds=1).runs["sphere-1", "cobyqa", 0]
    solved = int(np.argmax(run.values < 1e-12))
    assert len(run.values) == 40 and solved > 0 and run.values[20:].max() > 0.1


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"methods": "cma"}, "unknown: choose from lamcts.*cobyqa"),
        ({"methods": ["bo", "bo"]}, "two methods are called 'bo'"),
        ({"methods": bowl}, r"function of \(f, bounds, budget, seed\)"),
        ({"methods": []}, "methods is empty"),
        ({"problems": bowl}, "has no bounds"),
        ({"problems": bowl, "bounds": [(1, 0)]}, "put the lower one first"),
        ({"problems": "nowhere:f"}, "cannot be loaded"),
        ({"maximize": True}, "describe your own function"),
        ({"budget": 0}, "budget=0"),
        ({"seeds": [1, 1]}, "each seed once"),
        ({"seeds": 10**12}, "over the limit"),
        ({"target": {"levy": 1}}, "target names 'levy'"),
    ],
)
def test_bad_arguments_fail_before_anything_is_written(arguments, message, tmp_path):
    with pytest.raises((ValueError, TypeError, ImportError), match=message):
        compare(**arguments, folder=tmp_path / "out")
    assert not os.listdir(tmp_path)
