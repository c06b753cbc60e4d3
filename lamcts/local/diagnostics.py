"""A few evaluations that answer one question about the function."""

import math
from abc import abstractmethod

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.search import Strategy, Task

_PLACES = np.array([0, 0.19, 0.37, 0.5, 0.6, 0.77, 1])  # uneven, or ripples could hide between them
_LINE_LENGTH = 0.24
_ROUGH = 0.4


class Diagnostic(Strategy):
    """Evaluates `points`, whose losses follow those of the `known` rows."""

    def __init__(self, task: Task, known: list[int], points: list[Array]) -> None:
        self._task, self._rows, self._points = task, known, points

    def propose(self) -> Array:
        self._rows.append(len(self._task.samples))
        self.finished = len(self._points) == 1
        return self._points.pop(0)

    @property
    @abstractmethod
    def answer(self) -> bool:
        """No, while results are pending."""

    @property
    def is_pending(self) -> bool:
        return not self.finished or bool(np.isnan(self._losses).any())

    @property
    def _losses(self) -> Array:
        return self._task.samples.losses[self._rows]


class Additivity(Diagnostic):
    """Do the effects of moving two halves of the inputs add up?"""

    def __init__(self, task: Task, base: int) -> None:
        centre = task.samples.points[base]
        step = _inward_signs(task, centre) * task.rng.uniform(0.05, 0.15, task.dim)
        half = task.rng.permutation(task.dim) < task.dim // 2
        super().__init__(task, [base], [centre + step * half, centre + step * ~half, centre + step])

    @property
    def answer(self) -> bool:
        first, second, both = self._losses[1:] - self._losses[0]
        return bool(abs(both - first - second) < 0.03 * (abs(first) + abs(second)))


class Hump(Diagnostic):
    """Is a random point often better than `base`? In a bowl of many dimensions, hardly any is."""

    def __init__(self, task: Task, base: int) -> None:
        super().__init__(task, [base], list(task.region.sample(5, task.rng)))

    @property
    def answer(self) -> bool:
        return bool(np.sum(self._losses[1:] < self._losses[0]) >= 2)


class Relevance(Diagnostic):
    """Do the `inputs` change the loss at `base` by more than a trifle of the run's gain?"""

    def __init__(self, task: Task, base: int, inputs: Mask) -> None:
        point = task.samples.points[base]
        moved = point + 0.2 * _inward_signs(task, point) * inputs
        super().__init__(task, [0, base], [moved])

    @property
    def answer(self) -> bool:
        gain, change = np.abs(np.diff(self._losses))
        return bool(change > 1e-3 * gain)


class Ripples(Diagnostic):
    """Does a line across all the inputs have bumps that no quartic explains?"""

    def __init__(self, task: Task, base: int) -> None:
        start = task.samples.points[base]
        line = _LINE_LENGTH * _inward_signs(task, start)
        super().__init__(task, [base], [start + place * line for place in _PLACES[1:]])

    @property
    def answer(self) -> bool:
        gaps = self._losses - self._losses.min()
        if not 0 < gaps.max() < math.inf:
            return False
        gaps /= gaps.max()
        (squares,) = np.polyfit(_PLACES, gaps, 4, full=True)[1]
        # The trend along the line grows with the dimension, and the bumps only with its root.
        return bool(math.sqrt(squares / 2 * self._task.dim) > _ROUGH * gaps.std())


def _inward_signs(task: Task, point: Array) -> Array:
    """At random, but away from a wall that is near."""
    return np.where(point + task.rng.uniform(-0.25, 0.25, task.dim) > 0.5, -1, 1)
