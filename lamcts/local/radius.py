"""The size of a trust region."""

import math

from lamcts.models.metric import Metric

_SMALLEST = 1e-7
_LARGEST_REACH = 0.4


class Radius:
    """Follows the length of successful steps, and halves after misses."""

    def __init__(self, reach: float, dim: int) -> None:
        self.value = reach * math.sqrt(dim)
        self._largest = _LARGEST_REACH * math.sqrt(dim)
        self._patience = min(max(dim // 2, 3), 10)
        self._misses = 0.0

    @property
    def collapsed(self) -> bool:
        return self.value < _SMALLEST

    def limit(self, metric: Metric) -> None:
        """Stop growing once even the ellipsoid's shortest axis spans most of the cube."""
        self.value = min(self.value, self._largest * math.exp(metric.logs.max()))

    def hit(self, length: float | None) -> None:
        """`length` is that of a step to the model's minimum; other steps say nothing about it."""
        self._misses = 0
        if length is not None:
            self.value = min(max(2 * length, 0.9 * self.value), 2 * self.value)

    def miss(self, weight: float) -> None:
        self._misses += weight
        if self._misses >= self._patience:
            self.halve()

    def halve(self) -> None:
        self.value, self._misses = max(self.value / 2, _SMALLEST / 2), 0
