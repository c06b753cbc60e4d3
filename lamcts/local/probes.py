"""The first evaluations: a step along each axis, which is kept whenever it helps."""

from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array
from lamcts.search import Strategy, Task

_STEP = 0.2
_TWO_SIDED = 3
_IDLE = 1e-6


@dataclass(frozen=True)
class _Probe:
    """A step along `axes` from the row `base`, evaluated in `row`."""

    axes: list[int]
    base: int
    row: int
    other_side: Array


class AxisProbes(Strategy):
    """Probes one side of each axis, then the other unless the first was a gain.

    The first few axes get both sides anyway, so that a model can tell curvature from slope. While
    axes turn out to have no effect, ever larger groups of them share a probe.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        self._axes = task.rng.permutation(task.dim).tolist()
        self._group = 1.0
        self._largest_effect = 0.0
        self._last: _Probe | None = None
        self._two_sided: list[tuple[_Probe, int]] = []

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        last, self._last = self._last, None
        if last and self._needs_other_side(last):
            self._two_sided.append((last, len(samples)))
            self.finished = not self._axes
            return last.other_side
        axes, self._axes = self._axes[: int(self._group)], self._axes[int(self._group) :]
        base = samples.best() or 0
        first, second = samples.points[[base, base]]
        for axis in axes:
            steps = task.rng.permutation([_STEP, -_STEP])
            steps[np.abs(first[axis] + steps - 0.5) > 0.5] *= -2  # at a wall, both go inwards
            first[axis] += steps[0]
            second[axis] += steps[1]
        self._last = _Probe(axes, base, len(samples), second)
        return first

    def observe(self, row: int) -> None:
        self.finished |= self._task.samples.best() is None  # near a failure, more are likely

    @property
    def concave_share(self) -> float:
        """Of the axes probed on both sides, the share along which the loss clearly bends down."""
        samples, bends = self._task.samples, []
        for probe, other in self._two_sided:
            rows = np.array([probe.base, probe.row, other])
            rows = rows[np.argsort(samples.points[rows, probe.axes[0]])]
            places = samples.points[rows, probe.axes[0]]
            left, right = np.diff(samples.losses[rows]) / np.diff(places)
            if abs(left) + abs(right) > 0:
                bends.append(left - right > 0.2 * (abs(left) + abs(right)))
        return sum(bends) / max(len(bends), _TWO_SIDED)

    def _needs_other_side(self, probe: _Probe) -> bool:
        """Judge the probe. One whose result is still pending counts as a loss."""
        losses = self._task.samples.losses
        effect = losses[probe.row] - losses[probe.base]
        if np.isfinite(effect):
            self._largest_effect = max(self._largest_effect, abs(effect))
        idle = abs(effect) <= _IDLE * self._largest_effect
        if idle:
            self._group = min(1.5 * self._group, max(self._task.dim / 10, 1))
        elif len(probe.axes) > 1:  # one of them matters, so each half is probed again
            self._axes, self._group = probe.axes + self._axes, len(probe.axes) // 2
            return False
        else:
            self._group = 1
        wanted = not idle and not (effect < 0 and len(self._two_sided) >= _TWO_SIDED)
        return bool(wanted or not self._axes)
