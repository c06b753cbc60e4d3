"""What workers gain on objectives that sleep for uneven times.

python benchmarks/parallel.py [--only speed|busy] [--seeds 8] [--method lamcts]

It forks, so it needs Linux.
"""

import argparse
import math
import multiprocessing
import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import lamcts
from lamcts import problems

CLASSIC = {
    "ackley-10": 200,
    "rastrigin-10": 200,
    "ackley-20": 300,
    "rastrigin-20": 300,
    "levy-20": 300,
    "rosenbrock-20": 300,
}
WORKERS = 8
MEAN_SLEEP = 0.4
RUNS_AT_ONCE = 16  # they mostly sleep


def duration(x: np.ndarray, mean: float) -> float:
    """From a quarter of the mean to seven quarters."""
    return mean * random.Random(x.tobytes()).uniform(0.25, 1.75)


def serial(name: str, seed: int, method: str) -> tuple[float, float, float]:
    """The final value, when it was found, and when the run ended. The sleeps are only added up."""
    problem = problems.get(name)
    options = {"budget": CLASSIC[name], "seed": seed, "method": method, "progress": False}
    result = lamcts.optimize(problem.objective(seed), problem.space, **options)
    clock = np.cumsum([duration(trial.x, MEAN_SLEEP) for trial in result.trials])
    return result.fun, clock[result.best.number], clock[-1]


def parallel(name: str, seed: int, target: float, method: str) -> float:
    """Seconds until `target` is reached, which is never if twice the budget does not do."""
    problem = problems.get(name)
    objective, reached = problem.objective(seed), [math.inf]

    def f(x: np.ndarray) -> float:
        time.sleep(duration(x, MEAN_SLEEP))
        if (value := objective(x)) <= target:
            reached.append(time.monotonic())
        return value

    options = {"budget": 2 * CLASSIC[name], "seed": seed, "method": method, "progress": False}
    # Threads go through the same loop as processes, and cost nothing to start.
    with ThreadPoolExecutor(WORKERS) as threads:
        began = time.monotonic()
        lamcts.optimize(f, problem.space, target=target, executor=threads, **options)
    return min(reached) - began


def median(ratios: np.ndarray) -> str:
    draws = np.median(np.random.default_rng(0).choice(ratios, (2000, len(ratios))), axis=1)
    low, high = np.percentile(draws, [5, 95])
    return f"{np.median(ratios):4.1f} ({low:.1f} to {high:.1f})"


def speed(seeds: range, method: str) -> None:
    names, numbers = zip(*[(name, seed) for name in CLASSIC for seed in seeds], strict=True)
    lamcts.optimize(sum, [(0, 1)], budget=5, method=method, progress=False)  # import before forking
    with ProcessPoolExecutor(RUNS_AT_ONCE, multiprocessing.get_context("fork")) as pool:
        finals, found, ended = np.transpose(
            list(pool.map(partial(serial, method=method), names, numbers))
        )
        took = np.array(list(pool.map(partial(parallel, method=method), names, numbers, finals)))
    print(f"How much sooner {WORKERS} workers reach the serial run's final value")
    print("Medians with 90% intervals; a run that never reaches it counts as 0")
    print(f"{'':14} {'than it ends':20} {'than it finds it':20} reached")
    for name in [*CLASSIC, "all"]:
        rows = (np.array(names) == name) | (name == "all")
        ratios = [median(moment[rows] / took[rows]) for moment in (ended, found)]
        reached = f"{np.isfinite(took[rows]).sum()} of {rows.sum()}"
        print(f"{name:14} {ratios[0]:20} {ratios[1]:20} {reached}")


def busy(workers: int, rounds: int, method: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "calls"

        def f(x: np.ndarray) -> float:
            began = time.time()
            time.sleep(random.Random(x.tobytes()).uniform(5, 15))
            with log.open("a") as file:
                file.write(f"{began} {time.time()}\n")
            return float(np.sum((x - 1) ** 2 - 10 * np.cos(2 * np.pi * (x - 1))))

        options = {"budget": workers * rounds, "seed": 0, "method": method, "progress": False}
        began = time.time()
        lamcts.optimize(f, [(-5, 5)] * 20, workers=workers, journal=f"{folder}/run", **options)
        ended = time.time()
        calls = np.loadtxt(log)
    print(f"{workers} worker processes, {len(calls)} evaluations of 5 to 15 s: share of time busy")
    for name, end in (("until the last one starts", calls[:, 0].max()), ("whole run", ended)):
        share = np.diff(np.minimum(calls, end)).sum() / (workers * (end - began))
        print(f"{name:26} {share:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["speed", "busy"])
    parser.add_argument("--method", default="lamcts")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=64, help="for busy")
    parser.add_argument("--rounds", type=int, default=14, help="evaluations for each, for busy")
    options = parser.parse_args()
    if options.only != "busy":
        speed(range(options.first_seed, options.first_seed + options.seeds), options.method)
    if options.only != "speed":
        busy(options.workers, options.rounds, options.method)


if __name__ == "__main__":
    main()
