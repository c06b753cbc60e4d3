"""Descent from the root by upper confidence bounds."""

import math
from collections.abc import Callable

import numpy as np

from lamcts.tree.partition import Node


def ucb(value: float, count: int, parent_count: int, cp: float) -> float:
    """Values must be rewards in [0, 1], such as ranks, for `cp` to be free of the units of `f`."""
    if count == 0:
        return math.inf
    return value + 2 * cp * math.sqrt(2 * math.log(max(parent_count, 1)) / count)


def select(root: Node, value: Callable[[Node], float], cp: float, rng: np.random.Generator) -> Node:
    """The leaf reached by always taking the child with the higher bound; ties go at random."""
    node = root
    while node.children:
        bounds = [ucb(value(child), len(child.rows), len(node.rows), cp) for child in node.children]
        node = node.children[rng.choice(np.flatnonzero(np.equal(bounds, max(bounds))))]
    return node
