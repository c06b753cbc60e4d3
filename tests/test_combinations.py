"""What always holds, whichever features a run combines.

For a deeper search, set LAMCTS_EXAMPLES to more than the usual 40.
"""

import math
import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint

import lamcts
from lamcts import Choice, Float, Int
from lamcts.methods import ARCHITECTURE_METHODS, METHODS
from lamcts.nas import Encoding
from lamcts.study import read_journal


@dataclass(frozen=True)
class Domain:
    """A space, with its own account of what lies inside. `two` reads two numbers off an `x`."""

    bounds: object
    two: object
    contains: object
    weights: list | None = None  # of the sum of those two
    members: tuple = ()


def is_mixed(x):
    momentum = 0 <= x["momentum"] <= 1 if x["solver"] == "sgd" else "momentum" not in x
    layers = type(x["layers"]) is int and 1 <= x["layers"] <= 8
    return 0 <= x["a"] <= 1 and 0 <= x["b"] <= 1 and 1e-5 <= x["lr"] <= 1 and layers and momentum


DOMAINS = {
    "box": Domain(
        [(0, 1e6), (2, 2), (0, 1e-3), (-5, 5)],
        lambda x: (x[0] / 1e6, x[2] / 1e-3),
        lambda x: 0 <= x[0] <= 1e6 and x[1] == 2 and 0 <= x[2] <= 1e-3 and abs(x[3]) <= 5,
        [1e-6, 0, 1e3, 0],
    ),
    "floats": Domain(
        {"b": Float(0, 1), "a": Float(0, 1)},
        lambda x: (x["b"], x["a"]),
        lambda x: list(x) == ["b", "a"] and all(0 <= value <= 1 for value in x.values()),
        [1, 1],
    ),
    "mixed": Domain(
        {
            "a": Float(0, 1),
            "b": Float(0, 1, step=0.05),
            "lr": Float(1e-5, 1, log=True),
            "layers": Int(1, 8),
            "solver": Choice(["sgd", "adam", None]),
            "momentum": Float(0, 1, when={"solver": "sgd"}),
        },
        lambda x: (x["a"], x["b"]),
        is_mixed,
        [1, 1, 0, 0, 0, 0],
    ),
    "finite": Domain(
        {"i": Int(0, 4), "j": Choice([0, 1, 4])},
        lambda x: (x["i"] / 4, x["j"] / 4),
        lambda x: x["i"] in range(5) and x["j"] in (0, 1, 4),
        [0.25, 0.25],
        tuple({"i": i, "j": j} for i in range(5) for j in (0, 1, 4)),
    ),
    "architectures": Domain(
        Encoding(
            {"i": range(9), "j": range(9), "op": ["conv", "pool", "none"]},
            valid=lambda x: x["op"] != "none" or x["i"] > 2,
        ),
        lambda x: (x["i"] / 8, x["j"] / 8),
        lambda x: {x["i"], x["j"]} <= set(range(9)) and (x["op"] != "none" or x["i"] > 2),
    ),
}
FAILURES = [math.nan, None, math.inf, RuntimeError("diverged")]


@dataclass(frozen=True)
class Case:
    """Without `batches` it runs through `optimize`, and with them through a `Study`."""

    space: str
    method: str
    known: str | None
    measured: bool
    maximize: tuple
    noisy: bool
    fails: str | None
    units: tuple
    budget: int
    batches: tuple
    stop: int
    torn: bool
    seed: int

    @property
    def domain(self):
        return DOMAINS[self.space]

    def allows(self, x):
        total = sum(self.domain.two(x))
        return {None: True, "equality": abs(total - 1) < 1e-8}.get(self.known, total <= 1 + 1e-12)

    def options(self, journal):
        low = 1 if self.known == "equality" else -np.inf
        if self.known == "predicate":
            constraints = [lambda x: sum(self.domain.two(x)) <= 1]
        else:
            constraints = self.known and [LinearConstraint(self.domain.weights, low, 1)]
        chosen = {name: getattr(self, name) for name in ("method", "budget", "seed", "noisy")}
        return chosen | {"maximize": self.maximize, "constraints": constraints, "journal": journal}


@st.composite
def cases(draw):
    def one_of(*options):
        return options[rng.integers(len(options))]

    # Hypothesis's own draws resemble one another, and a few dozen cases must differ.
    seed = draw(st.integers(0, 2**32))
    rng = np.random.default_rng(seed)
    space = one_of(*DOMAINS)
    others = METHODS | ARCHITECTURE_METHODS if space == "architectures" else METHODS
    method = one_of("lamcts", one_of(*(name for name in others if name != "botorch")))
    plain = [False] * (1 if method == "lamcts" else 7)
    linear = ["sum", "equality"] if DOMAINS[space].weights else []
    budget = one_of(1, 7, 20, 30, 45)
    return Case(
        space=space,
        method=method,
        known=one_of(None, one_of("predicate", *linear)),
        measured=one_of(False, False, True),
        maximize=tuple(one_of(False, True) for _ in range(1 + one_of(*plain, False, True))),
        noisy=one_of(*plain, False, True),
        fails=one_of(None, None, "in a region", "now and then", "at first", "always"),
        units=one_of((1, 0), (1e-12, 0), (1e150, 0), (1, 1e9), (0, 7)),
        budget=budget,
        batches=one_of((), (), (1, 2), (5,), (3, 20)),
        stop=int(rng.integers(budget)),
        torn=one_of(False, True),
        seed=seed,
    )


