"""A tree grown from a finished run, whatever method made it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps

from lamcts.arrays import Array, Rows
from lamcts.checks import check_count
from lamcts.models.losses import ranks
from lamcts.report.history import History
from lamcts.report.model import model_of
from lamcts.tree.partition import Node, grow
from lamcts.tree.splitters import KMeansSplitter

_LEAF_SIZE = 10
_DEEPEST = 4
_LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Leaf:
    node: Node
    letter: str
    colour: Any


class GrownTree:
    """If a model can tell which inputs matter, the splits leave out the others.

    Attributes:
        inputs: Those that the splits use.
        leaves: From the best median down.
    """

    def __init__(self, history: History, depth: int) -> None:
        check_count("depth", depth, most=_DEEPEST)
        self._history, dim = history, history.space.dim
        effects = model_of(history).effects if dim > 2 else ()
        self.inputs = [e.input for e in effects if e.shown or e.share >= _LEAST_SHARE] or range(dim)
        features, rng = self._features(history.points), np.random.default_rng(0)
        self.root = grow(features, ranks(history.losses), KMeansSplitter(), _LEAF_SIZE, rng, depth)
        nodes = sorted(self.root.leaves(), key=self._median)
        colours = colormaps["RdYlBu"](np.linspace(0.83, 0.24, len(nodes)))
        self.leaves = [Leaf(node, chr(ord("A") + i), colours[i]) for i, node in enumerate(nodes)]

    def route(self, points: Array) -> Rows:
        """`(n,)`: the place in `leaves` of each point's leaf."""
        places = {leaf.node: place for place, leaf in enumerate(self.leaves)}

        def descend(node: Node, features: Array) -> Rows:
            found = np.full(len(features), places.get(node, 0))
            if node.children and len(features):
                boundary, _ = node.children[0].path[-1]
                good = boundary(features)
                for child, side in zip(node.children, (good, ~good), strict=True):
                    found[side] = descend(child, features[side])
            return found

        return descend(self.root, self._features(points))

    def median_text(self, node: Node) -> str:
        median = self._median(node)
        return f"median {self._history.value_text(median)}" if median < np.inf else "mostly failed"

    def _median(self, node: Node) -> float:
        return float(np.quantile(self._history.losses[node.rows], 0.5, method="lower"))

    def _features(self, points: Array) -> Array:
        space = self._history.space
        if len(self._history.inputs) == 0:
            return points
        return space.features(points)[:, np.isin(space.feature_coordinates, self.inputs)]
