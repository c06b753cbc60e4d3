"""The default method: the tree, around our best local search."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lamcts.arrays import Rows
from lamcts.checks import check_count, check_number
from lamcts.local.trust_region import TrustRegion
from lamcts.models.losses import ranks
from lamcts.portfolio.portfolio import Move, Schedule
from lamcts.search import Method, Strategy, Task
from lamcts.tree.partition import Node, split
from lamcts.tree.selection import select
from lamcts.tree.splitters import RegressorSplitter, Splitter
from lamcts.tree.zoom import Zoom

_HANDOVER = 0.4
_MAX_DEPTH = 12


@dataclass(frozen=True)
class LaMCTS:
    """A tree splits the samples into good and bad regions, and the search narrows to a good leaf.

    Attributes:
        splitter: Learns the boundary between a node's good and bad samples.
        leaf_size: A node with more samples than this is split: by default 2 dim + 6.
        cp: The weight of exploration. Values are ranks in (0, 1), so it has no unit.
        local: The search that descends from the leaf's best point.
    """

    splitter: Splitter = RegressorSplitter()  # noqa: RUF009
    leaf_size: int | None = None
    cp: float = 0.05
    local: Method = TrustRegion()  # noqa: RUF009

    def __post_init__(self) -> None:
        if self.leaf_size is not None:
            check_count("leaf_size", self.leaf_size, least=2)
        check_number("cp", self.cp, least=0)

    def start(self, task: Task) -> Strategy:
        return _TreeSchedule(self, task)


class _TreeSchedule(Schedule):
    def __init__(self, settings: LaMCTS, task: Task) -> None:
        super().__init__(settings.local, task)
        self._settings = settings
        self._zoom = Zoom(task, self.survey, self._choose_leaf)
        self._fruitless = 0

    def moves(self) -> list[Move]:
        share, debt = (1, 0) if self.rugged else (0.4, 2 * self.task.dim)
        return [Move(self._zoom_in, share, debt), *super().moves()]

    def _choose_leaf(self, rows: Rows, growth: float) -> Node:
        """Descend by UCB, splitting only the nodes on the way."""
        task, settings = self.task, self._settings
        points, losses = task.samples.points[rows], ranks(task.samples.losses[rows])
        leaf_size = (settings.leaf_size or 2 * task.dim + 6) * growth
        node = Node(np.arange(len(rows)))
        while len(node.rows) > leaf_size and len(node.path) < _MAX_DEPTH:
            split(node, points, losses, settings.splitter, task.rng)
            if not node.children:
                break
            node = select(node, lambda side: 1 - losses[side.rows].mean(), settings.cp, task.rng)
        return replace(node, rows=rows[node.rows])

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
