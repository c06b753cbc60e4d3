"""The last calls of a noisy run measure its answer afresh."""

import numpy as np

from lamcts.arrays import Array
from lamcts.local.estimates import before_last_repeats, believed_best
from lamcts.search import Strategy, Task

_SHARE, _FEWEST, _MOST = 0.03, 4, 30


class Confirmed(Strategy):
    """Runs `search`, and ends the budget with repeats of the point that is believed best."""

    def __init__(self, search: Strategy, task: Task) -> None:
        self._search, self._task = search, task
        wanted = int(np.clip(_SHARE * task.budget, _FEWEST, _MOST))
        self._repeats = wanted if task.budget >= 5 * wanted else 0
        self._chosen: int | None = None

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        if not 0 < task.budget - len(samples) <= self._repeats:
            return self._search.propose()
        if self._chosen is None:
            rows = samples.finished[samples.finished < task.budget - self._repeats]
            rows = before_last_repeats(samples, rows)
            if not np.isin(rows, samples.feasible).any():
                return self._search.propose()
            self._chosen = believed_best(task.space, samples, rows)
        return samples.points[self._chosen]

    def observe(self, row: int) -> None:
        self._search.observe(row)
