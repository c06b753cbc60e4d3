"""A simple evolution strategy: a Gaussian of fixed width follows the best of each generation."""

from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array
from lamcts.baselines.population import Member, Origin, Population, PopulationMethod, usual_size
from lamcts.checks import check_number


@dataclass(frozen=True)
class Evolution(PopulationMethod):
    """Settings of the (1, population) strategy.

    Attributes:
        width: The Gaussian's standard deviation, as a share of each range.
        population: By default 4 + 3 ln(dim).
    """

    width: float = 0.04

    def __post_init__(self) -> None:
        check_number("width", self.width, least=1e-9)
        super().__post_init__()

    def found(self, origin: Origin) -> Population:
        return _Cloud(self, origin)


class _Cloud(Population):
    patience = 10

    def __init__(self, settings: Evolution, origin: Origin) -> None:
        self.size = settings.population or usual_size(origin.task.dim)
        self._rng = origin.task.rng
        self._mean, self._width = origin.centre, settings.width * origin.extent

    def breed(self, number: int) -> Array:
        return self._rng.normal(self._mean, self._width)

    def select(self, members: list[Member]) -> None:
        if np.isfinite(members[0].loss):
            self._mean = members[0].point
