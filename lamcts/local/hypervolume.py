"""How much volume a point would add to a front, for many points at once."""

import numpy as np

from lamcts.arrays import Array

_RAYS = 200
_EARLY = 20
_MARGIN = 0.4


class Front:
    """Losses `(n, objectives)` that do not dominate one another, and a reference point beyond them.

    The dominated volume is a sum over rays from the reference (Zhang and Golovin, 2020), so its
    cost does not explode with the number of objectives.
    """

    def __init__(self, losses: Array, others: Array, rng: np.random.Generator) -> None:
        """`others` are all the losses seen. The early ones give a scale to a small front."""
        self._low, worst = losses.min(axis=0), losses.max(axis=0)
        typical = np.quantile(others[:_EARLY], 0.75, axis=0) - self._low
        extent = np.maximum(worst - self._low, typical * (1 if len(losses) < 4 else 0.3))
        self._unit = (1 + _MARGIN) * np.where(extent > 0, extent, np.abs(worst) + 1e-300)
        count = losses.shape[1]
        rays = np.abs(rng.standard_normal((_RAYS if count > 1 else 1, count))) + 1e-9
        self._inverse_rays = (np.linalg.norm(rays, axis=1, keepdims=True) / rays).T
        self._reached = self._lengths(losses).max(axis=0)

    def scaled(self, losses: Array) -> Array:
        """The best of each objective becomes 0, and the reference 1."""
        return (losses - self._low) / self._unit

    def add(self, losses: Array) -> None:
        self._reached = np.vstack([self._reached, self._lengths(losses)]).max(axis=0)

    def gains(self, losses: Array) -> Array:
        """`(n,)`: the added volume or, where there is none, minus the distance from adding any."""
        lengths, power = self._lengths(losses), losses.shape[1]
        added = np.maximum(lengths, self._reached) ** power - self._reached**power
        shortfall = (lengths - self._reached).max(axis=1)
        return np.where(shortfall > 0, added.mean(axis=1), shortfall)

    def _lengths(self, losses: Array) -> Array:
        """`(n, rays)`: how far each ray runs within what each point dominates."""
        rooms = (1 - self.scaled(losses)).T
        return np.minimum.reduce(rooms[:, :, None] * self._inverse_rays[:, None, :])
