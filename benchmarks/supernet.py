"""How well supernets rank NAS-Bench-201 cells on cluttered digits, and how fast they are searched.

python benchmarks/supernet.py study FOLDER    it resumes from what is in FOLDER
python benchmarks/supernet.py counts TABLE    parameter counts against NAS-Bench-101's table
python benchmarks/supernet.py cifar10 FOLDER  a few steps of that preset, on random images
"""

import argparse
import json
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy import stats
from supernet_task import cluttered_digits

import lamcts
from lamcts.comparison.statistics import median
from lamcts.nas import NasBench201, load_benchmark
from lamcts.nas.spaces.nasnet import LANET
from lamcts.nas.supernet import (
    PRESETS,
    Pipeline,
    Recipe,
    accuracy,
    build_network,
    count_parameters,
    load_data,
    train,
    train_supernet,
)

SPACE, CHANNELS, CELLS = NasBench201(), 8, 3
SCRATCH, ONE_SHOT, FEW_SHOT = Recipe(epochs=5), Recipe(epochs=30), Recipe(epochs=8, rate=0.05)
REPEATS, SEARCHES, WINNERS, QUERIES, PATIENCE = 3, 9, 3, 100, 200


class Measurements:
    """Each is made once, and kept with its CPU seconds."""

    def __init__(self, folder: Path) -> None:
        self.data, self.path = cluttered_digits(), folder / "measurements.jsonl"
        folder.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        rows = map(json.loads, self.path.read_text().splitlines())
        self.known = {(kind, cell): value for kind, cell, value, _ in rows}
        shape = self.data.shape(CHANNELS, CELLS)
        one_shot = train_supernet(SPACE, self.data, shape, ONE_SHOT, folder=folder)
        print(f"one-shot trained after {time.process_time():.0f} CPU s")
        few_shot = one_shot.split(self.data, FEW_SHOT, folder=folder)
        print(f"few-shot trained after {time.process_time():.0f} CPU s")
        self.supernets = {"one-shot": one_shot, "few-shot": few_shot}

    def score(self, cell, kind: str = "few-shot") -> float:
        return self._once(kind, cell, lambda: self.supernets[kind](cell))

    def truth(self, cell, seed: int = 0) -> float:
        def measure() -> float:
            network = build_network(cell, self.data.shape(CHANNELS, CELLS), seed)
            train(network, self.data, SCRATCH, seed=seed)
            return accuracy(network, self.data.test)

        return self._once(f"seed {seed}", cell, measure)

    def _once(self, kind: str, cell, measure) -> float:
        key = kind, str(cell)
        if key not in self.known:
            start = time.process_time()
            self.known[key] = measure()
            with self.path.open("a") as file:
                print(json.dumps([*key, self.known[key], time.process_time() - start]), file=file)
        return self.known[key]


def random_cells(n: int, seed: int) -> list:
    codes = SPACE.draw(3 * n, np.random.default_rng(seed))
    return list(dict.fromkeys(map(SPACE.build, codes)))[:n]


def interval(statistic, *samples, paired: bool = True) -> str:
    """With a 90% bootstrap interval."""
    low, high = stats.bootstrap(
        samples,
        statistic,
        n_resamples=1000,
        paired=paired,
        vectorized=False,
        confidence_level=0.9,
        method="percentile",
        rng=0,
    ).confidence_interval
    return f"{statistic(*map(np.array, samples)):.2f} ({low:.2f} to {high:.2f})"


def tau(a, b) -> float:
    return stats.kendalltau(a, b).statistic


def ranking(study: Measurements, cells: list) -> None:
    truths = [100 * study.truth(cell) for cell in cells]
    gaps = [100 * (study.truth(cell, 1) - study.truth(cell)) for cell in cells[:REPEATS]]
    print(f"test accuracy from {min(truths):.1f} to {max(truths):.1f}")
    print("deviation between cells", interval(lambda x: x.std(ddof=1), truths))
    print("deviation between seeds", interval(lambda x: np.sqrt((x**2).mean() / 2), gaps))
    one, few = ([study.score(cell, kind) for cell in cells] for kind in study.supernets)
    shape = study.data.shape(CHANNELS, CELLS)
    sizes = [count_parameters(build_network(cell, shape)) for cell in cells]
    for name, scores in (("one-shot", one), ("few-shot", few), ("parameter count", sizes)):
        print(f"tau of {name}", interval(tau, scores, truths))
    print(
        "few-shot less one-shot", interval(lambda a, b, t: tau(a, t) - tau(b, t), few, one, truths)
    )


def searching(study: Measurements) -> None:
    """All searches race one random search, which saves most of the queries."""
    level = max(study.score(cell) for cell in random_cells(500, seed=1))
    needed = []
    for seed in range(SEARCHES):
        result = lamcts.optimize(
            study.score, SPACE, budget=PATIENCE, seed=seed, maximize=True, target=level
        )
        needed.append(result.nfev if result.fun >= level else np.inf)
    print("queries to match random search's best of 500", median(needed), sorted(needed))


def winning(study: Measurements, cells: list) -> None:
    found = [
        lamcts.optimize(study.score, SPACE, budget=QUERIES, seed=seed, maximize=True).x
        for seed in range(WINNERS)
    ]
    winners = [100 * study.truth(cell, seed) for seed, cell in enumerate(found)]
    truths = [100 * study.truth(cell) for cell in cells]
    print(f"{len(set(found))} different winners", np.round(winners, 1))
    print("winners", interval(np.mean, winners), "random", interval(np.median, truths))
    print("lead", interval(lambda w, t: w.mean() - np.median(t), winners, truths, paired=False))


def whole_study(folder: Path, truths: int) -> None:
    study, cells = Measurements(folder), random_cells(truths, seed=0)
    ranking(study, cells)
    searching(study)
    winning(study, cells)


def cifar10(folder: Path) -> None:
    """At full size, but an epoch is one batch of a dozen images or fewer."""
    images = np.random.default_rng(0).integers(256, size=(14, 32, 32, 3), dtype=np.uint8)
    parts = zip(np.split(images, [10, 12]), (range(10), range(2), range(2)), strict=True)
    pairs, validation, test = parts
    data, plan = load_data(pairs, validation=validation, test=test), PRESETS["cifar10"]
    epochs = {"one_shot": 2, "few_shot": 1, "final": 2}
    recipes = {name: replace(getattr(plan, name), epochs=n) for name, n in epochs.items()}
    pipeline = Pipeline(data, replace(plan, **recipes), folder)
    result = lamcts.optimize(pipeline.supernet(), pipeline.space, budget=2, seed=0, maximize=True)
    print(f"{result.nfev - result.failures.total()} queries succeeded")
    print(f"trained LaNet, with {count_parameters(pipeline.finish(LANET).network):,} parameters")


def counts(table: Path) -> None:
    benchmark = load_benchmark("nasbench101", table)
    cells = list(map(benchmark.space.build, benchmark.space.draw(1000, np.random.default_rng(0))))
    with torch.device("meta"):
        equal = [count_parameters(build_network(c)) == benchmark.parameters(c) for c in cells]
    print(f"{sum(equal)} of {len(cells)} parameter counts equal the table's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["study", "counts", "cifar10"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--cells", type=int, default=40, help="to train as ground truth")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    study = partial(whole_study, truths=arguments.cells)
    {"study": study, "counts": counts, "cifar10": cifar10}[arguments.part](arguments.path)
    print(f"{time.process_time():.0f} CPU s")


if __name__ == "__main__":
    main()
