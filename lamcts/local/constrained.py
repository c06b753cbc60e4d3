"""The local search under constraints: steps that minimise one model, subject to the others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from lamcts.arrays import Array
from lamcts.local.beliefs import Models, surrogate_for
from lamcts.local.probes import AxisProbes
from lamcts.local.radius import Radius
from lamcts.local.subproblem import Attitude, Subproblem
from lamcts.search import Method, Strategy, Task

_LOOKING = Attitude(optimism=2, caution=0)
_LEAST_CAUTION, _MOST_CAUTION = 0.03, 3.0
_POINTS_PER_DIMENSION = 4
_SMALLEST_RADIUS = 1e-7
_NEGLIGIBLE = 1e-9


def constrained_legs(task: Task, explore: Callable[[Method], Strategy]) -> Iterator[Strategy]:
    """Probes, one whole descent, and then what `explore` starts around that local method.

    The usual schedule would take the edge of a constraint for a ripple, and pause a good descent.
    """
    samples, local = task.samples, ConstrainedRegion()
    fresh = samples.best() is not None and not task.is_informed
    # Known constraints would move the probes off their axes.
    if fresh and task.feasible is None and task.budget > 6 * task.dim:
        yield AxisProbes(task)
    yield local.start(replace(task, known=tuple(samples.finished.tolist())))
    yield explore(local)


@dataclass(frozen=True)
class ConstrainedRegion:
    def start(self, task: Task) -> Strategy:
        return _Steps(task)


class _Steps(Strategy):
    """A step that misses is followed by a look around, which mends the models.

    Steps keep some deviations away from the measured constraints: more after each that broke one.
    """

    def __init__(self, task: Task) -> None:
        self._task, self._rows = task, list(task.known)
        self._models = Models(task.space, task.samples, surrogate_for(task.space, False), 2)
        self._radius = Radius(task.reach, task.dim)
        self._lengths: dict[int, float | None] = {}
        self._look = False
        self._caution = 0.3
        self._stalled = 0

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        best = samples.best(self._rows)
        if best is None:
            fresh = not self._rows and task.is_new(task.start)
            return task.start if fresh else task.region.sample(1, task.rng)[0]
        centre = samples.points[best]
        if len(self._rows) < min(task.dim + 2, 20):
            return task.space.nudge(centre, task.reach, task.rng)
        size = min(_POINTS_PER_DIMENSION * (task.dim + 2), 150)
        beliefs = self._models.around(centre, np.array(self._rows), size)
        beliefs = beliefs.expecting(samples.points[samples.pending])
        # With one such step pending, the next would be the same.
        if not self._look and not any(self._lengths.values()):
            point = Subproblem(task, beliefs, centre, self._radius.value).solve(
                Attitude(0, self._caution)
            )
            distances = beliefs.metric.lengths(samples.points[beliefs.rows] - point)
            if distances.min() > 1e-3 * self._radius.value:
                self._lengths[len(samples)] = float(beliefs.metric.lengths(point - centre))
                return point
            self._radius.halve()  # the models have nothing more to offer at this scale
        self._look, self._lengths[len(samples)] = False, None
        return Subproblem(task, beliefs, centre, self._radius.value).solve(_LOOKING, effort=6)

    def observe(self, row: int) -> None:
        samples = self._task.samples
        before = samples.best(self._rows) if row in self._lengths else None
        self._rows.append(row)
        if before is None:
            return
        length = self._lengths.pop(row)
        gain = samples.objectives[before, 0] - samples.objectives[row, 0]
        broken = [(samples.constraints[each] > 0).any() for each in (before, row)]
        if length is not None:
            self._caution *= 3 if broken[1] else 0.5
            self._caution = min(max(self._caution, _LEAST_CAUTION), _MOST_CAUTION)
        self._stalled += 1
        if samples.losses[row] < samples.losses[before]:
            self._radius.hit(length)
            if broken[0] or gain > _NEGLIGIBLE * self._relief():
                self._stalled = 0
        else:
            # A gain just past a constraint shows where its edge is, and the next step keeps to it.
            overshot = gain > 0 and not broken[0]
            self._radius.miss((0.5 if overshot else 1.5) / (1 + len(self._lengths)) ** 0.5)
            self._look = length is not None and not overshot
        stalled = self._stalled >= 5 + 2 * self._task.dim + len(self._lengths)
        self.finished = stalled or self._radius.value < _SMALLEST_RADIUS

    def _relief(self) -> float:
        """How much the objective typically differed between the first samples."""
        early = self._task.samples.objectives[self._rows[:20], 0]
        early = early[np.isfinite(early)]
        return float(np.median(np.abs(early - np.median(early)))) if len(early) else 0.0
