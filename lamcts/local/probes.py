"""The first evaluations: a step along each axis, which is kept whenever it helps."""

import numpy as np

from lamcts.arrays import Array
from lamcts.search import Strategy, Task

_STEP = 0.2
_TWO_SIDED = 3


class AxisProbes(Strategy):
    """Probes one side of each axis, then the other unless the first was a gain.

    The first few axes get both sides anyway, so that a model can tell curvature from slope.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        self._axes = task.rng.permutation(task.dim).tolist()
        self._other_side: tuple[int, Array] | None = None

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        best = samples.best()
        if self._other_side is not None:
            (row, point), self._other_side = self._other_side, None
            if row != best or not self._axes or task.dim - len(self._axes) <= _TWO_SIDED:
                self.finished = not self._axes
                return point
        base = task.start if best is None else samples.points[best]
        axis = self._axes.pop()
        first, second = base.copy(), base.copy()
        steps = task.rng.permutation([_STEP, -_STEP])
        # At a wall, both probes go inwards.
        steps[np.abs(base[axis] + steps - 0.5) > 0.5] *= -2
        first[axis] += steps[0]
        second[axis] += steps[1]
        self._other_side = len(samples), second
        return first

    def observe(self, row: int) -> None:
        samples = self._task.samples
        self.finished |= samples.best() is None  # all around a failure is likely to fail too
