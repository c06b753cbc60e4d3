"""Parameters that the sampler is told of in advance, and the known constraints on them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution
from scipy.optimize import NonlinearConstraint

from lamcts.integrations.optuna.inference import declare
from lamcts.space import NamedSpace
from lamcts.study.goal import Goal

_EXAMPLE = "search_space={'x': optuna.distributions.FloatDistribution(0, 1)}"


class Declared:
    """Even the first trial must meet the constraints, and no trial has shown the space by then."""

    def __init__(self, search_space: Any, constraints: Any) -> None:
        given = {} if search_space is None else search_space
        if not isinstance(given, Mapping) or not all(
            isinstance(each, BaseDistribution) for each in given.values()
        ):
            raise TypeError(f"search_space={given!r:.80} is not valid: give it as in {_EXAMPLE}")
        self.distributions: dict[str, BaseDistribution] = dict(given)
        self._feasible = None
        if given:
            space = NamedSpace({name: declare(each) for name, each in given.items()})
            self._feasible = Goal.of(space, False, False, constraints, None).feasible
        elif constraints:
            raise ValueError(f"constraints need the parameters that they limit, as in {_EXAMPLE}")

    def constraints(self) -> list[Any]:
        """The same limits, for a space that has further parameters."""
        if self._feasible is None:
            return []
        known, lifted = self._feasible.constraints, list[Any]()
        if len(known.equal):
            lowest = np.where(known.equal, 0, -np.inf)
            lifted.append(NonlinearConstraint(lambda x: known.excess(self._part(x)), lowest, 0))
        if known.predicates:
            lifted.append(lambda x: not list(known.refusals(self._part(x))))
        return lifted

    def allows(self, x: Mapping[str, Any]) -> bool:
        return not (self._feasible and self._feasible.constraints.objection(self._part(x)))

    def draw(self, rng: np.random.Generator) -> dict[str, Any]:
        """Random values that meet the constraints. With no constraints there is no need of any."""
        return self._feasible.space.decode(self._feasible.sample(rng)) if self._feasible else {}

    def _part(self, x: Mapping[str, Any]) -> dict[str, Any]:
        return {name: x[name] for name in self.distributions}
