"""Coordinate descent, which does not care how unequal the inputs' scales are."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.probes import within_walls
from lamcts.search import Strategy, Task

_AXES_PER_ROUND = 8
_SMALLEST_STEP, _LARGEST_STEP = 1e-9, 0.2


class Parabolas(Strategy):
    """Probes a few axes on both sides, then moves all of them to their parabolas' minima.

    It is finished after each sweep over all the axes, and can go on.
    """

    def __init__(self, task: Task, step: float) -> None:
        self._task = task
        self._steps = np.full(task.dim, step)
        self._rounds: deque[tuple[Rows, int, Rows]] = deque()  # axes, base row, probes (2, axes)
        self._points = self._sweeps()

    def propose(self) -> Array:
        return next(self._points)

    def _sweeps(self) -> Iterator[Array]:
        task, samples = self._task, self._task.samples
        while True:
            rounds = -(-task.dim // _AXES_PER_ROUND)
            for i, axes in enumerate(np.array_split(task.rng.permutation(task.dim), rounds)):
                self.finished = False
                base, rows = samples.best() or 0, np.zeros((2, len(axes)), dtype=np.intp)
                for (side, k), place in np.ndenumerate(self._places(base, axes)):
                    rows[side, k] = len(samples)
                    yield self._moved(base, int(axes[k]), place)
                self._rounds.append((axes, base, rows))
                self.finished = i == rounds - 1
                if task.is_new(point := self._combined()):
                    yield point

    def _places(self, base: int, axes: Rows) -> Array:
        centre = self._task.samples.points[base, axes]
        return centre + within_walls(centre, np.outer([-1, 1], self._steps[axes]))

    def _combined(self) -> Array:
        """The best point, with the moves of every round whose results are in."""
        samples = self._task.samples
        point = samples.points[samples.best() or 0].copy()
        for _ in range(len(self._rounds)):
            axes, base, rows = self._rounds.popleft()
            if np.isnan(samples.losses[rows]).any():
                self._rounds.append((axes, base, rows))
                continue
            centre, steps = samples.points[base, axes], self._steps[axes]
            rises = samples.losses[rows] - samples.losses[base]
            shifts = _lowest(samples.points[rows, axes] - centre, rises, 2 * steps)
            point[axes] = np.clip(centre + shifts, 0, 1)
            steps = np.where(rises.any(axis=0), np.maximum(np.abs(shifts), steps / 4), 4 * steps)
            self._steps[axes] = np.clip(steps, _SMALLEST_STEP, _LARGEST_STEP)
        return point

    def _moved(self, base: int, axis: int, place: float) -> Array:
        point = self._task.samples.points[base].copy()
        point[axis] = place
        return point


def _lowest(offsets: Array, rises: Array, limits: Array) -> Array:
    """The minimum of each parabola through 0 and `(2, k)` points, or the best of those three."""
    slopes = rises / offsets
    bends = (slopes[1] - slopes[0]) / (offsets[1] - offsets[0])
    vertices = np.clip((offsets[0] - slopes[0] / bends) / 2, -limits, limits)
    best = np.where(rises[0] < rises[1], offsets[0], offsets[1]) * (rises.min(axis=0) < 0)
    return np.where((bends > 0) & np.isfinite(vertices), vertices, best)
