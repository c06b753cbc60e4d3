"""The search figures in docs/nas.md.

    python benchmarks/nas.py 101|penalty|201|encoding FOLDER [--seeds N] [--methods A B]

FOLDER holds nasbench101.npz, nasbench201.csv.gz and fcnet_hpolib.csv.gz.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import lamcts
from lamcts.nas import Encoding, RegularizedEvolution, load_benchmark

SETTINGS = {
    "evolution-10-3": RegularizedEvolution(10, 3),
    "evolution-50-10": RegularizedEvolution(50, 10),
}


def curves(space, objective, goal, budget, method, seeds):
    """The best value after each query, `(seeds, budget)`. A run ends once it is at its goal."""
    rows = []
    for seed in seeds:
        f, settings = objective(seed), SETTINGS.get(method, method)
        result = lamcts.optimize(
            f, space, budget=budget, seed=seed, method=settings, maximize=True, target=goal(f)
        )
        best = np.maximum.accumulate([trial.value for trial in result.trials])
        rows.append(np.pad(best, (0, budget - len(best)), mode="edge"))
    return np.array(rows)


def resampled(runs):
    return np.random.default_rng(0).integers(runs, size=(500, runs))


def queries_to(goal, runs):
    """The median with its 90% interval, and how many runs arrive."""
    arrived = runs[:, -1] >= goal
    queries = np.where(arrived, (runs < goal).sum(axis=1) + 1, np.inf)
    medians = np.median(queries[resampled(len(runs))], axis=1)
    low, high = np.quantile(medians, [0.05, 0.95], method="nearest")
    return f"{np.median(queries):.0f} ({low:.0f} to {high:.0f}), {arrived.sum()}/{len(runs)} runs"


def mean_at(queries, runs):
    values = 100 * runs[:, queries - 1]
    return f"{queries}: {values.mean():.3f} ± {values.std(ddof=1) / np.sqrt(len(values)):.3f}"


def accuracy(folder, methods, seeds, budget):
    table = load_benchmark("nasbench101", folder / "nasbench101.npz")
    for method in methods:
        began = time.process_time()
        runs = curves(table.space, table.objective, lambda f: f.best, budget, method, seeds)
        means = [mean_at(n, runs) for n in (150, 400, 500, 1000) if n <= budget]
        cost = f"{time.process_time() - began:.0f} CPU s"
        print(method, *means, f"optimum: {queries_to(table.best, runs)}", cost, sep=" | ")


def penalty(folder, methods, seeds, budget):
    table = load_benchmark("nasbench101", folder / "nasbench101.npz")
    millions = table.table.parameters / 1e6
    penalties = {
        "0.02 points a million": 2e-4 * millions,
        "0.1 points a million": 1e-3 * millions,
        "0.5 points a doubling": 5e-3 * np.log2(millions),
        "over 5 million": 0.5 * (millions > 5),
    }
    for name, cost in penalties.items():
        f = replace(table.objective(0), values=table.table.test - cost)
        third = np.sort(f.values)[-3]
        for method in methods:
            runs = curves(
                table.space, lambda _, f=f: f, lambda _, t=third: t, budget, method, seeds
            )
            print(name, method, f"top three: {queries_to(third, runs)}", sep=" | ")


def matching(name, space, objective, goal, methods, seeds, budget):
    """How many queries each method needs for the mean that an evolution has at its budget."""
    runs = {method: curves(space, objective, goal, budget, method, seeds) for method in methods}
    rivals = [method for method in methods if "evolution" in method]
    for queries in (budget // 4, budget // 2, budget):
        rival = max(rivals, key=lambda method: runs[method][:, queries - 1].mean())
        for method in (method for method in methods if method not in rivals):
            ours, theirs = runs[method], runs[rival][:, queries - 1]
            needed = [
                (ours[some].mean(axis=0) < theirs[some].mean()).sum() + 1
                for some in (slice(None), *resampled(len(seeds)))
            ]
            low, high = np.quantile(needed[1:], [0.05, 0.95])
            rivalry = f"{rival} has {theirs.mean():.5f} at {queries}"
            print(name, rivalry, f"{method} at {needed[0]} ({low:.0f} to {high:.0f})", sep=" | ")


def small_cells(folder, methods, seeds, budget):
    for name in ("cifar10", "cifar100", "imagenet16"):
        table = load_benchmark(f"nasbench201-{name}", folder / "nasbench201.csv.gz")
        matching(name, table.space, table.objective, lambda f: f.best, methods, seeds, budget)


def encoding(folder, methods, seeds, budget):
    """Fully connected networks, given as nine lists of options and nothing else."""
    import pandas as pd

    frame = pd.read_csv(folder / "fcnet_hpolib.csv.gz")
    names = list(frame.columns[:9])
    space = Encoding({name: frame[name].unique().tolist() for name in names})
    for task in frame.columns[9:]:
        scores = dict(zip(map(tuple, frame[names].values), -np.log10(frame[task]), strict=True))
        best = max(scores.values())

        def objective(seed, scores=scores):
            return lambda x: scores[tuple(x.values())]

        matching(task, space, objective, lambda _, best=best: best, methods, seeds, budget)


SUITES = {
    "101": (accuracy, 1200),
    "penalty": (penalty, 500),
    "201": (small_cells, 200),
    "encoding": (encoding, 200),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--methods", nargs="+", default=["lamcts", "local", "regularized-evolution"]
    )
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--budget", type=int)
    given = parser.parse_args()
    suite, budget = SUITES[given.suite]
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    suite(given.folder, given.methods, seeds, given.budget or budget)
