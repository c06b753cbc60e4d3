"""A local search, and the rules by which it gives way to other moves."""

from typing import Self

import numpy as np

from lamcts.arrays import Array
from lamcts.portfolio.survey import Survey
from lamcts.search import Method, Strategy, Task

_HOPE = 1.5
_WINDOWS_PER_TURN = 2


class Descent(Strategy):
    """Runs any local method. It is finished when that is, or when it is paused and can go on."""

    def __init__(self, local: Method, task: Task, survey: Survey) -> None:
        self._task, self._survey = task, survey
        self._search = local.start(task)
        self._window = min(task.dim, 50) + 5
        self._rows: list[int] = []
        self._trail: list[int] = []  # the best row after each result
        self._this_turn = 0
        self._hopeless = False
        self.best = task.samples.best(task.known)

    @property
    def converged(self) -> bool:
        return self._search.finished

    @property
    def is_challenging(self) -> bool:
        """Whether it is behind the best result, and may yet overtake it."""
        return not (self.converged or self._hopeless or self.best == self._task.samples.best())

    def resumed(self) -> Self:
        self.finished, self._this_turn = False, 0
        return self

    def propose(self) -> Array:
        return self._search.propose()

    def observe(self, row: int) -> None:
        self._search.observe(row)
        self._rows.append(row)
        self._this_turn += 1
        self.best = self._task.samples.best([row] if self.best is None else [self.best, row])
        if self.best is not None:
            self._trail.append(self.best)
        ripe = self._this_turn >= self._window and len(self._trail) > self._window
        self.finished = self.converged or (ripe and self._should_pause())

    def _gain(self, windows: int) -> float:
        losses, trail = self._task.samples.losses, self._trail
        return losses[trail[max(-1 - windows * self._window, -len(trail))]] - losses[trail[-1]]

    def _should_pause(self) -> bool:
        samples, best = self._task.samples, self._trail[-1]
        # While its samples still differ much, a search has not resolved its dip and may yet gain.
        recent = np.sort(samples.losses[self._rows[-self._window // 2 :]])
        unresolved = recent[(len(recent) - 1) // 2] - samples.losses[best]
        deficit = samples.losses[best] - samples.losses[samples.best()]
        if deficit > 0:
            self._hopeless = bool(_HOPE * self._gain(1) + unresolved < deficit)
            return self._hopeless or self._this_turn >= _WINDOWS_PER_TURN * self._window
        if 0 <= self._task.budget - len(samples) < 2 * self._task.dim:
            return False  # too late for anything else to pay
        if not self._survey.rugged and len(self._rows) % 3 == 0:
            self._survey.rugged = self._survey.is_rugged(best)
        trifle = self._trifle()
        return trifle > 0 and bool(self._gain(1) + unresolved < trifle * self._survey.relief(best))

    def _trifle(self) -> float:
        """The share of the landscape's relief under which a leader's gain is not worth going on.

        On a convex loss there is no better basin, however slow the valley, so it is tiny there.
        """
        points = self._task.samples.points
        moved = np.abs(points[self._trail[-1]] - points[self._trail[-1 - self._window]]).max()
        if self._survey.rugged:
            return 0.05 if self._gain(1) > 0 else 0  # with no gain, it has yet to find the scale
        crawling = moved < 0.03 and self._gain(1) > 0.1 * self._gain(2)
        if crawling and not self._survey.convex:
            return 0.03
        return 1e-6 if moved < 1e-4 else 0
