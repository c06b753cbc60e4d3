"""The part of a space in which a strategy is asked to work."""

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.space import Space
from lamcts.space.feasible import FeasibleSet


class Region:
    """The whole space. The tree's leaves narrow it."""

    def __init__(self, space: Space) -> None:
        self.space = space

    def contains(self, points: Array) -> Mask:
        return np.ones(len(points), dtype=bool)

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        """Points `(n, dim)` spread over the region: here, a Latin hypercube."""
        if not self.space.continuous:
            return self.space.sample(n, rng)
        strata = rng.random((n, self.space.dim)).argsort(axis=0)
        return (strata + rng.random(strata.shape)) / n


class FeasibleRegion(Region):
    """Its samples meet the known constraints. It rejects no point, since an equality would all."""

    def __init__(self, feasible: FeasibleSet) -> None:
        super().__init__(feasible.space)
        self._feasible = feasible

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        return np.reshape([self._feasible.sample(rng) for _ in range(n)], (n, self.space.dim))
