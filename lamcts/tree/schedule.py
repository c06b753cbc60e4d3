"""The portfolio with the tree's move added."""

import math

from lamcts.portfolio.schedule import Reaching, Schedule
from lamcts.portfolio.turns import Move, Plan, until_finished
from lamcts.search import Method, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.zoom import Zoom

_HANDOVER = 0.4


class TreeSchedule(Schedule):
    def __init__(self, local: Method, tree: Tree, task: Task) -> None:
        super().__init__(local, task)
        self._zoom = Zoom(task, self.survey, tree)
        self._fruitless = 0

    def moves(self) -> list[Move]:
        return [Move(self._zoom_in, 1 if self.survey.rugged else 0.4, 0), *super().moves()]

    def look_across(self) -> Reaching:
        self._zoom.resume()
        yield from until_finished(self._zoom)
        return self._handover

    @property
    def _handover(self) -> float:
        return _HANDOVER * self._zoom.radius / math.sqrt(self.task.dim)

    def _zoom_in(self) -> Plan:
        """Search the selected leaf coarsely, then descend from the best point found there."""
        samples, zoom = self.task.samples, self._zoom
        before = samples.best()
        if zoom.is_too_late:
            return
        zoom.resume()
        yield from until_finished(zoom)
        if (found := samples.best(zoom.visited)) is None:
            return
        known = zoom.rows[samples.losses[zoom.rows] >= samples.losses[found]]
        descent = self.descend(samples.points[found], known, self._handover)
        yield from until_finished(descent)
        while descent.is_challenging:
            yield from until_finished(descent.resumed())
        self._fruitless = 0 if self.gained_on(before) else self._fruitless + 1
        if self._fruitless == 2:
            self._fruitless = 0
            zoom.widen()
