"""Constraints that are known in advance, and can be checked without calling `f`."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import LinearConstraint, NonlinearConstraint
from scipy.sparse import issparse

from lamcts.arrays import Array, Rows
from lamcts.space.base import Space
from lamcts.space.box import Box
from lamcts.space.named import NamedSpace
from lamcts.space.numeric import is_number

TOLERANCE = 1e-9
MAX_CONSTRAINED = 500  # variables; the cost of a projection grows with their cube
_DIFFERENCE = 1e-7
_KINDS = "a LinearConstraint, a NonlinearConstraint, or a function that returns True or False"


@dataclass(frozen=True)
class _Range:
    """The entries of `function(x)` must lie between `low` and `high`."""

    number: int
    function: Callable[[Any], Any]
    low: Array
    high: Array
    matrix: Array | None = None

    def __call__(self, x: Any) -> Array:
        return np.ravel(np.asarray(self.function(copy.copy(x)), dtype=float))


class Constraints:
    """SciPy's constraints become one vector of excesses, each in units of its typical size.

    Attributes:
        equal: The excesses that must be zero. The others must be zero or less.
        predicates: The constraints that only say yes or no, by their place in the user's list.
    """

    def __init__(self, given: Any, space: Space) -> None:
        if space.dim > MAX_CONSTRAINED:
            raise ValueError(
                f"constraints take up to {MAX_CONSTRAINED} variables, and there are {space.dim:,}: "
                "return them from f as measured constraints instead"
            )
        self.space = space
        several = isinstance(given, Iterable) and not isinstance(given, Mapping | str)
        listed = list(given) if several else [given]
        self.count = len(listed)
        self.predicates = {i: entry for i, entry in enumerate(listed) if callable(entry)}
        self._ranges = [_range(i, c, space) for i, c in enumerate(listed) if not callable(c)]
        rng = np.random.default_rng(0)
        with np.errstate(all="ignore"):
            self._lay_out([space.decode(point) for point in space.sample(15, rng)])
        self._prepare_slopes()

    def objection(self, x: Any, slack: float = TOLERANCE) -> str | None:
        """Which constraint `x` breaks, if any. Rounding may pass an inequality by `slack`."""
        with np.errstate(all="ignore"):
            excess = self.excess(x)
            met = np.where(self.equal, np.abs(excess) <= TOLERANCE, excess <= slack)
            for i in np.flatnonzero(~met):
                amount = abs(excess[i]) * self._units[i]
                return f"it breaks constraints[{self._owners[i]}] by {amount:.3g}"
            return next((f"it breaks constraints[{i}]" for i in self.refusals(x)), None)

    def allows(self, point: Array) -> bool:
        x = self.space.decode(point)
        return self.space.objection(x) is None and self.objection(x, slack=0) is None

    def refusals(self, x: Any) -> Iterable[int]:
        """The predicates that are false at `x`."""
        for i, predicate in self.predicates.items():
            answer = np.asarray(predicate(copy.copy(x)))
            if answer.dtype != bool:
                raise TypeError(
                    f"constraints[{i}] returned {answer.tolist()!r:.80}: return True or False, "
                    "or give a function g with g(x) <= 0 as NonlinearConstraint(g, -inf, 0)"
                )
            if not answer.all():
                yield i

    def excess(self, x: Any) -> Array:
        return self._signs * (self._entries(x)[self._sources] - self._bounds) / self._units

    def excess_at(self, point: Array) -> Array:
        return self.excess(self.space.decode(np.clip(point, 0, 1)))

    def jacobian(self, point: Array, free: Rows) -> Array:
        """Of the excesses, by the `free` coordinates of the cube."""
        if self._constant_jacobian is not None:
            return self._constant_jacobian[:, free]
        point = np.clip(point, 0, 1)
        here, columns = self.excess_at(point), []
        for i in free:
            moved = point.copy()
            moved[i] += self._steps[i] if point[i] < 0.5 else -self._steps[i]
            columns.append((self.excess_at(moved) - here) / (moved[i] - point[i]))
        return np.nan_to_num(np.transpose(columns), posinf=0, neginf=0)

    def _entries(self, x: Any) -> Array:
        return np.concatenate([[], *(each(x) for each in self._ranges)])

    def _lay_out(self, examples: list[Any]) -> None:
        """An excess for each equality, and for each finite side of any other entry."""
        sizes = [len(each(examples[0])) for each in self._ranges]
        sides = [_sides(each, size) for each, size in zip(self._ranges, sizes, strict=True)]
        low, high = np.hstack([np.empty((2, 0)), *sides])
        below, above = np.flatnonzero((low > -np.inf) & (low < high)), np.flatnonzero(high < np.inf)
        self._sources = np.append(below, above)
        self._bounds = np.append(low[below], high[above])
        self._signs = np.repeat([-1.0, 1.0], [len(below), len(above)])
        self._owners = np.repeat([each.number for each in self._ranges], sizes)[self._sources]
        self.equal = (low == high)[self._sources]
        self._units = np.ones(len(self._sources))
        seen = np.ma.masked_invalid(np.abs([self.excess(x) for x in examples]))
        typical = np.ma.filled(np.ma.median(seen, axis=0), 0) if seen.size else self._units
        self._units = np.maximum(typical, 1e-5 * np.abs(self._bounds))
        self._units[self._units == 0] = 1

    def _prepare_slopes(self) -> None:
        space, matrices = self.space, [r.matrix for r in self._ranges if r.matrix is not None]
        linear = 0 < len(matrices) == len(self._ranges)
        # A long step is exact on a straight line, and a short one's rounding would stall SLSQP.
        self._steps = np.where(linear & (space.levels == 0) & ~space.logarithmic, 0.5, _DIFFERENCE)
        self._constant_jacobian = None
        if linear and isinstance(space, Box):
            slopes = (np.vstack(matrices) * (space.high - space.low))[self._sources][:, space.free]
            self._constant_jacobian = slopes * (self._signs / self._units)[:, None]


def _sides(entry: _Range, size: int) -> Array:
    """`(2, size)`: the lower and the upper bounds."""
    name = f"constraints[{entry.number}]"
    if {entry.low.size, entry.high.size} - {1, size}:
        raise ValueError(f"{name} gives {size} numbers: give it one lb and ub, or as many")
    low, high = sides = np.array([np.resize(entry.low, size), np.resize(entry.high, size)])
    for i in np.flatnonzero(~((low <= high) & (low < np.inf) & (high > -np.inf))):
        raise ValueError(f"{name} has lb={low[i]} and ub={high[i]}, and nothing lies between them")
    return sides


def _range(number: int, given: Any, space: Space) -> _Range:
    name = f"constraints[{number}]"
    if not isinstance(given, LinearConstraint | NonlinearConstraint):
        raise TypeError(f"{name}={given!r:.80} is not a constraint: pass {_KINDS}")
    low, high = np.asarray(given.lb, dtype=float), np.asarray(given.ub, dtype=float)
    if isinstance(given, NonlinearConstraint):
        return _Range(number, given.fun, low, high)
    matrix = np.asarray(given.A.toarray() if issparse(given.A) else given.A, dtype=float)
    if not isinstance(space, Box | NamedSpace):
        raise TypeError(f"{name} is linear, but this space has no numbers: pass a function")
    if matrix.shape[1] != len(space.variables) or not np.isfinite(matrix).all():
        raise ValueError(
            f"{name} has weights of shape {matrix.shape}: give each row {len(space.variables)} "
            f"finite ones, for {', '.join(space.variables):.200}"
        )
    if isinstance(space, Box):
        return _Range(number, matrix.__matmul__, low, high, matrix)
    used = np.flatnonzero(matrix.any(axis=0))
    weights, keys = matrix[:, used], [space.variables[i] for i in used]
    return _Range(
        number, lambda x: weights @ [_number(name, x, k) for k in keys], low, high, matrix
    )


def _number(name: str, x: Mapping[str, Any], key: str) -> float:
    """An inactive parameter counts as zero."""
    if not is_number(value := x.get(key, 0)) and not isinstance(value, bool):
        raise TypeError(f"{name} weighs {key}, but {value!r:.80} is no number: give it weight 0")
    return float(value)
