"""The portfolio with the tree's move added."""

from collections.abc import Iterator

import numpy as np

from lamcts.portfolio.schedule import Move, Schedule
from lamcts.search import Method, Strategy, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.zoom import Zoom

_HANDOVER = 0.4


class TreeSchedule(Schedule):
    def __init__(self, local: Method, tree: Tree, task: Task) -> None:
        super().__init__(local, task)
        self._zoom = Zoom(task, self.survey, tree)
        self._fruitless = 0

    def moves(self) -> list[Move]:
        share, debt = (1, 0) if self.rugged else (0.4, 2 * self.task.dim)
        return [Move(self._zoom_in, share, debt), *super().moves()]

    def _zoom_in(self) -> Iterator[Strategy]:
        """Search the selected leaf coarsely, then descend from the best point found there."""
        samples, zoom = self.task.samples, self._zoom
        before = samples.best()
        if 0 <= self.task.budget - len(samples) <= 3 * self.task.dim:
            return
        zoom.resume()
        yield zoom
        if (found := samples.best(zoom.visited)) is None:
            return
        known = zoom.rows[samples.losses[zoom.rows] >= samples.losses[found]]
        reach = _HANDOVER * zoom.radius / np.sqrt(self.task.dim)
        yield self.descend(samples.points[found], known, reach)
        self._fruitless = 0 if self._gained_on(before) else self._fruitless + 1
        if self._fruitless == 2:
            self._fruitless = 0
            zoom.widen()
