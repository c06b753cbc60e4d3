"""The speed-up in the true value at the point that each method recommends.

    python benchmarks/noise.py noisy-
    python benchmarks/noise.py other-

The noise is normal, with a share of the function's standard deviation over the box: a tenth on the
classic problems ("noisy-"). Each method is asked for its recommendation 20 times, and is credited
with the worst from then on, so that a lucky one earns nothing. "undeclared" is the default without
`noisy=True`, and "local" has no tree. Rivals' runs are cached.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import islice
from unittest.mock import patch

import numpy as np
from contest import CALLS_PER_DIMENSION, Clock, contest, optuna_trials, parser

import lamcts

CHECKS = 20
NAMES = ["ackley-10", "rastrigin-10", "ackley-20", "rastrigin-20", "levy-20", "rosenbrock-20"]
OTHERS = {
    "griewank-10": 0.1,
    "bbob15-10": 0.1,
    "levy-8-rotated": 0.3,
    "bbob18-5": 0.03,
    "bbob22-5": 0.03,
    "bbob09-5": 0.001,
}
ENDINGS: dict[tuple[str, str], list] = defaultdict(list)


class Instance:
    """A function on the unit cube."""

    def __init__(self, name: str, share: float, seed: int) -> None:
        problem = lamcts.problems.get(name)
        self._f, (self._low, self._high) = problem.objective(seed), np.transpose(problem.space)
        self.name, self.dim = name, len(self._low)
        self.budget, self.centre = CALLS_PER_DIMENSION * self.dim, np.full(self.dim, 0.5)
        spread = np.std([self.true(x) for x in np.random.default_rng(0).random((500, self.dim))])
        self.noise = share * spread

    def true(self, point: np.ndarray) -> float:
        return float(self._f(self._low + np.clip(np.ravel(point), 0, 1) * (self._high - self._low)))


class Spent(Exception):
    pass


class Meter:
    def __init__(self, instance: Instance, seed: int, clock: Clock, recommend: Callable) -> None:
        self.instance, self.clock, self.recommend = instance, clock, recommend
        self.rng, self.calls, self.checks = np.random.default_rng([2, seed]), 0, []

    def __call__(self, point: np.ndarray) -> float:
        instance = self.instance
        if self.calls == instance.budget:
            raise Spent
        with self.clock:
            if self.calls and self.calls % (instance.budget // CHECKS) == 0:
                self.checks.append(instance.true(self.recommend()))
            self.calls += 1
            return instance.true(point) + instance.noise * self.rng.standard_normal()

    def curve(self) -> np.ndarray:
        last = [self.instance.true(self.recommend())] * (CHECKS - len(self.checks))
        return np.maximum.accumulate((self.checks + last)[::-1])[::-1]


def ours(label: str, instance: Instance, seed: int, clock: Clock) -> np.ndarray:
    options = {"noisy": label != "undeclared", "method": "local" if label == "local" else "lamcts"}
    study = lamcts.Study([(0, 1)] * instance.dim, budget=instance.budget, seed=seed, **options)
    meter = Meter(instance, seed, clock, lambda: study.best.x)
    for _ in range(instance.budget):
        trial = study.ask()
        study.tell(trial, meter(trial.x))
    curve, result = meter.curve(), study.result()
    luck = (curve[-1] - result.fun) / instance.noise
    ENDINGS[instance.name, label].append([curve[-1], luck, result.looks_noisy])
    return curve


def print_endings() -> None:
    print(f"\n{'':28} median true value   mean luck in fun, over the noise   looks noisy")
    for (name, label), endings in ENDINGS.items():
        true, luck, looks = np.transpose(endings)
        print(f"{name:16} {label:11} {np.median(true):17.3g} {luck.mean():34.2f}", end="")
        print(f"{looks.sum():10.0f} of {len(looks)}")


def optuna(sampler: str, instance: Instance, seed: int, clock: Clock) -> np.ndarray:
    meter = Meter(instance, seed, clock, lambda: np.array(list(study.best_params.values())))
    trials = optuna_trials(sampler, seed, instance.centre)
    for study, trial, point in islice(trials, instance.budget):
        study.tell(trial, meter(point))
    return meter.curve()


def bads(instance: Instance, seed: int, clock: Clock) -> np.ndarray:
    from pybads import BADS

    def incumbent() -> np.ndarray:
        return ended[0] if ended else search.var_transf.inverse_transf(np.atleast_2d(search.u))

    meter, ended, low = Meter(instance, seed, clock, incumbent), [], np.zeros(instance.dim)
    options = {"display": "off", "uncertainty_handling": True, "random_seed": seed}
    options["max_fun_evals"] = instance.budget
    search = BADS(
        lambda x: meter(x), instance.centre, low, low + 1, low + 0.1, low + 0.9, options=options
    )
    with contextlib.suppress(Spent):
        ended.append(search.optimize()["x"])
    return meter.curve()


def pycma(instance: Instance, seed: int, clock: Clock) -> np.ndarray:
    import cma

    options = {"bounds": [0, 1], "seed": seed + 1, "verbose": -9, "verb_log": 0}
    search = cma.CMAEvolutionStrategy(instance.centre, 0.2, options)
    meter = Meter(instance, seed, clock, lambda: search.result.xfavorite)
    with contextlib.suppress(Spent):
        while True:
            points = search.ask()
            search.tell(points, [meter(point) for point in points])
    return meter.curve()


def ngopt(instance: Instance, seed: int, clock: Clock) -> np.ndarray:
    import nevergrad
    from nevergrad.optimization import metamodel

    cube = nevergrad.p.Array(init=instance.centre, lower=0, upper=1)
    cube.random_state, cube.function.deterministic = np.random.RandomState(seed), False
    search = nevergrad.optimizers.NGOpt(cube, budget=instance.budget)
    meter = Meter(instance, seed, clock, lambda: search.recommend().value)
    # Its surrogate calls float() on an array of one number, which NumPy 2.4 refuses.
    with patch.object(metamodel, "float", lambda value: np.asarray(value).item(), create=True):
        for _ in range(instance.budget):
            candidate = search.ask()
            search.tell(candidate, meter(candidate.value))
    return meter.curve()


PROBLEMS = {f"noisy-{name}": partial(Instance, name, 0.1) for name in NAMES}
PROBLEMS |= {f"other-{name}": partial(Instance, name, share) for name, share in OTHERS.items()}
OURS = {label: partial(ours, label) for label in ("ours", "undeclared", "local")}
RIVALS = {
    "pycma": pycma,
    "ngopt": ngopt,
    "optuna-tpe": partial(optuna, "TPESampler"),
    "bads": bads,
    "optuna-gp": partial(optuna, "GPSampler"),
}

if __name__ == "__main__":
    contest(parser(__doc__).parse_args(), PROBLEMS, OURS, RIVALS)
    print_endings()
