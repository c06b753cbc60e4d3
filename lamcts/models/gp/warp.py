"""A learned transform of the losses, under which a cone or a quartic looks like a bowl."""

import math

import numpy as np

from lamcts.arrays import Array


def relative_gaps(losses: Array) -> Array:
    """Distances from the lowest loss in units of their median, which removes the units of `f`."""
    gaps = losses / 2 - losses.min() / 2  # halves cannot overflow
    positive = np.sort(gaps[gaps > 0])
    return np.minimum(gaps / positive[len(positive) // 2], 1e12) if len(positive) else gaps


class Warp:
    """The Box-Cox transform ((1 + gap / e^offset)^power - 1) / power."""

    def __init__(self, gaps: Array, power: float, offset: float) -> None:
        self._power = power if abs(power) > 1e-4 else 1e-4
        self._ratios = gaps / math.exp(offset)
        self._logs = np.log1p(self._ratios)
        self.targets = np.expm1(self._power * self._logs) / self._power
        self.log_jacobian = (self._power - 1) * float(self._logs.sum()) - len(gaps) * offset

    def derivatives(self) -> tuple[Array, Array]:
        """By power and offset: those `(2, n)` of the targets, and those `(2,)` of the Jacobian."""
        grown = 1 + self._power * self.targets
        logs_by_offset = -self._ratios / (1 + self._ratios)
        targets = [(self._logs * grown - self.targets) / self._power, grown * logs_by_offset]
        jacobian = [self._logs.sum(), (self._power - 1) * logs_by_offset.sum() - len(grown)]
        return np.array(targets), np.array(jacobian)
