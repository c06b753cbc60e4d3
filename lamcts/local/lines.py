"""Global searches along one axis at a time, for functions that are a sum over their inputs."""

import numpy as np

from lamcts.arrays import Array
from lamcts.models.losses import fill_failures
from lamcts.search import Strategy, Task

_STEPS_PER_AXIS = 8
_STRIDE = 0.15
_SAME_PLACE = 3e-3
_LONGEST_PROFILE = 300


class LineSearches(Strategy):
    """Sweeps over the axes from the best point. It is finished after two axes, and can go on.

    In a sum, what was learned along one axis still holds after the others have moved.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        self._profiles: list[dict[float, float]] = [{} for _ in range(task.dim)]
        self._queue: list[int] = []
        self._asked: dict[int, tuple[int, float]] = {}

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        if not self._queue:
            self._queue = np.repeat(task.rng.permutation(task.dim), _STEPS_PER_AXIS).tolist()
        busy = {axis for axis, _ in self._asked.values()}
        axis = next((axis for axis in self._queue if axis not in busy), self._queue[0])
        self._queue.remove(axis)
        self.finished = len(self._queue) % (2 * _STEPS_PER_AXIS) == 0
        best = samples.best() or 0
        point = samples.points[best].copy()
        self._asked[len(samples)] = axis, samples.losses[best] - self._level(axis, point[axis])
        places, levels = np.array(sorted(self._profiles[axis].items())).T
        point[axis] = (
            task.rng.random() if axis in busy else next_place(places, fill_failures(levels))
        )
        return point

    def observe(self, row: int) -> None:
        samples = self._task.samples
        axis, other_axes = self._asked.pop(row)
        self._profiles[axis][samples.points[row, axis]] = samples.losses[row] - other_axes

    def _level(self, axis: int, place: float) -> float:
        """The profile's level at `place`. If it has none near there, it starts anew."""
        profile = self._profiles[axis]
        near = [level for known, level in profile.items() if abs(known - place) < _SAME_PLACE]
        if not near or min(near) == np.inf or len(profile) > _LONGEST_PROFILE:
            self._profiles[axis] = {place: 0.0}
            return 0.0
        return min(near)


def next_place(places: Array, levels: Array) -> float:
    """Brent-STEP (Baudiš and Pošík, 2015), for sorted `places` in [0, 1].

    It takes the bottom of a dip that may beat the best, or else splits the interval in which the
    least curvature would hide a better value.
    """
    gaps = levels - levels.min()
    gaps /= np.median(gaps) or gaps.max() or 1
    if len(places) > 2:
        slopes = np.diff(gaps) / np.diff(places)
        curvature = np.diff(slopes) / (places[2:] - places[:-2])
        slope = slopes[:-1] + curvature * np.diff(places)[:-1]
        shift = -slope / (2 * curvature)
        hope = gaps[1:-1] + slope * shift  # twice the parabola's drop, as dips are often sharper
        dips = (slopes[:-1] <= 0) & (slopes[1:] >= 0) & (np.abs(shift) > 2e-3) & (hope < -0.01)
        if dips.any():
            return float((places[1:-1] + shift)[dips][hope[dips].argmin()])
    roots = np.sqrt(np.pad(gaps, 1, mode="edge") + 0.3)
    widest = int((np.diff([0, *places, 1]) / (roots[1:] + roots[:-1])).argmax())
    if widest == 0:
        return max(places[0] - _STRIDE, places[0] / 2)
    if widest == len(places):
        return min(places[-1] + _STRIDE, (1 + places[-1]) / 2)
    return float(np.average(places[widest - 1 : widest + 1], weights=roots[[widest + 1, widest]]))
