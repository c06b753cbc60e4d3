"""CMA-ES, whose population doubles at each restart (IPOP: Auger and Hansen, 2005)."""

from dataclasses import dataclass

import numpy as np
from cmaes import CMA, SepCMA

from lamcts.arrays import Array
from lamcts.baselines.population import Member, Origin, Population, PopulationMethod, usual_size
from lamcts.checks import check_number

MAX_FULL_COVARIANCE = 200  # above this dimension only the diagonal is learned
_MAX_DOUBLINGS = 6


@dataclass(frozen=True)
class CmaEs(PopulationMethod):
    """Settings of CMA-ES.

    Attributes:
        width: The first step size, as a share of each range.
        population: That of the first run: by default 4 + 3 ln(dim).
    """

    width: float = 0.2

    def __post_init__(self) -> None:
        check_number("width", self.width, least=1e-9)
        super().__post_init__()

    def found(self, origin: Origin) -> Population:
        return _Gaussian(self, origin)


class _Gaussian(Population):
    def __init__(self, settings: CmaEs, origin: Origin) -> None:
        dim = origin.task.dim
        first = settings.population or usual_size(dim)
        self.size = first * 2 ** min(origin.restarts, _MAX_DOUBLINGS)
        self.patience = 10 + 30 * dim // self.size
        width = settings.width * origin.extent
        if len(origin.points) >= 2 * self.size:  # good points that huddle show the scale to work at
            huddle = np.sqrt(np.mean((origin.points[: self.size] - origin.centre) ** 2))
            width = float(np.clip(huddle, 1e-9, width))
        kind = CMA if dim <= MAX_FULL_COVARIANCE else SepCMA
        seed = int(origin.task.rng.integers(2**32))
        self._cma = kind(origin.centre.copy(), width, seed=seed, population_size=self.size)
        self._results: list[Member] = []
        self._next = self._first_current = self._first_usable = 0  # numbers of members

    def breed(self, number: int) -> Array:
        self._next = number + 1
        return self._cma.ask()

    def select(self, members: list[Member]) -> None:
        # Draws from before the previous distribution would wreck the step size.
        self._results += [member for member in members if member.number >= self._first_usable]
        if len(self._results) >= self.size:
            chosen = sorted(self._results, key=lambda member: member.loss)[: self.size]
            self._cma.tell([(member.genes, rank) for rank, member in enumerate(chosen)])
            self._results = []
            self._first_usable, self._first_current = self._first_current, self._next
