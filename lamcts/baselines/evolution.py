"""A simple evolution strategy: a Gaussian of fixed width follows the best of each generation."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from lamcts.arrays import Array
from lamcts.baselines.population import (
    Generations,
    Member,
    Origin,
    Population,
    check_size,
    usual_size,
)
from lamcts.checks import check_number
from lamcts.search import Strategy, Task


@dataclass(frozen=True)
class Evolution:
    """Settings of the (1, population) strategy.

    Attributes:
        width: The Gaussian's standard deviation, as a share of each range.
        population: By default 4 + 3 ln(dim).
    """

    width: float = 0.04
    population: int | None = None

    def __post_init__(self) -> None:
        check_number("width", self.width, least=1e-9)
        check_size(self.population)

    def start(self, task: Task) -> Strategy:
        return Generations(task, partial(_Cloud, self))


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
