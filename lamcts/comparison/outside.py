"""Any problem, in the form that an outside optimizer expects: a box, and a number to minimise."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lamcts.comparison.meter import BudgetSpent
from lamcts.space import Box, Space

Bounds = list[tuple[float, float]]
Optimizer = Callable[[Any, Bounds, int, int], object]
"""Called as `optimizer(f, bounds, budget, seed)`. `f` raises once the budget is spent."""

_FREE_CALLS_PER_EVALUATION = 10
_BEFORE_ANY_SUCCESS = 1e10


class BoxedLoss:
    """Gives an outside optimizer what a study gives ours.

    Points are moved into the bounds, and a repeated or forbidden one costs nothing. A failure has
    the worst loss so far, since many optimizers cannot take NaN.

    Attributes:
        bounds: The problem's own if it is a box, or else the unit cube.
        categories: For each input, how many unordered options share its range equally, or 0.
    """

    def __init__(
        self, f: Callable[[Any], float], space: Space, maximize: bool, budget: int
    ) -> None:
        self._f, self._space, self._sign = f, space, -1 if maximize else 1
        self._losses: dict[Hashable, float] = {}
        self._worst = -math.inf
        self._free_calls = _FREE_CALLS_PER_EVALUATION * budget
        if isinstance(space, Box):
            self._low, self._high = space.low, space.high
            self.categories = np.zeros(len(space.low), dtype=int)
        else:
            self._low, self._high = np.zeros(space.dim), np.ones(space.dim)
            self.categories = space.levels * space.unordered
        self.bounds: Bounds = list(zip(self._low.tolist(), self._high.tolist(), strict=True))

    def __call__(self, point: ArrayLike) -> float:
        point = np.array(point, dtype=float, ndmin=1)
        if point.shape != self._low.shape:
            raise ValueError(
                f"the optimizer asked for an array of shape {point.shape}: "
                f"give {len(self._low)} numbers, one point at a time"
            )
        if np.isnan(point).any():
            raise ValueError("the optimizer asked for a point that holds NaN")
        point = np.clip(point, self._low, self._high)
        return self.at(point if isinstance(self._space, Box) else self._space.decode(point))

    def at(self, x: Any) -> float:
        key = None if self._space.objection(x) else self._space.key(x)
        if key is not None and key not in self._losses:
            self._losses[key] = self._sign * self._f(x)
            self._worst = max(self._worst, self._losses[key])  # NaN is never the larger
        else:
            self._free_calls -= 1
            if self._free_calls < 0:  # it is stuck, or the space is used up
                raise BudgetSpent
        loss = self._losses.get(key, math.nan)
        if math.isnan(loss):
            return self._worst if math.isfinite(self._worst) else _BEFORE_ANY_SUCCESS
        return loss
