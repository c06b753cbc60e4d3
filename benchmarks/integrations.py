"""Our own CPU time per trial through Optuna and scikit-learn, as a ratio to that of `optimize`.

The host's own bookkeeping is measured with its random search, and subtracted.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import optuna
from mixed_rivals import suggest
from sklearn.base import BaseEstimator
from sklearn.model_selection import RandomizedSearchCV
from threadpoolctl import threadpool_limits

from lamcts import Choice, Float, Int, optimize
from lamcts.integrations import LaMCTSSampler, LaMCTSSearchCV


def floats(count: int) -> dict:
    return {f"x{i}": Float(0, 1) for i in range(count)}


MIXED = floats(3) | {"n": Int(0, 9), "lr": Float(1e-4, 1, log=True), "c": Choice(list("abc"))}
BRANCHES = {f"only_{option}": Float(0, 1, when={"c": option}) for option in "abc"}
CASES = {
    "2 floats": (floats(2), 60),
    "mixed": (MIXED, 100),
    "conditional": (MIXED | BRANCHES, 100),
    "20 floats": (floats(20), 300),
}


def loss(x: dict) -> float:
    numbers = np.array([ord(v) % 3 if isinstance(v, str) else v for v in x.values()]) - 0.3
    return float(np.sum(numbers**2 - 0.1 * np.cos(20 * numbers)))


class Scored(BaseEstimator):
    """Accepts any settings, and costs nothing to fit."""

    def set_params(self, **x):
        self.x_ = x
        return self

    def fit(self, X, y):
        return self

    def score(self, X, y):
        return -loss(self.x_)


def through_optuna(sampler, space: dict, budget: int) -> None:
    study = optuna.create_study(sampler=sampler)
    study.optimize(lambda trial: loss(suggest(trial, space)), n_trials=budget)


def through_sklearn(search, space: dict, budget: int, seed: int) -> None:
    search(Scored(), space, n_iter=budget, cv=2, random_state=seed).fit(np.eye(4), np.ones(4))


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def measure(space: dict, budget: int, seed: int) -> list[float]:
    lists = {name: np.linspace(0, 1, 1000 if i < 2 else 2) for i, name in enumerate(space)}
    runs = [
        partial(optimize, loss, space, budget=budget, seed=seed, progress=False),
        partial(through_optuna, LaMCTSSampler(seed=seed, budget=budget), space, budget),
        partial(through_optuna, optuna.samplers.RandomSampler(seed), space, budget),
        partial(through_sklearn, LaMCTSSearchCV, space, budget, seed),
        partial(through_sklearn, RandomizedSearchCV, lists, budget, seed),
    ]
    return [seconds(run) / budget for run in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(parser.parse_args().seeds)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    measure(MIXED, 15, 0)  # imports and first calls are no part of a trial
    print("case          optimize ms   Optuna (with host)   scikit-learn (with host)")
    for name, (space, budget) in CASES.items():
        with threadpool_limits(1):
            plain, *others = np.mean([measure(space, budget, seed) for seed in seeds], axis=0)
        ratios = [
            f"{(total - host) / plain:.2f} ({total / plain:.2f})"
            for total, host in np.reshape(others, (2, 2))
        ]
        print(f"{name:14}{1000 * plain:<14.2f}{ratios[0]:21}{ratios[1]}")


if __name__ == "__main__":
    main()
