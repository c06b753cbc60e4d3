"""A step along each axis, which is kept whenever it helps."""

from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.search import Strategy, Task

_STEP = 0.2
_IDLE = 1e-6


@dataclass(frozen=True)
class _Probe:
    """A step along `axes` from the row `base`. `rows` evaluate it, and perhaps its other side."""

    axes: list[int]
    base: int
    rows: list[int]


def within_walls(centre: Array, steps: Array) -> Array:
    """A step from `centre` that would leave the cube goes twice as far inwards."""
    return np.where(np.abs(centre + steps - 0.5) > 0.5, -2 * steps, steps)


class AxisProbes(Strategy):
    """Probes one side of each axis, then the other unless the first was a gain.

    The first `two_sided` axes get both sides anyway, which tells curvature from slope. While axes
    turn out to have no effect, ever larger groups of them share a probe.
    """

    def __init__(self, task: Task, two_sided: int = 3) -> None:
        self._task, self._least_two_sided = task, two_sided
        self._axes = task.rng.permutation(task.dim).tolist()
        self._group = 1.0
        self._largest_effect = 0.0
        self._probes: list[_Probe] = []
        self._other_side: Array | None = None
        self._two_sided: list[_Probe] = []

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        other_side, self._other_side = self._other_side, None
        if other_side is not None and self._needs_other_side(last := self._probes[-1]):
            last.rows.append(len(samples))
            self._two_sided.append(last)
            self.finished = not self._axes
            return other_side
        axes, self._axes = self._axes[: int(self._group)], self._axes[int(self._group) :]
        base = samples.best() or 0
        first, self._other_side = samples.points[[base, base]]
        for axis in axes:
            steps = within_walls(first[axis], task.rng.permutation([_STEP, -_STEP]))
            first[axis] += steps[0]
            self._other_side[axis] += steps[1]
        self._probes.append(_Probe(axes, base, [len(samples)]))
        return first

    def observe(self, row: int) -> None:
        self.finished |= self._task.samples.best() is None  # near a failure, more are likely

    @property
    def effects(self) -> Array:
        """`(dim,)`: the most that each axis or its group changed the loss. NaN if not known yet."""
        losses, effects = self._task.samples.losses, np.full(self._task.dim, np.nan)
        for probe in self._probes if self._other_side is None else self._probes[:-1]:
            effects[probe.axes] = np.abs(losses[probe.rows] - losses[probe.base]).max()
        return effects

    @property
    def idle(self) -> Mask:
        """`(dim,)`: the axes that are known to have had no effect."""
        return self.effects <= _IDLE * self._largest_effect

    @property
    def found_concavity(self) -> bool:
        """Whether the loss clearly bends down along an axis that was probed on both sides."""
        samples = self._task.samples
        for probe in self._two_sided:
            rows = np.array([probe.base, *probe.rows])
            rows = rows[np.argsort(samples.points[rows, probe.axes[0]])]
            places = samples.points[rows, probe.axes[0]]
            left, right = np.diff(samples.losses[rows]) / np.diff(places)
            if left - right > 0.2 * (abs(left) + abs(right)):
                return True
        return False

    def _needs_other_side(self, probe: _Probe) -> bool:
        """Judge the probe. One whose result is still pending counts as a loss."""
        losses = self._task.samples.losses
        effect = losses[probe.rows[0]] - losses[probe.base]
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
        wanted = not idle and not (effect < 0 and len(self._two_sided) >= self._least_two_sided)
        return bool(wanted or not self._axes)
