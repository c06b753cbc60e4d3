"""What the likelihood is asked to choose, and what we believe beforehand."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lamcts.arrays import Array
from lamcts.models.metric import Metric


class Scalars(NamedTuple):
    """Logarithms, except `power`. Variances are relative to that of the constant term."""

    matern: float
    frequency: float  # sqrt(5) over the Matérn lengthscale
    quadratic: float
    noise: float
    far_noise: float  # grows away from the origin, where a local model need not hold
    power: float  # of the warp
    offset: float  # of the warp


@dataclass(frozen=True)
class Prior:
    """Independent normal distributions of the scalars, cut to a range. Each field is `(7,)`."""

    mean: Array
    spread: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, trend: bool, noisy: bool) -> "Prior":
        # Without a nugget a search cannot explain its own errors away, and must learn from them.
        noise = (-5, 5, -30, 3) if noisy else (-20, 6, -30, -20)
        absent = (-60, 1, -60, -60)
        # The quadratic term is kept small, so that the metric has to learn the curvature.
        table = [
            (-3, 4, -26, 5) if trend else (0, 2, -4, 6),
            (0, 1, -2.5, 3) if trend else (0.5, 1, -4, 4),
            (-3, 4, -26, -1.5) if trend else absent,
            noise if trend or not noisy else (-8, 3, -20, 3),
            (-7, 6, -28, 3) if trend else absent,
            (1, 0.7, -1, 3),
            (0, 1.5, -3, 3),
        ]
        return cls(*np.array(table, dtype=float).T)


@dataclass(frozen=True)
class Hyperparameters:
    """All that one fit hands to the next.

    Attributes:
        scalars: `(7,)`, in the order of `Scalars`.
        stretch, shear: The prior deviation of the metric's diagonal and other entries. They are
            learned too, so the metric rotates only as far as the data call for it.
        stride: The share of its next Newton step that tuning dares to take.
    """

    scalars: Array
    metric: Metric
    stretch: float
    shear: float
    stride: float = 1.0

    @property
    def metric_spread(self) -> Array:
        rows, columns, _ = self.metric.entries
        return np.where(rows == columns, self.stretch, self.shear)

    def deviations(self, prior: Prior) -> tuple[Array, Array]:
        """For every parameter: its distance from the prior mean, and the prior deviation."""
        distance = np.concatenate([self.scalars - prior.mean, self.metric.parameters])
        return distance, np.concatenate([prior.spread, self.metric_spread])
