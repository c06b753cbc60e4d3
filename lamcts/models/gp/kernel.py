"""The covariance of two whitened points z and z', with g = z.z' and r = frequency |z - z'|:

    1 + matern (1 + r + r²/3) exp(-r) + trend (g + |z|² |z'|²) + quadratic g²

The third term is a tilted, round bowl. It is round under the metric, so fitting the metric fits the
Hessian, and a warm start carries that from step to step. The last term covers what is left of it.
"""

import numpy as np

from lamcts.arrays import Array
from lamcts.models.gp.hyperparameters import Scalars


class Kernel:
    def __init__(self, scalars: Scalars, trend: bool) -> None:
        self.matern, self.frequency, self.quadratic = np.exp(scalars[:3]).tolist()
        self.trend = float(trend)

    def variance(self, norm: Array | float) -> Array | float:
        """At points with |z|² = `norm`."""
        return 1 + self.matern + (self.trend + (self.trend + self.quadratic) * norm) * norm

    def variance_by_norm(self, norm: float) -> float:
        return self.trend + 2 * (self.trend + self.quadratic) * norm


class Covariance:
    """The kernel at `inner` products g and squared norms `left` and `right`, which broadcast."""

    def __init__(self, kernel: Kernel, inner: Array, left: Array | float, right: Array) -> None:
        self._kernel, self._right, self.inner = kernel, right, inner
        r = kernel.frequency * np.sqrt(np.maximum(left + right - 2 * inner, 0))
        decay = kernel.matern * np.exp(-r)
        self._slope, self._third = (1 + r) * decay, r * r / 3
        self.matern = self._slope + self._third * decay
        polynomial = (kernel.trend + kernel.quadratic * inner) * inner + kernel.trend * left * right
        self.values = self.matern + polynomial + 1

    def by_frequency(self) -> Array:
        """The derivative by the logarithm of the frequency."""
        return -self._slope * self._third

    def by_position(self) -> tuple[Array, Array]:
        """The derivatives by `inner` and by `left`."""
        kernel = self._kernel
        slope = kernel.frequency**2 / 3 * self._slope
        by_inner = slope + (kernel.trend + 2 * kernel.quadratic * self.inner)
        return by_inner, kernel.trend * self._right - slope / 2
