"""A local search, started again at a uniformly random point whenever it has converged."""

from dataclasses import dataclass, replace

from lamcts.arrays import Array
from lamcts.search import Method, Strategy, Task


@dataclass(frozen=True)
class Restarts:
    local: Method

    def start(self, task: Task) -> Strategy:
        return _Restarting(self.local, task)


class _Restarting(Strategy):
    def __init__(self, local: Method, task: Task) -> None:
        self._local, self._task = local, task
        self._search = local.start(task)

    def propose(self) -> Array:
        if self._search.finished:
            start = self._task.region.sample(1, self._task.rng)[0]
            self._search = self._local.start(replace(self._task, start=start, known=()))
        return self._search.propose()

    def observe(self, row: int) -> None:
        self._search.observe(row)
