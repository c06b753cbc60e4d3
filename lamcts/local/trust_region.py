"""Our local search: model-guided steps in an ellipsoid that follows the best point."""

from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array
from lamcts.local.ellipsoid import Ellipsoid
from lamcts.local.local_model import LocalModel
from lamcts.local.radius import Radius
from lamcts.models import Posterior, Surrogate
from lamcts.models.gp import GaussianProcess
from lamcts.search import Strategy, Task

_POINTS_PER_DIMENSION = 5
_MAX_OPENING = 20
_FEW_INPUTS = 14
_MAX_REMEMBERED = 2500


@dataclass(frozen=True)
class TrustRegion:
    """Steps to the surrogate's minimum and to its highest expected improvement, in turn."""

    surrogate: Surrogate = GaussianProcess(trend=True, rotation=True, noisy=False)

    def start(self, task: Task) -> Strategy:
        return _Search(self.surrogate, task)


@dataclass(frozen=True)
class _Step:
    """What a pending step is judged by. Only steps to the model's minimum have a `length`."""

    length: float | None
    neighbours: Array  # their losses, sorted


class _Search(Strategy):
    def __init__(self, surrogate: Surrogate, task: Task) -> None:
        self._task = task
        self._rows = list(task.known)
        self._best = task.samples.best(self._rows)
        self._model = LocalModel(surrogate, task.samples, tune_every=2)
        self._radius = Radius(task.reach, task.dim)
        self._steps: dict[int, _Step] = {}
        self._started = bool(task.known)
        # With few inputs, a second exploring step for each one to the minimum pays in curvature.
        self._explored = self._exploring_steps = 2 if task.dim <= _FEW_INPUTS else 1
        self._missed = False
        self._stalled = self._ties = 0

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        if self._best is None or len(self._rows) < min(task.dim + 2, _MAX_OPENING):
            return self._opening()
        centre = samples.points[self._best]
        size = _POINTS_PER_DIMENSION * (task.dim + 2)
        posterior = self._model.around(centre, np.array(self._rows), size)
        metric = self._model.metric
        self._radius.limit(metric)
        step = self._step_to_minimum(centre, posterior)
        length = None if step is None else float(metric.lengths(step))
        if step is None:
            step = Ellipsoid(centre, self._radius.value, metric).most_promising(posterior, task.rng)
        self._explored = self._explored + 1 if length is None else 0
        self._steps[len(samples)] = _Step(length, np.sort(samples.losses[self._model.rows]))
        return centre + step

    def observe(self, row: int) -> None:
        samples = self._task.samples
        self._rows.append(row)
        if len(self._rows) > _MAX_REMEMBERED:
            self._rows = np.union1d(self._model.rows, self._rows[-_MAX_REMEMBERED // 2 :]).tolist()
        before = self._best
        self._best = samples.best([row] if before is None else [before, row])
        step = self._steps.pop(row, None)
        if step is not None and before is not None:
            self._missed = self._best != row
            old = samples.losses[before]
            self._judge(step.length, old - samples.losses[row], step.neighbours - old)

    def _step_to_minimum(self, centre: Array, posterior: Posterior) -> Array | None:
        """None if it is not that step's turn, if one is pending, or if it would teach nothing."""
        pending = any(step.length for step in self._steps.values())
        if pending or self._explored < self._exploring_steps:
            return None
        metric, radius = self._model.metric, self._radius.value
        step = Ellipsoid(centre, radius, metric).lowest(posterior, self._task.rng)
        novelty = metric.lengths(self._task.samples.points[self._model.rows] - centre - step).min()
        if novelty < (0.02 if self._missed else 1e-6) * radius:
            self._radius.halve()  # the model has nothing more to offer at this scale
            return None
        return step

    def _judge(self, length: float | None, gain: float, gaps: Array) -> None:
        """Resize and perhaps finish, given a step's gain and its neighbours' sorted gaps."""
        if not self._missed:
            self._radius.hit(length)
        elif gain != 0:
            blind = -gain > gaps[len(gaps) // 2]  # worse than most neighbours
            weight = 3 if blind else 1 if length or self._steps else 1 / self._exploring_steps
            # Steps that were asked for together share one verdict.
            self._radius.miss(weight / (1 + len(self._steps)) ** 0.5)
        self._ties = self._ties + 1 if gain == 0 else 0
        unit = gaps[len(gaps) // 5]
        self._stalled = 0 if gain > 1e-3 * (unit if unit < np.inf else 0) else self._stalled + 1
        stalled = self._stalled >= 10 + 3 * self._task.dim + len(self._steps)
        self.finished = stalled or self._ties > 3 or self._radius.collapsed

    def _opening(self) -> Array:
        """The start and points around it, or anywhere in the region while nothing has succeeded."""
        task, started, self._started = self._task, self._started, True
        if not started and task.is_new(task.start):
            return task.start
        if self._best is None and self._rows:
            return task.region.sample(1, task.rng)[0]
        centre = task.start if self._best is None else task.samples.points[self._best]
        return task.space.nudge(centre, task.reach, task.rng)
