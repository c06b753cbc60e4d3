"""Positions on many axes at once, to and from the unit cube."""

from collections.abc import Sequence

import numpy as np

from lamcts.arrays import Array
from lamcts.space.axis import Axis


class Scales:
    """Each level owns the stretch of its coordinate that rounds to it, the end ones included."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        self.first, self.last = np.array([axis.span for axis in axes], float).reshape(-1, 2).T
        self.discrete = np.array([axis.levels > 0 for axis in axes], dtype=bool)
        self.log = np.array([axis.log for axis in axes], dtype=bool)
        # On a log scale, position plus shift is proportional to the value.
        self._shift = np.array([axis.origin / axis.unit for axis in axes if axis.log])
        below, above = self.discrete / 2, self.discrete / 2
        below[self.log] = np.minimum(below[self.log], self._shift / 2)
        self._start = self._warp(self.first - below)
        self._width = self._warp(self.last + above) - self._start

    def positions(self, points: Array) -> Array:
        positions = self._start + points * self._width
        positions[..., self.log] = np.exp(positions[..., self.log]) - self._shift
        positions = np.where(self.discrete, np.floor(positions + 0.5), positions)
        # The bounds themselves come out exactly, whatever the rounding above.
        positions = np.where(points <= 0, self.first, np.where(points >= 1, self.last, positions))
        return np.minimum(np.maximum(positions, self.first), self.last)

    def points(self, positions: Array) -> Array:
        return (self._warp(positions) - self._start) / self._width

    def _warp(self, positions: Array) -> Array:
        warped = positions.copy()
        warped[..., self.log] = np.log(positions[..., self.log] + self._shift)
        return warped
