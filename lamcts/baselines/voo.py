"""Voronoi optimistic optimization (Kim et al., 2020): sample the cell of the best point."""

from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array
from lamcts.checks import check_number
from lamcts.search import Strategy, Task

_REACHES = np.exp(-np.arange(1, 30))[:, None]


@dataclass(frozen=True)
class Voo:
    """`exploration` is the share of points that are drawn uniformly."""

    exploration: float = 0.3

    def __post_init__(self) -> None:
        check_number("exploration", self.exploration, least=0)
        if self.exploration > 1:
            raise ValueError(f"exploration={self.exploration} is too large: pass at most 1")

    def start(self, task: Task) -> Strategy:
        return _Voronoi(self.exploration, task)


@dataclass
class _Voronoi(Strategy):
    exploration: float
    task: Task

    def propose(self) -> Array:
        task, points = self.task, self.task.samples.points
        best = task.samples.best()
        if best is not None and task.rng.random() >= self.exploration:
            # Rejection from the whole cube would never hit a small cell, so the draws close in.
            steps = _REACHES * (task.rng.random((len(_REACHES), task.dim)) - points[best])
            others = points - points[best]
            halfway = (others * others).sum(axis=1) / 2
            for step in steps:
                point = points[best] + step
                if (others @ step <= halfway).all() and task.region.contains(point[None])[0]:
                    return point
        return task.region.sample(1, task.rng)[0]
