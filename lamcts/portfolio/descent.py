"""A local search, and the rules by which it gives way to other moves."""

import numpy as np

from lamcts.arrays import Array
from lamcts.portfolio.survey import Survey
from lamcts.search import Method, Strategy, Task

_HOPE = 2
_SLOW = 0.1
_STILL = 1e-4


class Descent(Strategy):
    """Runs any local method. It is finished when that is, or when it is paused and can go on."""

    def __init__(self, local: Method, task: Task, survey: Survey) -> None:
        self._task, self._survey = task, survey
        self._search = local.start(task)
        self._window = min(task.dim, 50) + 5
        self._rows: list[int] = []
        self._trail: list[int] = []  # the best row after each result
        self._fresh = 0
        self.best = task.samples.best(task.known)
        self.rugged = False

    @property
    def converged(self) -> bool:
        return self._search.finished

    def resume(self) -> None:
        self.finished, self._fresh = False, 0

    def propose(self) -> Array:
        return self._search.propose()

    def observe(self, row: int) -> None:
        self._search.observe(row)
        self._rows.append(row)
        self._fresh += 1
        self.best = self._task.samples.best([row] if self.best is None else [self.best, row])
        if self.best is not None:
            self._trail.append(self.best)
        ripe = self._fresh >= self._window and len(self._trail) > self._window
        self.finished = self.converged or (ripe and self._should_pause())

    def _should_pause(self) -> bool:
        samples, window = self._task.samples, self._window
        best, earlier, leader = self._trail[-1], self._trail[-1 - window], samples.best()
        loss = samples.losses[best]
        gain = samples.losses[earlier] - loss
        # While its samples still differ much, a search has not resolved its dip and may yet gain.
        recent = np.sort(samples.losses[self._rows[-window // 2 :]])
        unresolved = recent[(len(recent) - 1) // 2] - loss
        if samples.losses[leader] < loss:
            return bool(loss - _HOPE * gain - unresolved > samples.losses[leader])
        if 0 <= self._task.budget - len(samples) < 2 * self._task.dim:
            return False
        if not self.rugged and len(self._rows) % 3 == 0:
            self.rugged = self._survey.is_rugged(best)
        moved = np.abs(samples.points[best] - samples.points[earlier]).max()
        share = _SLOW if self.rugged else 1e-6 if moved < _STILL else 0
        return share > 0 and bool(gain + unresolved < share * self._survey.relief(best))
