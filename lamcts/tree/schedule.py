"""The portfolio with the tree's move added."""

import math
from collections.abc import Iterator

from lamcts.portfolio.schedule import Move, Schedule
from lamcts.search import Method, Strategy, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.zoom import Zoom

_HANDOVER = 0.4
_REACH_WITHOUT_BOWL = 0.35


class TreeSchedule(Schedule):
    def __init__(self, local: Method, tree: Tree, task: Task) -> None:
        super().__init__(local, task)
        self._zoom = Zoom(task, self.survey, tree)
        self._fruitless = 0

    def moves(self) -> list[Move]:
        return [Move(self._zoom_in, 1 if self.survey.rugged else 0.4, 0), *super().moves()]

    def look_around(self) -> Iterator[Strategy]:
        self._zoom.radius = _REACH_WITHOUT_BOWL * math.sqrt(self.task.dim)
        self._zoom.resume()
        yield self._zoom

    def _zoom_in(self) -> Iterator[Strategy]:
        """Search the selected leaf coarsely, then descend from the best point found there."""
        samples, zoom = self.task.samples, self._zoom
        before = samples.best()
        if zoom.is_too_late:
            return
        zoom.resume()
        yield zoom
        if (found := samples.best(zoom.visited)) is None:
            return
        known = zoom.rows[samples.losses[zoom.rows] >= samples.losses[found]]
        reach = _HANDOVER * zoom.radius / math.sqrt(self.task.dim)
        descent = self.descend(samples.points[found], known, reach)
        yield descent
        while descent.is_challenging:
            yield descent.resumed()
        self._fruitless = 0 if self.gained_on(before) else self._fruitless + 1
        if self._fruitless == 2:
            self._fruitless = 0
            zoom.widen()
