"""The default's own CPU time and memory in long runs of many inputs, on one thread.

    python benchmarks/scale.py

It needs the `cma` package, 5 GB of memory and Linux, whose unit of peak memory it assumes.
"""

import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np

import lamcts
from lamcts.comparison import RIVALS, speedup
from lamcts.comparison.run import perform
from lamcts.problems import Problem, synthetic

SEED = 200


def problem(name: str, dim: int) -> Problem:
    return synthetic(name, dim, rotated=dim <= 1000)


def advance(study: lamcts.Study, f: Callable[[np.ndarray], float], count: int) -> np.ndarray:
    """The CPU seconds of each ask and tell."""
    seconds = np.zeros(count)
    for i in range(count):
        began = time.thread_time()
        trial = study.ask()
        paused = time.thread_time()
        value = f(trial.x)
        resumed = time.thread_time()
        study.tell(trial, value)
        seconds[i] = paused - began + time.thread_time() - resumed
    return seconds


def long_run(name: str, dim: int, budget: int) -> tuple[np.ndarray, float]:
    """The seconds of each evaluation, and the peak bytes of the process."""
    task = problem(name, dim)
    study = lamcts.Study(task.space, budget=budget, seed=SEED)
    seconds = advance(study, task.objective(SEED), budget)
    first, best = study.trials[0].value, study.result().fun
    print(f"{task.name}, {budget:,} evaluations: {first:.3g} to {best:.3g}", flush=True)
    return seconds, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measured(name: str, dim: int, budget: int) -> float:
    with ProcessPoolExecutor(1) as fresh:
        seconds, peak = fresh.submit(long_run, name, dim, budget).result()
    print(
        f"  {1000 * seconds.mean():.2f} ms each;",
        f"last thousand over second {seconds[-1000:].sum() / seconds[1000:2000].sum():.2f};",
        f"peak {peak / 1e9:.2f} GB, {peak / (8 * dim * budget):.2f} times the points",
        flush=True,
    )
    return seconds.mean()


def batch_over_singles(dim: int) -> float:
    """From the same state, one `ask(256)` over 256 rounds of ask and tell."""
    task = problem("levy", dim)
    f = task.objective(SEED)
    batched, single = (lamcts.Study(task.space, budget=2000, seed=SEED) for _ in range(2))
    advance(batched, f, 200)
    advance(single, f, 200)
    began = time.thread_time()
    batched.ask(256)
    return (time.thread_time() - began) / advance(single, f, 256).sum()


def after_over_before_switch(name: str, rotated: bool) -> float:
    """In 100 dimensions, a budget over 2,000 leaves the Gaussian process out: its speed-up."""
    task, curves = synthetic(name, 100, rotated=rotated), []
    for budget in (2001, 2000):
        study = lamcts.Study(task.space, budget=budget, seed=SEED)
        advance(study, task.objective(SEED), 800)
        curves.append(np.minimum.accumulate([trial.value for trial in study.trials]))
    return speedup(curves[:1], curves[1:]).value


def main() -> None:
    for name in ("ackley", "rosenbrock", "rastrigin"):
        hundred = measured(name, 100, 10_000)
        rival = perform(replace(problem(name, 100), budget=10_000), RIVALS["pycma"], SEED)
        print(f"  {hundred * 10_000 / rival.own_seconds:.1f} times pycma's time", flush=True)
        print(
            f"  {measured(name, 1000, 5000) / hundred:.1f} times the time in 100 dimensions",
            flush=True,
        )
    measured("rastrigin", 10, 10_000)
    measured("levy", 6392, 40_000)
    for dim in (10, 20, 60, 1000):
        print(f"ask(256) over single trials in {dim} dimensions: {batch_over_singles(dim):.2f}")
    for name, rotated in product(("ackley", "rosenbrock", "rastrigin", "ellipsoid"), (True, False)):
        gain = after_over_before_switch(name, rotated)
        print(f"the switch on {name}{', rotated' * rotated}: {gain:.2f}", flush=True)


if __name__ == "__main__":
    main()
