import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact

import lamcts
from lamcts.report.ranges import _chances


def explained(f, bounds, budget=60, method="random", seed=0, **options):
    result = lamcts.optimize(f, bounds, budget=budget, method=method, seed=seed, **options)
    return re.sub(r"\n(?!- ) *", " ", result.explain())


def ranges(text):
    found = re.findall(r"- (\S+) \(.*?: good when it is from (\S+) to (\S+)\. ", text)
    return {name: (float(low), float(high)) for name, low, high in found}


def named(text):
    return set(re.findall(r"- (\S+) \(", text))


@pytest.mark.parametrize("method", ["random", "cmaes", "lamcts"])
@pytest.mark.parametrize("seed", [0, 1])
def test_claims_nothing_on_pure_noise_with_random_failures(method, seed):
    rng = np.random.default_rng(seed)

    def noise(x):
        return rng.normal() if rng.random() > 0.2 else None

    text = explained(noise, [(0, 1)] * 4, method=method, seed=seed)
    assert "No pattern shows" in text
    assert "gather" not in text


@pytest.mark.parametrize("sign", [1, -1])
def test_names_the_inputs_that_matter_with_ranges_in_the_users_units(sign):
    def f(x):
        return sign * (((x[1] - 30) / 100) ** 2 + (x[3] - 0.8) ** 2)

    text = explained(f, [(7, 7), (0, 100), (0, 1), (0, 1)], maximize=sign < 0)
    assert named(text) == {"x[1]", "x[3]"}
    (low, high), (bottom, top) = ranges(text)["x[1]"], ranges(text)["x[3]"]
    assert 5 < low < 30 < high < 55
    assert 0.55 < bottom < 0.8 < top
    assert "No effect could be shown for x[2]," in text


def test_an_idle_input_is_not_named_although_the_search_narrowed_it():
    text = explained(lambda x: ((x[:2] - 0.3) ** 2).sum(), [(0, 1)] * 5, 200, "cmaes")
    assert named(text) == {"x[0]", "x[1]"}


def test_finds_two_inputs_among_a_hundred():
    text = explained(lambda x: x[17] + 2 * (x[80] - 0.2) ** 2, [(0, 1)] * 100, 80)
    assert named(text) == {"x[17]", "x[80]"}


def test_speaks_of_log_scales_and_choices():
    space = {"lr": lamcts.Float(1e-6, 1, log=True), "solver": lamcts.Choice(["a", "b", "c"])}
    text = explained(lambda p: (np.log10(p["lr"]) + 4) ** 2 + 9 * (p["solver"] != "c"), space)
    low, high = ranges(text)["lr"]
    assert 1e-6 < low < 1e-4 < high < 1e-2
    assert re.search(r"- solver .*: good when it is c\. ", text)


def test_says_where_failures_gather():
    text = explained(lambda x: 1 / 0 if x[1] > 7 else x[0], [(0, 10)] * 3)
    assert "ZeroDivisionError" in text
    assert 7 < float(re.search(r"Failures gather where x\[1\] is from (\S+)", text)[1]) < 7.6


def test_says_when_the_best_point_is_at_a_bound():
    assert "at its bound" in explained(lambda x: x[0], [(0, 1)] * 2, x0=[0, 0.5])
    assert "at its bound" not in explained(lambda x: abs(x[0] - 0.4), [(0, 1)] * 2)


@pytest.mark.parametrize(
    ("f", "budget", "words"),
    [
        (sum, 5, "takes 15 successful trials that lie apart, and this run has 5"),
        (lambda x: 3, 30, "all have the same value"),
        (lambda x: None, 5, "no best point after 5 trials. 5 trials failed with: returned None"),
    ],
)
def test_says_why_there_is_nothing_to_say(f, budget, words):
    assert words in explained(f, [(0, 1)] * 2, budget)


def test_a_failed_fit_is_reported(monkeypatch):
    def fail(*arguments):
        raise np.linalg.LinAlgError("not positive definite")

    monkeypatch.setattr("lamcts.models.gp.GaussianProcess.fit", fail)
    assert "No model could be fitted" in explained(sum, [(0, 1)] * 2)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=40))
def test_the_chance_of_gathered_failures_is_never_understated(trials):
    inside, failed = np.array(trials).T
    table = [[(a & b).sum() for b in (failed, ~failed)] for a in (inside, ~inside)]
    exact = fisher_exact(table, alternative="greater").pvalue
    assert _chances(inside[None], failed)[0] >= exact * (1 - 1e-9)


def test_words_need_neither_matplotlib_nor_pandas():
    script = (
        "import sys, lamcts\n"
        "result = lamcts.optimize(sum, [(0, 1)] * 2, budget=30, method='random', seed=0)\n"
        "assert 'These inputs matter' in result.explain()\n"
        "assert not {'matplotlib', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_last_digits_of_a_converged_run_are_not_put_down_to_idle_inputs():
    for seed in range(3):
        result = lamcts.optimize(
            lambda x: ((x[:3] - 1.3) ** 2) @ [1, 2, 3], [(-5, 5)] * 8, budget=100, seed=seed
        )
        named = set(re.findall(r"^- x\[(\d)\]", result.explain(), re.MULTILINE))
        assert named
        assert named <= {"0", "1", "2"}
