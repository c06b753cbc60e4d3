"""The portfolio with the tree's move added."""

import numpy as np

from lamcts.portfolio.schedule import Reaching, Schedule
from lamcts.portfolio.turns import Move, Plan, until_finished
from lamcts.search import Method, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.zoom import Zoom

_HANDOVER = 0.4
_SAME_BASIN = 0.03
_BACK_OFF = 3


class TreeSchedule(Schedule):
    def __init__(self, local: Method, tree: Tree, task: Task) -> None:
        super().__init__(local, task)
        self._zoom = Zoom(task, self.survey, tree)
        self._move = Move(self._zoom_in, 1, 0)
        self._fruitless = self._pointless = 0

    def moves(self) -> list[Move]:
        return [self._move, *super().moves()]

    def look_across(self) -> Reaching:
        self._zoom.resume()
        yield from until_finished(self._zoom)
        self._move.debt = len(self._zoom.visited) / 2
        return _HANDOVER * self._zoom.reach

    def _zoom_in(self) -> Plan:
        """Search the selected leaf coarsely, then descend from the best point found there."""
        samples, zoom = self.task.samples, self._zoom
        before = samples.best() or 0
        lines_go_first = self.lines.is_additive and self._move.debt < 10 * self.task.dim
        if lines_go_first or zoom.is_too_late:
            return
        zoom.resume()
        yield from until_finished(zoom)
        if (found := samples.best(zoom.visited)) is None:
            return
        known = zoom.rows[samples.losses[zoom.rows] >= samples.losses[found]]
        descent = self.descend(samples.points[found], known, _HANDOVER * zoom.reach)
        yield from until_finished(descent)
        while descent.is_challenging:
            yield from until_finished(descent.resumed())
        self._review(before, descent.best or found)

    def _review(self, before: int, end: int) -> None:
        """Widen after turns without a gain, and yield to other moves after pointless ones."""
        gained = self.gained_on(before)
        pointless = self._came_back(before, end) or not (gained or self._zoom.has_trend)
        self._pointless = self._pointless + 1 if pointless else 0
        self._fruitless = 0 if gained else self._fruitless + 1
        share = 0.2 if self.lines.is_additive else 1 if self.survey.rugged else 0.4
        self._move.share = share / _BACK_OFF**self._pointless
        if pointless or self._fruitless == 2:
            self._fruitless = 0
            self._zoom.widen()

    def _came_back(self, before: int, end: int) -> bool:
        """Whether a turn ended in the basin of the row `before`, and hardly any deeper."""
        points, losses = self.task.samples.points, self.task.samples.losses
        height = np.median(losses[self._zoom.visited]) - losses[before]
        near = np.linalg.norm(points[end] - points[before]) < _SAME_BASIN
        return bool(near and max(losses[before] - losses[end], 0) < 0.1 * height)
