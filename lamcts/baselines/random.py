"""Uniform random search."""

from dataclasses import dataclass

from lamcts.arrays import Array
from lamcts.search import Strategy, Task


@dataclass(frozen=True)
class RandomSearch:
    def start(self, task: Task) -> Strategy:
        return _Random(task)


@dataclass
class _Random(Strategy):
    task: Task

    def propose(self) -> Array:
        return self.task.region.sample(1, self.task.rng)[0]
