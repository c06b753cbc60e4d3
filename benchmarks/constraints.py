"""The speed-up in the best feasible value, with constraints that are measured with the objective.

    python benchmarks/constraints.py --slow-problems 'coco(07|19|32|43)|vessel|spring|beam'

All methods work on the unit cube and start at the same point. A constraint counts as met up to
1e-6, which COBYQA needs, and regret under COCO's last target of 1e-8 as solved. Rivals' runs
are cached.
"""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from contest import CALLS_PER_DIMENSION, Clock, contest, optuna_trials, parser
from scipy.optimize import NonlinearConstraint, minimize

import lamcts

TOLERANCE = 1e-6


@dataclass
class Instance:
    f: Callable[[np.ndarray], tuple[float, list[float]]]
    bounds: np.ndarray
    start: np.ndarray


class Spent(Exception):
    pass


class Meter:
    """Asking again for a point costs nothing."""

    def __init__(self, instance: Instance, clock: Clock) -> None:
        self.instance, self.clock, self.seen = instance, clock, {}
        self.budget = CALLS_PER_DIMENSION * len(instance.start)

    def __call__(self, point: np.ndarray) -> tuple[float, list[float]]:
        if (key := point.tobytes()) not in self.seen:
            if len(self.seen) == self.budget:
                raise Spent
            low, high = self.instance.bounds.T
            with self.clock:
                self.seen[key] = self.instance.f(low + np.clip(point, 0, 1) * (high - low))
        return self.seen[key]

    def curve(self) -> np.ndarray:
        values = [v if max(limits) <= TOLERANCE else math.inf for v, limits in self.seen.values()]
        return np.minimum.accumulate(values + [math.inf] * (self.budget - len(values)))


def coco(function: int, seed: int) -> Instance:
    import cocoex

    suite = cocoex.Suite("bbob-constrained", f"instances:{seed + 1}", "dimensions:5")
    problem = suite.get_problem(function - 1)
    bounds = np.column_stack([problem.lower_bounds, problem.upper_bounds])
    start = (problem.initial_solution - bounds[:, 0]) / np.ptp(bounds, axis=1)
    return Instance(lambda x: (float(problem(x)), problem.constraint(x).tolist()), bounds, start)


def vessel(x: np.ndarray) -> tuple[float, list[float]]:
    shell, head, radius, length = x
    cost = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    cost += 3.1661 * shell**2 * length + 19.84 * shell**2 * radius
    volume = math.pi * radius**2 * (length + 4 / 3 * radius)
    return cost, [0.0193 * radius - shell, 0.00954 * radius - head, 1 - volume / 1_296_000]


def beam(x: np.ndarray) -> tuple[float, list[float]]:
    weld, length, height, width = x
    arm = math.hypot(length, weld + height) / 2
    inertia = 2 * math.sqrt(2) * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    direct, twist = 6000 / (math.sqrt(2) * weld * length), 6000 * (14 + length / 2) * arm / inertia
    shear = math.sqrt(direct**2 + direct * twist * length / arm + twist**2)
    buckling = 102_372.449 * (1 - 0.0282346 * height) * height * width**3
    return 1.10471 * weld**2 * length + 0.04811 * height * width * (14 + length), [
        shear / 13_600 - 1,
        504_000 / (width * height**2) / 30_000 - 1,
        weld - width,
        2.1952 / (height**3 * width) / 0.25 - 1,
        1 - buckling / 6000,
    ]


def spring(x: np.ndarray) -> tuple[float, list[float]]:
    wire, coil, turns = x
    stress = (4 * coil**2 - wire * coil) / (12_566 * wire**3 * ((coil - wire) or 1e-9))
    return (turns + 2) * coil * wire**2, [
        1 - coil**3 * turns / (71_785 * wire**4),
        stress + 1 / (5108 * wire**2) - 1,
        1 - 140.45 * wire / (coil**2 * turns),
        (coil + wire) / 1.5 - 1,
    ]


def design(f: Callable, bounds: list[tuple[float, float]], seed: int) -> Instance:
    return Instance(f, np.array(bounds), np.random.default_rng([1, seed]).random(len(bounds)))


PROBLEMS = {f"coco{n:02}": partial(coco, n) for n in range(1, 55) if n % 6 in (1, 2)} | {
    "vessel": partial(design, vessel, [(0.0625, 6.1875)] * 2 + [(10, 200)] * 2),
    "beam": partial(design, beam, [(0.125, 2), (0.1, 10), (0.1, 10), (0.1, 2)]),
    "spring": partial(design, spring, [(0.05, 2), (0.25, 1.3), (2, 15)]),
}


def ours(instance: Instance, seed: int, clock: Clock) -> np.ndarray:
    meter = Meter(instance, clock)
    lamcts.optimize(
        lambda x: dict(zip(("value", "constraints"), meter(x), strict=True)),
        [(0, 1)] * len(instance.start),
        budget=meter.budget,
        seed=seed,
        x0=instance.start,
        progress=False,
    )
    return meter.curve()


def cobyqa(instance: Instance, seed: int, clock: Clock) -> np.ndarray:
    meter, start, rng = Meter(instance, clock), instance.start, np.random.default_rng(seed)
    meter(start)
    with contextlib.suppress(Spent):
        while True:
            minimize(
                lambda x: meter(x)[0],
                start,
                method="COBYQA",
                bounds=[(0, 1)] * len(start),
                constraints=NonlinearConstraint(lambda x: meter(x)[1], -np.inf, 0),
                options={"initial_tr_radius": 0.2},
            )
            start = rng.random(len(start))
    return meter.curve()


def optuna(sampler: str, instance: Instance, seed: int, clock: Clock) -> np.ndarray:
    meter = Meter(instance, clock)
    for study, trial, point in islice(optuna_trials(sampler, seed, instance.start), meter.budget):
        value, limits = meter(point)
        for i, limit in enumerate(limits):
            trial.set_constraint(str(i), limit)
        study.tell(trial, value)
    return meter.curve()


RIVALS = {
    "cobyqa": cobyqa,
    "optuna-tpe": partial(optuna, "TPESampler"),
    "optuna-gp": partial(optuna, "GPSampler"),
}

if __name__ == "__main__":
    contest(parser(__doc__).parse_args(), PROBLEMS, {"ours": ours}, RIVALS, floor=None, solved=1e-8)
