"""The tree that a run's trials grow, with each node's count and values."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from lamcts.checks import check_count
from lamcts.models.losses import ranks
from lamcts.report.history import History, count, history_of
from lamcts.report.style import GREY, axes, note
from lamcts.tree.partition import Node, grow
from lamcts.tree.splitters import KMeansSplitter

if TYPE_CHECKING:
    from lamcts.study import Result

_LEAF_SIZE = 10
_DEEPEST = 4
_LINES_PER_LEAF = 4.3


@dataclass(frozen=True)
class Leaf:
    node: Node
    letter: str
    colour: Any


def grown(history: History, depth: int) -> tuple[Node, list[Leaf]]:
    """The root, over the features of the trials, and its leaves from the best median down."""
    check_count("depth", depth, most=_DEEPEST)
    points, places = history.points, ranks(history.losses)
    features = history.space.features(points) if len(history.inputs) else points
    root = grow(features, places, KMeansSplitter(), _LEAF_SIZE, np.random.default_rng(0), depth)
    nodes = sorted(root.leaves(), key=lambda node: _median(history, node))
    colours = colormaps["RdYlBu"](np.linspace(0.83, 0.24, len(nodes)))
    return root, [Leaf(node, chr(ord("A") + i), colours[i]) for i, node in enumerate(nodes)]


def median_text(history: History, node: Node) -> str:
    median = _median(history, node)
    return f"median {history.value_text(median)}" if np.isfinite(median) else "mostly failed"


def plot_tree(result: "Result", depth: int = 3, ax: Axes | None = None) -> Axes:
    """The trials, split `depth` times into a good and a bad side. Leaf A has the best median.

    The tree is grown afresh from the trials, so this works for a run of any method.
    """
    history = history_of(result)
    if not result.success:
        return note(axes(ax), "No trial succeeded, so there is nothing to split.")
    root, leaves = grown(history, depth)
    ax = axes(ax, (max(6.4, 1.7 * (depth + 1)), max(4.2, 0.6 * len(leaves))))
    order = list(root.leaves())
    named = {leaf.node: leaf for leaf in leaves}
    size = min(8, 72 * ax.bbox.height / ax.figure.dpi / len(leaves) / _LINES_PER_LEAF)

    def draw(node: Node) -> float:
        heights = [draw(child) for child in node.children]
        column, height = len(node.path), float(np.mean(heights or order.index(node)))
        for end, dashes in zip(heights, ("-", "--"), strict=False):
            corner = [column, column + 0.5, column + 0.5, column + 1]
            ax.plot(corner, [height, height, end, end], dashes, color=GREY, linewidth=1)
        leaf = named.get(node)
        box = {"boxstyle": "round,pad=0.35", "fc": leaf.colour if leaf else "white", "ec": GREY}
        text = (f"{leaf.letter}: " if leaf else "") + _summary(history, node)
        ax.text(column, height, text, ha="center", va="center", fontsize=size, bbox=box)
        return height

    draw(root)
    ax.set_xlim(-0.45, max(len(node.path) for node in order) + 0.45)
    ax.set_ylim(len(order) - 0.5, -0.5)
    ax.set_title(f"{history.counted()}; the good side of each split is above", fontsize="medium")
    ax.set_axis_off()
    return ax


def _median(history: History, node: Node) -> float:
    return float(np.quantile(history.losses[node.rows], 0.5, method="lower"))


def _summary(history: History, node: Node) -> str:
    best = history.losses[node.rows].min()
    if np.isinf(best):
        return f"{count(len(node.rows), 'trial')}\nall failed"
    lines = [f"best {history.value_text(best)}", median_text(history, node)]
    return "\n".join([count(len(node.rows), "trial"), *lines])