class Experiment:
    """The `f` of a case. It keeps each call, with its values and whether it is feasible."""

    def __init__(self, case):
        self.case, self.calls, self.stop = case, [], None

    def __call__(self, x):
        case, n, (a, b) = self.case, len(self.calls), self.case.domain.two(x)
        if n == self.stop:
            self.stop = None
            raise KeyboardInterrupt
        if not (case.domain.contains(x) and case.allows(x)):
            pytest.fail(f"f got {x}")  # an assertion would be taken for a failed trial
        failing = {"in a region": a > 0.45, "now and then": n % 3 == 1, "at first": n < 6}
        if failing.get(case.fails, case.fails == "always"):
            self.calls.append((repr_of(x), (), False))
            return FAILURES[n % len(FAILURES)]
        noise = np.random.default_rng([case.seed, n]).normal(0, 0.05) * case.noisy
        losses = np.array([(a - 0.3) ** 2 + (b - 0.6) ** 2, abs(a - 0.8)])[: len(case.maximize)]
        values = tuple((case.units[0] * (losses + noise) + case.units[1]).tolist())
        self.calls.append((repr_of(x), values, not case.measured or b <= 0.4))
        return {"value": values, "constraints": [b - 0.4] * case.measured}


def repr_of(x):
    return repr(x if isinstance(x, dict) else x.tolist())


def run(case, f, journal):
    """Until the budget is spent or `f` is interrupted."""
    if not case.batches:
        return lamcts.optimize(f, case.domain.bounds, **case.options(journal))
    with lamcts.Study(case.domain.bounds, **case.options(journal)) as study:
        sizes, waiting = cycle(case.batches), []
        with suppress(KeyboardInterrupt):
            while left := case.budget - len(f.calls):
                with suppress(lamcts.Exhausted):
                    if room := min(next(sizes), left - len(waiting)):
                        waiting += study.ask(room)
                if not waiting:
                    break
                for _ in range(1 + len(waiting) // 2):  # the latest first, and not all
                    study.tell(waiting[-1], f(waiting.pop().x))
        return study.result()


def check_history(case, result, calls):
    members = sum(map(case.allows, case.domain.members))
    if case.noisy or not members:
        members = math.inf
    assert result.nfev == len(calls) == min(case.budget, members)
    history = [(repr_of(trial.x), trial.values, trial.feasible) for trial in result.trials]
    assert sorted(history) == sorted(calls)
    assert case.noisy or len({x for x, _, _ in calls}) == len(calls)


def check_best(case, result, calls):
    feasible = [(x, values) for x, values, is_feasible in calls if is_feasible]
    assert result.success == bool(feasible)
    if not feasible:
        return
    assert np.isfinite(result.fun).all()
    assert (repr_of(result.x), result.best.values) in feasible
    if not case.noisy:
        assert tuple(np.ravel(result.fun)) == result.best.values
        signs = np.where(case.maximize, -1, 1)
        gains = signs * (result.best.values - np.array([values for _, values in feasible]))
        assert not ((gains >= 0).all(axis=1) & (gains > 0).any(axis=1)).any()


@settings(
    max_examples=int(os.environ.get("LAMCTS_EXAMPLES", "40")),
    deadline=None,
    derandomize=True,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(cases())
def test_the_rules_hold_through_an_interruption(case):
    f = Experiment(case)
    special = case.noisy or len(case.maximize) > 1
    if special and case.method not in ("lamcts", "local", "random", "grid"):
        with pytest.raises(ValueError, match=f"{case.method}.* cannot honour"):
            run(case, f, None)
        assert f.calls == []
        return
    with tempfile.TemporaryDirectory() as folder:
        journal, f.stop = Path(folder, "run.jsonl"), case.stop
        check_best(case, run(case, f, journal), f.calls)
        if case.torn:
            journal.write_bytes(journal.read_bytes() + b'{"event": "tell", "tri')
        result = run(case, f, journal)
        stored = read_journal(journal).result()
    check_history(case, result, f.calls)
    check_best(case, result, f.calls)
    assert [trial.values for trial in stored.trials] == [trial.values for trial in result.trials]
    if not case.batches:
        run(case, unbroken := Experiment(case), None)
        assert unbroken.calls == f.calls
