"""The tree that a run's trials grow, with each node's count and values."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from lamcts.plurals import counted
from lamcts.report.grown import GrownTree
from lamcts.report.history import History, history_of
from lamcts.report.style import GREY, axes, note
from lamcts.tree.partition import Node

if TYPE_CHECKING:
    from lamcts.study import Result

_LINES_PER_LEAF = 4.3


def plot_tree(result: "Result", depth: int = 3, ax: Axes | None = None) -> Axes:
    """The trials, split `depth` times into a good and a bad side. Leaf A has the best median.

    The tree is grown afresh from the trials, so this works for a run of any method.
    """
    history = history_of(result)
    if not result.success:
        return note(axes(ax), "No trial succeeded, so there is nothing to split.")
    tree = GrownTree(history, depth)
    root, leaves = tree.root, tree.leaves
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
        text = (f"{leaf.letter}: " if leaf else "") + _summary(history, tree, node)
        ax.text(column, height, text, ha="center", va="center", fontsize=size, bbox=box)
        return height

    draw(root)
    ax.set_xlim(-0.45, max(len(node.path) for node in order) + 0.45)
    ax.set_ylim(len(order) - 0.5, -0.5)
    used, dim = len(tree.inputs), history.space.dim
    inputs = f", split on {used} of {dim:,} inputs" * (used < dim)
    ax.set_title(f"{history.counted()}{inputs}; good sides are above", fontsize="medium")
    ax.set_axis_off()
    return ax


def _summary(history: History, tree: GrownTree, node: Node) -> str:
    best = history.losses[node.rows].min()
    if np.isinf(best):
        return f"{counted(len(node.rows), 'trial')}\nall failed"
    lines = [f"best {history.value_text(best)}", tree.median_text(node)]
    return "\n".join([counted(len(node.rows), "trial"), *lines])
