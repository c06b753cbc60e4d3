"""Particle swarm optimization: each particle is drawn to its own best point and to the swarm's."""

from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array
from lamcts.baselines.population import Member, Origin, Population, PopulationMethod
from lamcts.checks import check_number


@dataclass(frozen=True)
class ParticleSwarm(PopulationMethod):
    """Settings of the swarm.

    Attributes:
        inertia: The share of its velocity that a particle keeps. The usual 0.73 settles too
            slowly for budgets of hundreds.
        attraction: The strongest pull towards its own best point, and towards the swarm's.
        population: By default 10 + 2 sqrt(dim).
    """

    inertia: float = 0.5
    attraction: float = 1.5

    def __post_init__(self) -> None:
        check_number("inertia", self.inertia, least=0)
        check_number("attraction", self.attraction, least=0)
        super().__post_init__()

    def found(self, origin: Origin) -> Population:
        return _Swarm(self, origin)


class _Swarm(Population):
    patience = 15

    def __init__(self, settings: ParticleSwarm, origin: Origin) -> None:
        task = origin.task
        self.size = settings.population or 10 + int(2 * np.sqrt(task.dim))
        self._settings, self._rng = settings, task.rng
        self._positions = task.region.sample(self.size, task.rng)
        self._losses = np.full(self.size, np.inf)
        inherited = min(len(origin.points), self.size)
        self._positions[:inherited] = origin.points[:inherited]
        self._losses[:inherited] = origin.losses[:inherited]
        self._bests = self._positions.copy()
        self._velocities = (task.region.sample(self.size, task.rng) - self._positions) / 4
        self._placed = np.arange(self.size) < inherited

    def breed(self, number: int) -> Array:
        i = number % self.size
        if self._placed[i]:
            goals = self._bests[[i, int(self._losses.argmin())]]
            pulls = self._rng.uniform(0, self._settings.attraction, goals.shape)
            self._velocities[i] *= self._settings.inertia
            self._velocities[i] += (pulls * (goals - self._positions[i])).sum(axis=0)
            moved = self._positions[i] + self._velocities[i]
            self._positions[i] = np.clip(moved, 0, 1)
            self._velocities[i, moved != self._positions[i]] *= -0.5  # a soft bounce off the wall
        self._placed[i] = True
        return self._positions[i].copy()

    def select(self, members: list[Member]) -> None:
        for member in members:
            i = member.number % self.size
            if member.loss < self._losses[i]:
                self._bests[i], self._losses[i] = member.point, member.loss
