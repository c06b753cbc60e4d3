"""Regularized evolution (Real et al., 2019)."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array
from lamcts.checks import check_count
from lamcts.nas.searches.history import History
from lamcts.search import Strategy, Task

_MUTANTS = 20


@dataclass(frozen=True)
class RegularizedEvolution:
    """Mutates the best of a random `tournament` among the latest `population` results."""

    population: int = 20
    tournament: int = 10

    def __post_init__(self) -> None:
        check_count("population", self.population)
        check_count("tournament", self.tournament, most=self.population)

    def start(self, task: Task) -> Strategy:
        return _Ageing(self, task)


class _Ageing(Strategy):
    def __init__(self, settings: RegularizedEvolution, task: Task) -> None:
        self.settings, self.task = settings, task
        self.history = History(task, "regularized-evolution")
        self.living = deque(task.known, maxlen=settings.population)

    def propose(self) -> Array:
        space, rng = self.history.space, self.task.rng
        if len(self.living) == self.settings.population:
            rivals = rng.choice(self.living, self.settings.tournament, replace=False)
            winner = rivals[self.history.losses[rivals].argmin()]
            mutants = space.variations(self.history.codes(np.full(_MUTANTS, winner)), rng)
            if len(mutants):  # the study moves a repeat on to a new architecture close by
                return space.to_points(np.vstack([self.history.untried(mutants), mutants])[0])
        return space.sample(1, rng)[0]

    def observe(self, row: int) -> None:
        if self.task.samples.inside[row]:
            self.living.append(row)
