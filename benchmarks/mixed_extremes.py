"""The two ends of mixed spaces: one integer among floats, and very many choices."""

import argparse
from dataclasses import replace

import numpy as np
from scipy.stats import ortho_group

from lamcts import Choice, Float, Int
from lamcts.comparison.run import perform
from lamcts.comparison.statistics import speedup
from lamcts.problems import Problem

DIM = 20
FLOATS = {f"x{i}": Float(-5.5, 5.5) for i in range(DIM)}
LOSSES = {
    "sphere": lambda z, turned: z @ z,
    "ellipsoid": lambda z, turned: np.geomspace(1, 100, DIM) @ turned**2,
    "cone": lambda z, turned: np.abs(turned).sum(),
    "rastrigin": lambda z, turned: np.sum(z**2 + 10 - 10 * np.cos(2 * np.pi * z)),
}


def shifted(name: str) -> Problem:
    def instance(seed: int):
        optimum = np.random.default_rng(seed).uniform(-3, 3, DIM)
        optimum[0] = round(optimum[0])
        rotation = ortho_group.rvs(DIM, random_state=seed)

        def objective(x: dict) -> float:
            z = np.array([*x.values()]) - optimum
            return LOSSES[name](z, rotation @ z)

        return objective

    return Problem(name, FLOATS, instance, 0.0, budget=300)


def sites() -> Problem:
    def instance(seed: int):
        costs = np.random.default_rng(seed).random((200, 4))
        costs -= costs.min(axis=1, keepdims=True)
        return lambda x: costs[range(200), [*x.values()]].sum()

    return Problem("sites", {f"x{i}": Choice(range(4)) for i in range(200)}, instance, budget=300)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    seeds = range(100, 100 + parser.parse_args().seeds)

    def curves(problem: Problem) -> list[np.ndarray]:
        return [np.maximum(perform(problem, "lamcts", s).curve(problem), 1e-8) for s in seeds]

    mixed, continuous = [], []
    for problem in map(shifted, LOSSES):
        mixed += curves(replace(problem, space=FLOATS | {"x0": Int(-5, 5)}))
        continuous += curves(problem)
        gain = speedup(mixed[-len(seeds) :], continuous[-len(seeds) :])
        print(f"  {problem.name}: {gain.value:.2f}", flush=True)
    print("19 floats and an integer, over 20 floats:", speedup(mixed, continuous))
    for method in ("lamcts", "genetic", "random"):
        runs = [perform(sites(), method, seed) for seed in seeds]
        regrets = [round(float(run.values.min()), 1) for run in runs]
        cost = np.mean([1000 * run.own_seconds / len(run.values) for run in runs])
        print(f"200 choices, {method}: regrets {regrets}, {cost:.1f} ms for each evaluation")


if __name__ == "__main__":
    main()
