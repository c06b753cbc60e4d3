"""The speed-up in the hypervolume that is still missing, with several objectives.

    python benchmarks/objectives.py --data nasbench201.csv.gz

ZDT and DTLZ have 6 inputs, and the optimum of those that set the distance from the front is moved
for each seed. No method is told the reference point. Rivals' runs are cached.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import moocore
import numpy as np
from contest import CALLS_PER_DIMENSION, Clock, contest, optuna_trials, parser

import lamcts
from lamcts.space import as_space

DIM = 6
BUDGET = CALLS_PER_DIMENSION * DIM


@dataclass
class Instance:
    """`front` holds the true front, and `decode` turns a rival's point into an `x`."""

    f: Callable[[Any], Any]
    front: np.ndarray
    reference: np.ndarray
    space: Any
    start: np.ndarray
    decode: Callable[[np.ndarray], Any] = np.asarray

    def curve(self, values: list) -> np.ndarray:
        volume = moocore.Hypervolume(self.reference)
        reached = np.array([volume(np.array(values[: n + 1])) for n in range(BUDGET)])
        return np.maximum(1 - reached / volume(self.front), 0)


def zdt(number: int, x: np.ndarray, away: np.ndarray) -> list[float]:
    g = 1 + 9 * np.abs(away[1:]).mean()
    ratio = x[0] / g
    shape = 1 - ratio**2 if number == 2 else 1 - np.sqrt(ratio)
    return [x[0], g * (shape - (number == 3) * ratio * np.sin(10 * np.pi * x[0]))]


def dtlz2(objectives: int, x: np.ndarray, away: np.ndarray) -> np.ndarray:
    angles, g = x[: objectives - 1] * np.pi / 2, (away[objectives - 1 :] ** 2).sum()
    return (1 + g) * np.cumprod([1, *np.cos(angles)]) * np.append(np.sin(angles), 1)


def dtlz7(x: np.ndarray, away: np.ndarray) -> list[float]:
    g = 2 + 9 * np.abs(away[2:]).mean()
    return [x[0], x[1], 3 * g - (x[:2] * (1 + np.sin(3 * np.pi * x[:2]))).sum()]


def shifted(function: Callable, seed: int) -> Instance:
    """The reference lies half of the front's extent beyond its worst values."""
    rng = np.random.default_rng([3, seed])
    optimum = rng.uniform(0.15, 0.85, DIM)
    spread = np.clip(rng.uniform(-0.02, 1.02, (20_000, DIM)), 0, 1)
    front = moocore.filter_dominated(np.array([function(x, np.zeros(DIM)) for x in spread]))
    reference = front.max(axis=0) + 0.5 * np.ptp(front, axis=0)
    cube, centre = [(0, 1)] * DIM, np.full(DIM, 0.5)
    return Instance(lambda x: function(x, x - optimum), front, reference, cube, centre)


def cells(benchmark: Any, seed: int) -> Instance:
    """Validation error against size. The reference is the median error and the largest size."""
    accuracy, space = benchmark.objective(seed), benchmark.space
    everything = np.column_stack([1 - accuracy.values, benchmark.table.parameters])
    return Instance(
        lambda cell: [1 - accuracy(cell), benchmark.parameters(cell)],
        moocore.filter_dominated(everything),
        np.array([np.median(everything[:, 0]), everything[:, 1].max()]),
        space,
        np.random.default_rng([3, seed]).integers(5, size=DIM),
        space.build,
    )


def ours(method: str, instance: Instance, seed: int, clock: Clock) -> np.ndarray:
    result = lamcts.optimize(
        instance.f,
        instance.space,
        budget=BUDGET,
        seed=seed,
        method=method,
        maximize=[False] * len(instance.reference),
        x0=instance.decode(instance.start),
        progress=False,
    )
    with clock:
        return instance.curve([trial.values for trial in result.trials])


def optuna(sampler: str, instance: Instance, seed: int, clock: Clock) -> np.ndarray:
    trials, values = optuna_trials(sampler, seed, instance.start, len(instance.reference)), []
    space = as_space(instance.space)
    while len(values) < BUDGET:
        study, trial, point = next(trials)
        if space.objection(x := instance.decode(point)):  # an invalid cell costs nothing
            study.tell(trial, instance.reference.tolist())
        else:
            values.append(list(instance.f(x)))
            study.tell(trial, values[-1])
    with clock:
        return instance.curve(values)


PROBLEMS = {
    **{f"zdt{n}": partial(shifted, partial(zdt, n)) for n in (1, 2, 3)},
    **{f"dtlz2-{m}": partial(shifted, partial(dtlz2, m)) for m in (2, 3)},
    "dtlz7-3": partial(shifted, dtlz7),
}
OURS = {"ours": partial(ours, "lamcts"), "no-tree": partial(ours, "local")}
RIVALS = {
    "optuna-nsga2": partial(optuna, "NSGAIISampler"),
    "optuna-tpe": partial(optuna, "TPESampler"),
    "optuna-gp": partial(optuna, "GPSampler"),
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--data", type=Path, help="the NAS-Bench-201 table, as gzipped CSV")
    options = arguments.parse_args()
    if options.data:
        benchmark = lamcts.nas.load_benchmark("nasbench201", options.data)
        PROBLEMS["nasbench201"] = partial(cells, benchmark)
    contest(options, PROBLEMS, OURS, RIVALS)
