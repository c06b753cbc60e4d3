"""Grid search: the coarsest grid that fills the budget, and then finer ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lamcts.arrays import Array
from lamcts.search import Strategy, Task

_TRIES = 200
_MAX_SHUFFLED = 2**21


@dataclass(frozen=True)
class Grid:
    def start(self, task: Task) -> Strategy:
        return _Sweep(task)


class _Sweep(Strategy):
    def __init__(self, task: Task) -> None:
        self._task = task
        self._points = _centres(task)

    def propose(self) -> Array:
        for point in islice(self._points, _TRIES):
            if self._task.is_new(point) and self._task.region.contains(point[None])[0]:
                return point
        return self._task.region.sample(1, self._task.rng)[0]


def _centres(task: Task) -> Iterator[Array]:
    """The cells' centres in random order, so that a sweep cut short still covers the space."""
    levels = np.full(task.dim, max(2, int(task.budget ** (1 / task.dim))))
    for axis in range(task.dim):
        if math.prod(levels.tolist()) >= task.budget:
            break
        levels[axis] += 1
    while (cells := math.prod(levels.tolist())) <= _MAX_SHUFFLED:
        for cell in task.rng.permutation(cells):
            yield (np.array(np.unravel_index(cell, levels)) + 0.5) / levels
        levels *= 2
    while True:
        yield (task.rng.integers(levels) + 0.5) / levels
