"""What the benchmarks of constraints, noise and several objectives share."""

import argparse
import re
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pooch
from threadpoolctl import threadpool_limits

from lamcts.comparison import speedup

CALLS_PER_DIMENSION = 20
SLOW = ("optuna-gp", "bads")


def parser(description: str) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    made.add_argument("problems", nargs="?", default="", help="a pattern for their names")
    made.add_argument("--first-seed", type=int, default=100)
    made.add_argument("--seeds", type=int, default=3)
    made.add_argument("--slow-seeds", type=int, default=1, help=f"for {' and '.join(SLOW)}")
    made.add_argument("--slow-problems", default="", help="a pattern: they run only on these")
    made.add_argument("--cache", type=Path, default=pooch.os_cache("lamcts") / "contest")
    made.add_argument("--methods", default="", help="a pattern: run only these, and the cached")
    return made


class Clock:
    """The CPU time of a run, less what is spent inside `with clock:`."""

    def __init__(self) -> None:
        self._began = time.process_time()

    def __enter__(self) -> None:
        self._paused = time.process_time()

    def __exit__(self, *exception: object) -> None:
        self._began += time.process_time() - self._paused

    @property
    def seconds(self) -> float:
        return time.process_time() - self._began


def contest(
    options: argparse.Namespace,
    problems: dict[str, Callable],
    ours: dict[str, Callable],
    rivals: dict[str, Callable],
    floor: float | None = 0.0,
    solved: float = 0.0,
) -> None:
    """Print the speed-up of the first of `ours`. Without a `floor`, it is the best value found.

    A problem takes a seed and gives an instance. A method takes an instance, a seed and a
    `Clock`, and gives a falling curve.
    """
    warnings.simplefilter("ignore")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    chosen = [name for name in problems if re.search(options.problems, name)]
    runs: dict[str, dict] = {method: {} for method in ours | rivals}
    for seed, name in ((seed, name) for seed in seeds for name in chosen):
        instance, found = problems[name](seed), {}
        spared = seed >= seeds[0] + options.slow_seeds or not re.search(options.slow_problems, name)
        for method, run in (ours | rivals).items():
            path = options.cache / f"{method}@{name}@{seed}.npy"
            if method in rivals and path.exists():
                found[method] = np.load(path)
            elif re.search(options.methods, method) and not (spared and method in SLOW):
                with threadpool_limits(1):
                    clock = Clock()
                    curve = run(instance, seed, clock)
                    found[method] = np.append(curve, clock.seconds)
                if method in rivals:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    np.save(path, found[method])
        least = min(data[-2] for data in found.values()) if floor is None else floor
        for method, data in found.items():
            regret = np.maximum(data[:-1] - (least if least < np.inf else 0), solved)
            runs[method][name, seed] = regret, data[-1]
    first, *others = runs
    print(f"{'speed-up [90%] (pairs)':22}", *(f"{method:23}" for method in others))
    for title, names in [*((name, [name]) for name in chosen), ("all", chosen)]:
        cells = (_gain(list(_pairs(runs[first], runs[other], names))) for other in others)
        print(f"{title:22}", *(f"{cell:23}" for cell in cells))
    cells = (_cpu(list(_pairs(runs[first], runs[other], chosen))) for other in others)
    print(f"{'our share of its CPU':22}", *(f"{cell:23}" for cell in cells))


def _pairs(ours: dict, theirs: dict, names: list[str]) -> Iterator[tuple]:
    return ((ours[key], theirs[key]) for key in ours if key in theirs and key[0] in names)


def _gain(pairs: list[tuple]) -> str:
    if not pairs:
        return "-"
    gain = speedup([a[0] for a, _ in pairs], [b[0] for _, b in pairs])
    return f"{gain.value:.2f} [{gain.low:.2f}, {gain.high:.2f}] ({gain.pairs})"


def _cpu(pairs: list[tuple]) -> str:
    return f"{sum(a[1] for a, _ in pairs) / sum(b[1] for _, b in pairs):.3f}" if pairs else "-"


def optuna_trials(sampler: str, seed: int, start: np.ndarray, objectives: int = 1) -> Iterator:
    """A study, and trial after trial with its point in the unit cube, the first at `start`."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    # Its default of 50 members would leave these budgets two generations.
    settings = {"population_size": 15} if sampler == "NSGAIISampler" else {}
    study = optuna.create_study(
        sampler=getattr(optuna.samplers, sampler)(seed=seed, **settings),
        directions=["minimize"] * objectives,
    )
    names = [f"x{i}" for i in range(len(start))]
    study.enqueue_trial(dict(zip(names, start.tolist(), strict=True)))
    while True:
        trial = study.ask()
        if start.dtype.kind == "i":  # the five operations of NAS-Bench-201
            yield study, trial, np.array([trial.suggest_categorical(n, range(5)) for n in names])
        else:
            yield study, trial, np.array([trial.suggest_float(n, 0, 1) for n in names])
