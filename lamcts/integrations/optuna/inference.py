"""A named space, conditions included, from the trials of a define-by-run objective."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.trial import FrozenTrial, TrialState

from lamcts.integrations.lists import as_choice
from lamcts.space import Float, Int, NamedSpace
from lamcts.space.parameters import Parameter

# A range that has changed more often than this is computed by the objective, not edited by hand.
_MOST_EDITS = 3
# An integer with more values than this would seem to explain any pattern.
_MOST_BRANCHES = 32


@dataclass
class Guess:
    """The space as far as the trials have shown it.

    Attributes:
        declared: Names whose range the user gave, whatever the trials show.
        moving: Names whose range varies between trials. They get a range that holds them all.
        loose: Names that come and go for no reason that we can find. They are always proposed.
    """

    distributions: dict[str, BaseDistribution] = field(default_factory=dict)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    moving: set[str] = field(default_factory=set)
    loose: set[str] = field(default_factory=set)

    @cached_property
    def space(self) -> NamedSpace:
        return NamedSpace(self.parameters)

    @cached_property
    def _centres(self) -> dict[str, Any]:
        unconditional = NamedSpace({n: replace(p, when=None) for n, p in self.parameters.items()})
        return unconditional.decode(np.full(unconditional.dim, 0.5))

    def values(self, trial: FrozenTrial) -> dict[str, Any] | None:
        """The trial's `x`, or None if it has not come as far as choosing all of it."""
        x = self.space.read(self._centres | {n: trial.params[n] for n in self._known(trial)})
        chosen = x.keys() - self.loose <= trial.params.keys()
        return x if chosen or trial.state is TrialState.COMPLETE else None

    def explains(self, trial: FrozenTrial) -> bool:
        for name, distribution in trial.distributions.items():
            known = distribution if name in self.declared else self.distributions.get(name)
            if known != (_hull([known, distribution]) if name in self.moving else distribution):
                return False
        if trial.state is not TrialState.COMPLETE or not self.parameters:
            return True
        expected = (self.values(trial) or {}).keys()
        return expected - self.loose == trial.params.keys() - self.loose

    def _known(self, trial: FrozenTrial) -> set[str]:
        return trial.params.keys() & self.parameters.keys()


def infer(
    trials: Sequence[FrozenTrial], declared: dict[str, BaseDistribution] | None = None
) -> Guess:
    guess = Guess(declared=set(declared or {}))
    histories = {name: [distribution] for name, distribution in (declared or {}).items()}
    for trial in trials:
        for name, distribution in trial.distributions.items():
            if name not in guess.declared:
                histories.setdefault(name, []).append(distribution)
    # Only a trial that ran to its end shows that a parameter was left out.
    complete = [trial.params for trial in trials if trial.state is TrialState.COMPLETE]
    for name, history in histories.items():
        if len(list(groupby(history))) > _MOST_EDITS + 1:
            guess.moving.add(name)
        distribution = _hull(history) if name in guess.moving else history[-1]
        when = None
        if not all(name in params for params in complete):
            parents = {} if name in guess.declared else guess.distributions
            when = _condition(name, complete, parents)
            if when is None:
                guess.loose.add(name)
        guess.distributions[name] = distribution
        guess.parameters[name] = replace(declare(distribution), when=when)
    return guess


def declare(distribution: Any) -> Parameter:
    if isinstance(distribution, CategoricalDistribution):
        return as_choice(distribution.choices)
    kind = Int if isinstance(distribution, IntDistribution) else Float
    return kind(distribution.low, distribution.high, log=distribution.log, step=distribution.step)


def _condition(
    name: str, trials: list[dict[str, Any]], earlier: dict[str, BaseDistribution]
) -> dict[str, list[Any]] | None:
    """The earlier parameter whose value has so far told whether `name` is suggested, if any."""
    best, fewest = None, np.inf
    having = [trial for trial in trials if name in trial]
    for parent, distribution in earlier.items():
        if not (branches := _branches(distribution)) or not all(parent in t for t in having):
            continue
        number = distribution.to_internal_repr  # a choice itself may be unhashable
        present = {number(trial[parent]) for trial in having}
        absent = {number(t[parent]) for t in trials if name not in t and parent in t}
        # Values that have not been tried yet count as having the parameter.
        allowed = [value for value in branches if number(value) not in absent]
        # The fewer values it takes to explain the pattern, the less likely that is chance.
        if allowed and not present & absent and len(present | absent) <= fewest:
            best, fewest = {parent: allowed}, len(present | absent)
    return best


def _branches(distribution: BaseDistribution) -> Sequence[Any]:
    if isinstance(distribution, CategoricalDistribution):
        return distribution.choices
    if isinstance(distribution, IntDistribution):
        values = range(distribution.low, distribution.high + 1, distribution.step)
        return () if values[_MOST_BRANCHES:] else values
    return ()


def _hull(distributions: list[Any]) -> BaseDistribution:
    hull = copy.copy(distributions[0])
    if not isinstance(hull, CategoricalDistribution):
        hull.low = min(distribution.low for distribution in distributions)
        hull.high = max(distribution.high for distribution in distributions)
    return hull
