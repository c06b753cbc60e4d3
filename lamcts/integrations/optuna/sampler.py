"""The methods that Optuna calls."""

import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial

import lamcts.study
from lamcts.integrations.optuna.declared import Declared
from lamcts.integrations.optuna.inference import declare
from lamcts.integrations.optuna.mirror import Mirror
from lamcts.search import Method
from lamcts.space import NamedSpace


class LaMCTSSampler(BaseSampler):
    """Pass it as `optuna.create_study(sampler=LaMCTSSampler())`.

    Args:
        seed: Makes a study with one worker repeatable.
        budget: The number of trials to plan for, which Optuna does not tell its samplers.
        method, noisy: As in `lamcts.optimize`.
        search_space: The distributions of some or all parameters. Others are learned from trials.
        constraints: As in `lamcts.optimize`, on the parameters of `search_space` in its order.

    It follows a study's several directions and the constraints of `Trial.set_constraint`. If
    `noisy`, it reads a trial's user attribute "standard_error".
    """

    _given: tuple[Any, Any] = None, None  # also for a sampler that was saved without them

    def __init__(
        self,
        *,
        seed: int | None = None,
        budget: int | None = None,
        method: str | Method = "lamcts",
        noisy: bool = False,
        search_space: Mapping[str, BaseDistribution] | None = None,
        constraints: Any = None,
    ) -> None:
        # A study on any space checks the arguments now, rather than at the second trial.
        checked = lamcts.study.Study([(0, 1)], seed=seed, budget=budget, method=method, noisy=noisy)
        self._seed = checked.seed
        self._settings = {"budget": budget, "method": method, "noisy": noisy}
        self._given = search_space, constraints
        self._declared = Declared(search_space, constraints)
        self._lock = threading.Lock()
        self._mirror: Mirror | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy rebuilds its mirror from the study's trials."""
        return vars(self) | {"_lock": None, "_mirror": None, "_declared": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())
        self._declared = Declared(*self._given)

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        with self._lock:
            return self._mirrored(study, trial).guess.distributions

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        with self._lock:
            x = self._mirrored(study, trial).propose(trial.number)
        if x is None:
            x = {name: self._draw(trial, name, each) for name, each in search_space.items()}
            x |= self._declared.draw(np.random.default_rng([self._seed, trial.number]))
        return {name: value for name, value in x.items() if name in search_space}

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """For a parameter that is new, or whose range leaves out the proposed value."""
        if declared := self._declared.distributions.get(param_name):
            raise ValueError(
                f"{param_name} is suggested from {param_distribution}, but search_space has "
                f"{declared}: make them the same"
            )
        with self._lock:
            proposed = self._mirrored(study, trial).proposal(trial.number)
        if param_name not in proposed:
            return self._draw(trial, param_name, param_distribution)
        space = NamedSpace({param_name: declare(param_distribution)})
        return space.decode(space.encode(proposed))[param_name]  # the nearest that is allowed

    def _draw(self, trial: FrozenTrial, name: str, distribution: BaseDistribution) -> Any:
        """The centre in a study's first trial, and a random value later."""
        space = NamedSpace({name: declare(distribution)})
        # A stream for each trial, so that a reloaded study or another worker repeats no draw.
        rng = np.random.default_rng([self._seed, trial.number, *name.encode()])
        return (space.decode(space.sample(1, rng)[0]) if trial.number else space.centre(rng))[name]

    def _mirrored(self, study: Study, trial: FrozenTrial) -> Mirror:
        if self._mirror is None or not self._mirror.follows(study, trial):
            self._mirror = Mirror(study, self._seed, self._declared, self._settings)
        self._mirror.catch_up(study, trial.number)
        return self._mirror
