"""The best step within a trust region that the models of the constraints allow, by SLSQP."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize

from lamcts.arrays import Array
from lamcts.local.beliefs import Beliefs
from lamcts.search import Task
from lamcts.space.feasible import for_slsqp, sliding

MAX_SOLVED = 200  # coordinates; SLSQP's cost grows with their cube
_PENALTY = 100
_PROBES = 12
_MAX_CUTS = 3


@dataclass(frozen=True)
class Attitude:
    """How many deviations to take off each objective, and to add to each constraint."""

    optimism: float
    caution: float


class Subproblem:
    """Moves the continuous coordinates of `centre` by at most `radius`, under the models' metric.

    The variables are a position u in the unit ball, the largest rise of any objective, and the
    largest excess of any constraint. That has a price, so there always is a solution.
    """

    def __init__(self, task: Task, beliefs: Beliefs, centre: Array, radius: float) -> None:
        self._task, self._beliefs, self._centre = task, beliefs, centre
        self._free = sliding(task.space, centre)
        moving = np.isin(task.space.feature_coordinates, self._free)
        shape = beliefs.metric if moving.all() else beliefs.metric.restricted(moving)
        self._steps = radius * shape.unwhiten(np.eye(len(self._free)))
        self._columns = np.flatnonzero(moving)
        self._origin = beliefs.offsets(centre[None])[0]
        self._latest: tuple[bytes, Array, Array] | None = None

    def solve(self, attitude: Attitude, effort: int = 15) -> Array:
        """The point. One that SLSQP leaves outside the known constraints is moved in later."""
        feasible, start = self._task.feasible, self._prepare(attitude)
        limits = [self._modelled(), *self._region()]
        if feasible:
            limits += for_slsqp(
                feasible.constraints, self._centre, self._free, self._point, self._by_variables
            )
        point = self._minimise(start, limits, effort)
        for _ in range(_MAX_CUTS):
            if not (feasible and list(feasible.constraints.refusals(feasible.space.decode(point)))):
                break
            edge, normal = feasible.tangent(point, self._free)
            room = max(normal @ (edge - self._centre)[self._free], 0)
            limits.append(_linear(self._by_variables(normal[None]), np.array([room])))
            point = self._minimise(start, limits, effort)
        return point

    def _prepare(self, attitude: Attitude) -> Array:
        """Set the level and the unit of each model, and choose the best of a few starts."""
        beliefs, count = self._beliefs, len(self._beliefs.objectives)
        self._posteriors = [each.posterior for each in beliefs.objectives + beliefs.constraints]
        self._is_limit = np.arange(len(self._posteriors)) >= count
        self._doubts = np.where(self._is_limit, attitude.caution, -attitude.optimism)
        unit = self._task.rng.standard_normal((_PROBES, len(self._free)))
        unit *= 0.7 / np.linalg.norm(unit, axis=1, keepdims=True)
        unit[0] = 0
        offsets = np.tile(self._origin, (_PROBES, 1))
        offsets[:, self._columns] += unit @ self._steps
        means, stds = np.array([each.predict(offsets) for each in self._posteriors]).swapaxes(0, 1)
        self._levels = means[:, 0].copy()
        self._levels[count:] = [each.link.to_model(0.0) for each in beliefs.constraints]
        self._units = np.maximum(means.std(axis=1) + stds.mean(axis=1), 1e-300)
        excess = (means.T + self._doubts * stds.T - self._levels) / self._units
        starts = np.column_stack(
            [unit, excess[:, :count].max(axis=1), excess[:, count:].max(axis=1, initial=0)]
        )
        # At a sample the deviation has a cusp, which holds back a search that starts there.
        starts = starts[1:] if attitude.optimism else starts
        return starts[(starts[:, -2] + 2 * starts[:, -1]).argmin()]

    def _minimise(self, start: Array, limits: list[dict[str, Any]], effort: int) -> Array:
        prices = np.append(np.zeros(len(self._free)), [1, _PENALTY])
        found = minimize(
            prices.__matmul__,
            start,
            jac=lambda _: prices,
            method="SLSQP",
            bounds=[(-1, 1)] * len(self._free) + [(None, None), (0, None)],
            constraints=limits,
            options={"maxiter": effort, "ftol": 1e-7},
        ).x
        found = found if np.isfinite(found).all() else start
        return np.clip(self._point(found / max(float(np.linalg.norm(found[:-2])), 1)), 0, 1)

    def _point(self, variables: Array) -> Array:
        point = self._centre.copy()
        point[self._free] += variables[:-2] @ self._steps
        return point

    def _by_variables(self, slopes: Array) -> Array:
        """From slopes by the free coordinates."""
        return np.hstack([slopes @ self._steps.T, np.zeros((len(slopes), 2))])

    def _modelled(self) -> dict[str, Any]:
        allowances = np.column_stack([~self._is_limit, self._is_limit]).astype(float)
        return {
            "type": "ineq",
            "fun": lambda v: allowances @ v[-2:] - self._excess(v[:-2])[0],
            "jac": lambda v: np.hstack([-self._excess(v[:-2])[1], allowances]),
        }

    def _excess(self, unit: Array) -> tuple[Array, Array]:
        """Of each model over its level, and the slopes. SLSQP asks for them one after the other."""
        if self._latest is None or self._latest[0] != unit.tobytes():
            offset = self._origin.copy()
            offset[self._columns] += unit @ self._steps
            parts = zip(*(each.slopes(offset) for each in self._posteriors), strict=True)
            mean, std, mean_slope, std_slope = map(np.array, parts)
            slopes = (mean_slope + self._doubts[:, None] * std_slope)[:, self._columns]
            excess = (mean + self._doubts * std - self._levels) / self._units
            self._latest = unit.tobytes(), excess, slopes @ self._steps.T / self._units[:, None]
        return self._latest[1:]

    def _region(self) -> list[dict[str, Any]]:
        """The ball, and those walls of the cube that it reaches."""
        slopes, here = self._by_variables(np.eye(len(self._free))), self._centre[self._free]
        slopes, room = np.vstack([slopes, -slopes]), np.append(1 - here, here)
        reached = room < np.linalg.norm(slopes, axis=1)
        ball = {
            "type": "ineq",
            "fun": lambda v: 1 - v[:-2] @ v[:-2],
            "jac": lambda v: np.append(-2 * v[:-2], [0, 0]),
        }
        return [ball, _linear(slopes[reached], room[reached])] if reached.any() else [ball]


def _linear(slopes: Array, room: Array) -> dict[str, Any]:
    """`slopes @ variables <= room`."""
    sizes = np.maximum(np.linalg.norm(slopes, axis=1), 1e-300)
    slopes, room = slopes / sizes[:, None], room / sizes
    return {"type": "ineq", "fun": lambda v: room - slopes @ v, "jac": lambda _: -slopes}
