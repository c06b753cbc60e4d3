"""Outside optimizers on named spaces. Each has its default settings, and starts where we do."""

import functools
from typing import Any

import numpy as np
from mixed_problems import Objective, Values

from lamcts import Choice, Int, Study


def optuna_search(sampler: str, f: Objective, space: Values, budget: int, seed: int) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=getattr(optuna.samplers, sampler)(seed=seed))
    study.enqueue_trial(
        {
            name: space[name].choices.index(value) if _is_ordered(space[name]) else value
            for name, value in _centre(space).items()
        }
    )
    study.optimize(lambda trial: f(suggest(trial, space)), n_trials=budget)


def suggest(trial: Any, space: Values) -> Values:
    """Define by run. An ordered choice is an index, so that Optuna knows the order too."""
    x: Values = {}
    for name, declared in space.items():
        when = (declared.when or {}).items()
        if not all(x.get(parent) in np.atleast_1d(wanted) for parent, wanted in when):
            continue
        if _is_ordered(declared):
            x[name] = declared.choices[trial.suggest_int(name, 0, len(declared.choices) - 1)]
        elif isinstance(declared, Choice):
            x[name] = trial.suggest_categorical(name, declared.choices)
        else:
            draw = trial.suggest_int if isinstance(declared, Int) else trial.suggest_float
            x[name] = draw(name, declared.low, declared.high, log=declared.log)
    return x


def cma_with_margin(f: Objective, space: Values, budget: int, seed: int) -> None:
    """Hamano et al., 2022. The first step is a fifth of each variable's own range."""
    from cmaes import CMAwM

    bounds = np.array([(declared.low, declared.high) for declared in space.values()], dtype=float)
    steps = np.array([isinstance(declared, Int) for declared in space.values()], dtype=float)
    widths = bounds[:, 1] - bounds[:, 0] + steps
    search = CMAwM(bounds.mean(axis=1), 0.2, bounds, steps, seed=seed, cov=np.diag(widths**2))
    f(_centre(space))
    generation = []
    for _ in range(budget - 1):
        rounded, raw = search.ask()
        generation.append((raw, f(dict(zip(space, rounded, strict=True)))))
        if len(generation) == search.population_size:
            search.tell(generation)
            generation = []


def _centre(space: Values) -> Values:
    return Study(space, method="random").ask().x


def _is_ordered(declared: Any) -> bool:
    return isinstance(declared, Choice) and declared.ordered


RIVALS = {
    "optuna-tpe": functools.partial(optuna_search, "TPESampler"),
    "optuna-gp": functools.partial(optuna_search, "GPSampler"),
    "cma-margin": cma_with_margin,
}
