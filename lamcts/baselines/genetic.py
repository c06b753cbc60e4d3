"""A genetic algorithm: the best tenth of all samples breed, by crossover and mutation."""

from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array
from lamcts.baselines.population import Member, Origin, Population, PopulationMethod, usual_size
from lamcts.checks import check_number

_POOL_LIMITS = 3, 100


@dataclass(frozen=True)
class Genetic(PopulationMethod):
    """Settings of the genetic algorithm.

    Attributes:
        mutation: The median size of a mutation, as a share of the range.
        population: By default 4 + 3 ln(dim).
    """

    mutation: float = 0.1

    def __post_init__(self) -> None:
        check_number("mutation", self.mutation, least=0)
        super().__post_init__()

    def found(self, origin: Origin) -> Population:
        return _Pool(self, origin)


class _Pool(Population):
    patience = 15

    def __init__(self, settings: Genetic, origin: Origin) -> None:
        self._task = origin.task
        self.size = settings.population or usual_size(self._task.dim)
        self._mutation = settings.mutation * origin.extent
        self._ranked = list(zip(origin.losses, origin.points, strict=True))
        self._count = len(self._ranked)
        self._founders = list(self._task.region.sample(self.size, self._task.rng))

    def breed(self, number: int) -> Array:
        rng, dim = self._task.rng, self._task.dim
        pool = self._ranked[: np.clip(self._count // 10, *_POOL_LIMITS)]
        if self._count < self.size or len(pool) < 2:
            return self._founders.pop() if self._founders else self._task.region.sample(1, rng)[0]
        mother, father = (pool[i][1] for i in rng.choice(len(pool), 2, replace=False))
        child = np.where(rng.random(dim) < 0.5, mother, father)
        mutated = rng.random(dim) < 1 / dim
        mutated[rng.integers(dim)] = True
        # Cauchy steps mostly refine, but now and then leave a basin or switch a category.
        return child + mutated * self._mutation * rng.standard_cauchy(dim)

    def select(self, members: list[Member]) -> None:
        self._count += len(members)
        self._ranked += [(one.loss, one.point) for one in members if np.isfinite(one.loss)]
        self._ranked = sorted(self._ranked, key=lambda pair: pair[0])[: _POOL_LIMITS[1]]
