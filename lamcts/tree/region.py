"""Sampling inside a node's region."""

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.search import Region
from lamcts.space import Space
from lamcts.tree.partition import Node

_ROUNDS = 12


class NodeRegion(Region):
    """The part of the space that a node covers. `points` are those the tree was grown from."""

    def __init__(self, space: Space, node: Node, points: Array) -> None:
        super().__init__(space)
        self._node = node
        self._members = np.clip(points[node.rows], 0, 1)

    def contains(self, points: Array) -> Mask:
        return self._node.contains(points)

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        """Uniform draws, pulled towards one of the node's samples until they are inside.

        Rejection alone would never hit a deep leaf, whereas its own samples are sure to be in it.
        """
        points = super().sample(n, rng)
        anchors = self._members[rng.integers(len(self._members), size=n)]
        outside = np.arange(n)
        for attempt in range(_ROUNDS):
            outside = outside[~self.contains(points[outside])]
            if len(outside) == 0:
                return points
            reach = 0.85 ** (attempt**1.5)
            steps = super().sample(len(outside), rng) - anchors[outside]
            points[outside] = self.space.snap(anchors[outside] + reach * steps)
        points[outside] = anchors[outside]
        return points
