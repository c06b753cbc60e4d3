"""The tree itself: samples split again and again into a good and a bad side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array, Mask, Rows
from lamcts.tree.splitters import Boundary, Splitter

MAX_TRAINING_SAMPLES = 300


@dataclass(eq=False)
class Node:
    """A region, and the samples in it.

    Attributes:
        rows: The samples, as indices into the arrays that the tree was grown from.
        path: Each boundary from the root down, with whether the region is on its good side.
        children: The good side and the bad side; a leaf has none.
    """

    rows: Rows
    path: tuple[tuple[Boundary, bool], ...] = ()
    children: Sequence["Node"] = ()

    def contains(self, points: Array) -> Mask:
        inside = np.ones(len(points), dtype=bool)
        for boundary, good in self.path:
            if inside.any():
                inside[inside] = boundary(points[inside]) == good
        return inside

    def add(self, row: int, leaf: "Node") -> None:
        """Count a new sample in every node from here down to `leaf`."""
        self.rows = np.append(self.rows, row)
        if self is not leaf:
            _, good = leaf.path[len(self.path)]
            self.children[0 if good else 1].add(row, leaf)

    def leaves(self) -> Iterator["Node"]:
        """From the all-good leaf to the all-bad one."""
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


def grow(
    points: Array,
    losses: Array,
    splitter: Splitter,
    leaf_size: int,
    rng: np.random.Generator,
    max_depth: int = 20,
    max_training: int = MAX_TRAINING_SAMPLES,
) -> Node:
    """The root of a tree over points `(n, dim)` with finite losses `(n,)`."""
    root = Node(np.arange(len(points)))
    unsplit = [root]
    while unsplit:
        node = unsplit.pop()
        if len(node.rows) > leaf_size and len(node.path) < max_depth:
            split(node, points, losses, splitter, rng, max_training)
            unsplit += node.children
    return root


def split(
    node: Node,
    points: Array,
    losses: Array,
    splitter: Splitter,
    rng: np.random.Generator,
    max_training: int = MAX_TRAINING_SAMPLES,
) -> None:
    """Give `node` two children, unless no boundary separates its samples."""
    training = rng.permutation(node.rows)[:max_training]
    if np.ptp(losses[training]) == 0:
        return
    boundary = splitter.split(points[training], losses[training], rng)
    if boundary is None:
        return
    # Samples go where the boundary sends them, so each lies in its own node's region.
    good = boundary(points[node.rows])
    if good.any() and not good.all():
        node.children = [
            Node(node.rows[good == side], (*node.path, (boundary, side))) for side in (True, False)
        ]
