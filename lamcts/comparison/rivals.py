"""Adapters for outside optimizers, each with its authors' defaults.

All work on the unit cube, begin at its centre with steps of a fifth of it where they take a step
size, and start again at a random point whenever they stop with budget left.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from itertools import count
from typing import Any
from unittest.mock import patch

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.comparison.outside import Bounds

_STEP = 0.2


@dataclass(frozen=True)
class Attempt:
    """One start of an optimizer on the unit cube. `categories` is as in `BoxedLoss`."""

    f: Callable[[Array], float]
    start: Array
    categories: Rows
    budget: int
    seed: int

    @property
    def cube(self) -> Bounds:
        return [(0.0, 1.0)] * len(self.start)


@dataclass(frozen=True)
class Rival:
    """An optimizer that runs `attempt` again and again, until `f` raises.

    Attributes:
        modules: What it imports. They are loaded before its time is measured.
    """

    attempt: Callable[[Attempt], object]
    modules: tuple[str, ...]

    @property
    def missing(self) -> list[str]:
        """The packages that must still be installed."""
        packages = (module.partition(".")[0] for module in self.modules)
        return [package for package in packages if find_spec(package) is None]

    def __call__(self, f: Any, bounds: Bounds, budget: int, seed: int) -> None:
        low, high = np.array(bounds, dtype=float).T
        free = np.flatnonzero(low < high)
        categories = getattr(f, "categories", np.zeros(len(low), dtype=int))[free]

        def on_cube(point: Array) -> float:
            x = low.copy()
            x[free] += np.clip(np.ravel(point), 0, 1) * (high - low)[free]
            return f(x)

        rng = np.random.default_rng(seed).spawn(1)[0]
        for restart in count() if len(free) else ():
            start = rng.random(len(free)) if restart else np.full(len(free), 0.5)
            self.attempt(Attempt(on_cube, start, categories, budget, int(rng.integers(1, 2**31))))


def _optuna(sampler: str, attempt: Attempt) -> None:
    import optuna

    def suggest(trial: optuna.Trial, name: str, options: int) -> float:
        if options:
            return (trial.suggest_categorical(name, list(range(options))) + 0.5) / options
        return trial.suggest_float(name, 0, 1)

    inputs = {f"x{i}": int(options) for i, options in enumerate(attempt.categories)}
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        study = optuna.create_study(sampler=getattr(optuna.samplers, sampler)(seed=attempt.seed))
        starts = zip(inputs.items(), attempt.start.tolist(), strict=True)
        study.enqueue_trial({name: int(u * n) if n else u for (name, n), u in starts})
        while True:
            trial = study.ask()
            study.tell(trial, attempt.f(np.array([suggest(trial, *i) for i in inputs.items()])))
    finally:
        optuna.logging.set_verbosity(verbosity)


def _nevergrad(attempt: Attempt) -> None:
    import nevergrad
    from nevergrad.optimization import metamodel

    cube = nevergrad.p.Array(init=attempt.start, lower=0, upper=1)
    cube.random_state = np.random.RandomState(attempt.seed)
    # Its surrogate calls float() on an array of one number, which NumPy 2.4 refuses.
    with patch.object(metamodel, "float", lambda value: np.asarray(value).item(), create=True):
        nevergrad.optimizers.NGOpt(cube, budget=attempt.budget).minimize(attempt.f)


def _pycma(entry: str, attempt: Attempt, **options: Any) -> None:
    import cma

    dim = len(attempt.start)
    # pycma needs two inputs, so a lone one gets a companion that does nothing.
    start = np.resize(attempt.start, max(dim, 2))
    options |= {"bounds": [0, 1], "seed": attempt.seed, "verbose": -9, "verb_log": 0}
    getattr(cma, entry)(lambda point: attempt.f(point[:dim]), start, _STEP, options, restarts=9)


def _bads(attempt: Attempt) -> None:
    from pybads import BADS

    low, high = np.array(attempt.cube).T
    options = {"display": "off", "uncertainty_handling": False, "random_seed": attempt.seed}
    BADS(attempt.f, attempt.start, low, high, low + 0.1, high - 0.1, options=options).optimize()


def _minimize(method: str, attempt: Attempt, **options: Any) -> None:
    from scipy.optimize import minimize

    minimize(attempt.f, attempt.start, method=method, bounds=attempt.cube, options=options)


def _nelder_mead(attempt: Attempt) -> None:
    inwards = np.diag(np.where(attempt.start > 0.5, -_STEP, _STEP))
    simplex = np.vstack([attempt.start, attempt.start + inwards])
    _minimize("Nelder-Mead", attempt, initial_simplex=simplex, adaptive=len(inwards) > 2)


def _differential_evolution(attempt: Attempt) -> None:
    from scipy.optimize import differential_evolution

    # Its default of 15 members for each input would spend a small budget on one generation.
    size = int(np.clip(attempt.budget // (15 * len(attempt.start)), 1, 15))
    differential_evolution(
        attempt.f, attempt.cube, x0=attempt.start, popsize=size, rng=attempt.seed
    )


def _dual_annealing(attempt: Attempt) -> None:
    from scipy.optimize import dual_annealing

    dual_annealing(attempt.f, attempt.cube, x0=attempt.start, rng=attempt.seed)


_SCIPY = ("scipy.optimize",)

RIVALS = {
    "optuna-tpe": Rival(partial(_optuna, "TPESampler"), ("optuna",)),
    "optuna-gp": Rival(partial(_optuna, "GPSampler"), ("optuna", "torch", "greenlet")),
    "ngopt": Rival(_nevergrad, ("nevergrad",)),
    "pycma": Rival(partial(_pycma, "fmin2"), ("cma",)),
    "pycma-diagonal": Rival(partial(_pycma, "fmin2", CMA_diagonal=True), ("cma",)),
    "pycma-lq": Rival(partial(_pycma, "fmin_lq_surr2"), ("cma",)),
    "bads": Rival(_bads, ("pybads",)),
    "cobyqa": Rival(partial(_minimize, "COBYQA", initial_tr_radius=_STEP), _SCIPY),
    "powell": Rival(partial(_minimize, "Powell"), _SCIPY),
    "nelder-mead": Rival(_nelder_mead, _SCIPY),
    "differential-evolution": Rival(_differential_evolution, _SCIPY),
    "dual-annealing": Rival(_dual_annealing, _SCIPY),
}
