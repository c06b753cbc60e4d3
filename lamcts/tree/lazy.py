"""A tree that is grown afresh for each selection, and only along the path that UCB takes."""

from dataclasses import dataclass, replace

import numpy as np

from lamcts.arrays import Rows
from lamcts.models.losses import ranks
from lamcts.search import Task
from lamcts.tree.partition import Node, split
from lamcts.tree.selection import select
from lamcts.tree.splitters import Splitter

_MAX_DEPTH = 12


@dataclass(frozen=True)
class Tree:
    splitter: Splitter
    leaf_size: int
    cp: float

    def leaf(self, task: Task, rows: Rows, growth: float = 1) -> Node:
        """The selected leaf over finished `rows`, whose size limit is multiplied by `growth`."""
        points, losses = task.samples.points[rows], ranks(task.samples.losses[rows])
        node = Node(np.arange(len(rows)))
        while len(node.rows) > growth * self.leaf_size and len(node.path) < _MAX_DEPTH:
            split(node, points, losses, self.splitter, task.rng)
            if not node.children:
                break
            node = select(node, lambda side: 1 - losses[side.rows].mean(), self.cp, task.rng)
        return replace(node, rows=rows[node.rows])
