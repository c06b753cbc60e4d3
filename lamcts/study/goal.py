"""What a study looks for, and which methods can look for it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from lamcts.arrays import Array
from lamcts.baselines.grid import Grid
from lamcts.baselines.random import RandomSearch
from lamcts.checks import check_count, check_flag
from lamcts.methods import METHODS, as_method
from lamcts.search import Method, Strategy, Task
from lamcts.space import Space
from lamcts.space.constraints import Constraints
from lamcts.space.feasible import FeasibleSet
from lamcts.study.outcome import Outcome
from lamcts.study.records import Terms

MAX_OBJECTIVES = 20


@dataclass(frozen=True)
class Goal:
    """`maximize` has a flag for each objective, and `feasible` holds the known constraints."""

    maximize: tuple[bool, ...]
    noisy: bool
    feasible: FeasibleSet | None

    @classmethod
    def of(cls, space: Space, maximize: Any, noisy: bool, constraints: Any, x0: Any) -> Self:
        several = isinstance(maximize, Iterable) and not isinstance(maximize, str | dict | set)
        flags = list(maximize) if several else [maximize]
        check_count("the number of flags in maximize", len(flags), most=MAX_OBJECTIVES)
        for flag in flags:
            check_flag("maximize", flag)
        check_flag("noisy", noisy)
        return cls(tuple(map(bool, flags)), bool(noisy), _feasible_set(space, constraints, x0))

    @property
    def signs(self) -> Array:
        """These turn values into losses, and back."""
        return np.where(self.maximize, -1.0, 1.0)

    @property
    def terms(self) -> Terms:
        return Terms(self.noisy, self.feasible.constraints.count if self.feasible else 0)

    def breach(self, x: Any) -> str | None:
        """The known constraint that an `x` inside the space breaks, if any."""
        if self.feasible is None or self.feasible.space.objection(x):
            return None
        return self.feasible.constraints.objection(x)

    def judged(self, outcome: Outcome, x: Any) -> Outcome:
        breach = self.breach(x) if outcome.values else None
        return outcome if breach == outcome.breach else replace(outcome, breach=breach)

    def method(self, given: str | Method, space: Space) -> Method:
        """Raises unless the method can honour this goal."""
        method = as_method(given, space)
        if given in ("lamcts", "local"):
            return _Default(method, resolve_name(METHODS[str(given)])())
        # A method that never looks at values has nothing to get wrong.
        able = isinstance(method, RandomSearch | Grid) or getattr(method, "versatile", False)
        if not able and (self.noisy or len(self.maximize) > 1):
            wish = "noisy=True" if self.noisy else "several objectives"
            raise ValueError(
                f"method={given!r:.80} cannot honour {wish}: choose lamcts, local, random or grid"
            )
        return method


@dataclass(frozen=True)
class _Default:
    """A space may have a default of its own, which knows only one objective with no strings."""

    plain: Method
    general: Method

    def start(self, task: Task) -> Strategy:
        special = task.noisy or task.constrained or task.objectives > 1
        return (self.general if special else self.plain).start(task)


def _feasible_set(space: Space, given: Any, x0: Any) -> FeasibleSet | None:
    if given is None or (isinstance(given, list | tuple) and not given):
        return None
    constraints = Constraints(given, space)
    if x0 is not None and (objection := constraints.objection(x0)):
        raise ValueError(f"x0 must meet the constraints, but {objection}")
    return FeasibleSet(constraints, None if x0 is None else space.encode(x0))
