"""Finding points that meet the known constraints, with bounded effort."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from scipy.optimize import minimize

from lamcts.arrays import Array, Rows
from lamcts.space.base import Space
from lamcts.space.constraints import Constraints

MAX_LISTED = 100_000
_MARGIN = 1e-11  # so that rounding leaves a projected point on the right side
_WALK_ROUNDS, _WALK_WIDTH = 40, 12
_ANCHORS = 12


class FeasibleSet:
    """Raises if it finds no point. `known` is one that the user has given.

    Attributes:
        anchor: A feasible point, deep inside if the set is convex.
    """

    def __init__(self, constraints: Constraints, known: Array | None = None) -> None:
        self.constraints, self.space = constraints, constraints.space
        rng = np.random.default_rng(0)
        with np.errstate(all="ignore"):
            self.anchor = self._find_one(rng) if known is None else known
            others = [self.repair(point, rng) for point in self.space.sample(_ANCHORS, rng)]
            middle = self.space.snap(np.mean([self.anchor, *others], axis=0)[None])[0]
            if constraints.allows(middle):
                self.anchor = middle

    def repair(self, point: Array, rng: np.random.Generator) -> Array:
        """A feasible point near `point`: at worst, the anchor."""
        moved = self._approach(point, rng)
        allows = self.constraints.allows
        return moved if allows(moved) else _last(self.anchor, moved, allows, steps=30)

    def sample(self, rng: np.random.Generator) -> Array:
        """A random point: uniform in a large set, and spread over a thin one."""
        draws = self.space.sample(20, rng)
        if (hit := next(filter(self.constraints.allows, draws), None)) is not None:
            return hit
        edge = self.repair(draws[0], rng)
        inner = self.anchor + rng.random() ** (1 / self.space.dim) * (edge - self.anchor)
        return self.space.snap((inner if self.constraints.allows(inner) else edge)[None])[0]

    def tangent(self, outside: Array, free: Rows) -> tuple[Array, Array]:
        """Where the predicates turn false on the way to `outside`, and the outward normal there."""

        def accepted(point: Array) -> bool:
            return not list(self.constraints.refusals(self.space.decode(np.clip(point, 0, 1))))

        start = outside.copy()
        start[free] = self.anchor[free]
        edge = _last(start, outside, accepted, steps=30)
        # A boundary that lies further away beside the edge tilts the normal the other way.
        reach, normal = 1e-3 * (edge - start), np.zeros(len(free))
        for place, i in enumerate(free):
            beside = edge.copy()
            beside[i] += math.copysign(1e-5 * np.abs(edge - start).max(), 0.5 - edge[i])
            shifted = _last(beside - reach, beside + reach, accepted, steps=22) - beside
            normal[place] = -(shifted @ reach) / (beside[i] - edge[i])
        return edge, np.nan_to_num(normal / np.linalg.norm(normal))

    def _approach(self, point: Array, rng: np.random.Generator) -> Array:
        if self.constraints.allows(point):
            return point
        point = self._project(self.space.snap(point[None])[0])
        if self.space.levels.any() and not self.constraints.allows(point):
            point = self._project(self._walk(point, rng))
        return point

    def _project(self, point: Array) -> Array:
        """The nearest point that meets SciPy's constraints, by its continuous coordinates."""
        constraints, free = self.constraints, sliding(self.space, point)
        if len(free) == 0 or len(constraints.equal) == 0:
            return point

        def placed(values: Array) -> Array:
            moved = point.copy()
            moved[free] = np.clip(values, 0, 1)
            return moved

        for margin in (_MARGIN, 0):  # a set with no inside leaves no room for one
            found = minimize(
                lambda values: (values - point[free]) @ (values - point[free]) / 2,
                point[free],
                jac=lambda values: values - point[free],
                method="SLSQP",
                bounds=[(0, 1)] * len(free),
                constraints=for_slsqp(constraints, point, free, placed, margin=margin),
                options={"maxiter": 30, "ftol": 1e-13},
            )
            nearest = placed(np.where(np.isfinite(found.x), found.x, point[free]))
            if constraints.allows(nearest):
                break
        return nearest

    def _walk(self, point: Array, rng: np.random.Generator) -> Array:
        """Random moves of all sizes, kept unless they break the constraints by more."""
        space, least = self.space, self._violation(point)
        for _ in range(_WALK_ROUNDS):
            scales = 10 ** rng.uniform(-3, -0.3, _WALK_WIDTH // 2)
            near = space.neighbours(np.tile(point, (_WALK_WIDTH // 2, 1)), rng)
            far = space.snap(np.array([space.nudge(point, scale, rng) for scale in scales]))
            for candidate in (*near, *far):
                if (violation := self._violation(candidate)) <= least:
                    point, least = candidate, violation
                if least < _MARGIN:
                    return point
        return point

    def _violation(self, point: Array) -> float:
        constraints, x = self.constraints, self.space.decode(point)
        if self.space.objection(x):
            return math.inf
        excess = np.nan_to_num(constraints.excess(x), nan=math.inf)
        missed = np.where(constraints.equal, np.abs(excess), np.maximum(excess, 0))
        return float(missed.sum()) + len(list(constraints.refusals(x)))

    def _find_one(self, rng: np.random.Generator) -> Array:
        for point in self._guesses(rng):
            if self.constraints.allows(point):
                return point
        centre = self.space.centre(rng)
        raise ValueError(
            "No point within the bounds was found that meets the constraints; at "
            f"{self.space.show(centre)}, {self.constraints.objection(centre, slack=0)}. Loosen "
            "them or, if such a point exists, give it as x0. An equality must be given as a "
            "LinearConstraint or a NonlinearConstraint."
        )

    def _guesses(self, rng: np.random.Generator) -> Iterator[Array]:
        space = self.space
        yield self._approach(space.encode(space.centre(rng)), rng)
        for point in space.sample(20, rng):
            yield self._approach(point, rng)
        # A predicate gives no direction, but a limit on a sum holds near one corner or the other.
        for _ in range(200):
            draws = space.sample(50, rng)
            shrunk = draws * rng.random((50, 1)) ** 3
            yield from np.vstack([draws, shrunk[:25], 1 - shrunk[25:]])
        yield from map(space.encode, islice(space.members(), MAX_LISTED))


def sliding(space: Space, point: Array) -> Rows:
    """The continuous coordinates that exist at `point`."""
    return np.flatnonzero((space.levels == 0) & space.active(point[None])[0])


def for_slsqp(
    constraints: Constraints,
    start: Array,
    free: Rows,
    placed: Callable[[Array], Array],
    chain: Callable[[Array], Array] = np.asarray,
    margin: float = _MARGIN,
) -> list[dict[str, Any]]:
    """Over variables that `placed` turns into a point. `chain` takes slopes back to them."""
    slopes = chain(constraints.jacobian(start, free))
    sizes = np.linalg.norm(slopes, axis=1)
    sizes[sizes == 0] = 1
    # SLSQP gives up on equalities that repeat one another, or that its variables cannot change.
    equal: list[int] = []
    for i in np.flatnonzero(constraints.equal).tolist():
        rows = [*equal, i]
        if np.linalg.matrix_rank(slopes[rows] / sizes[rows, None], 1e-6) == len(rows):
            equal = rows

    def group(kind: str, rows: Rows, shift: float) -> dict[str, Any]:
        return {
            "type": kind,
            "fun": lambda v: -(constraints.excess_at(placed(v))[rows] + shift) / sizes[rows],
            "jac": lambda v: (
                -chain(constraints.jacobian(placed(v), free))[rows] / sizes[rows, None]
            ),
        }

    groups = [("eq", np.array(equal), 0), ("ineq", np.flatnonzero(~constraints.equal), margin)]
    return [group(*each) for each in groups if len(each[1])]


def _last(inside: Array, outside: Array, accepted: Callable[[Array], bool], steps: int) -> Array:
    """Bisects for the last accepted point on the way from `inside` to `outside`."""
    for _ in range(steps):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if accepted(middle) else (inside, middle)
    return inside
