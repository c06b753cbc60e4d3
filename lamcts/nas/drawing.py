"""Pictures of a cell and of a search."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from lamcts.nas.spaces.nasbench101 import Cell101
from lamcts.nas.spaces.nasbench201 import EDGES, Cell201

_COLOURS = {"3x3": "#9ecae1", "1x1": "#c7e9c0", "pool": "#fdd0a2"}


def draw_cell(cell: Cell101 | Cell201, axes: Axes | None = None) -> Figure:
    """The cell's graph, flowing downwards."""
    if axes is None:
        axes = Figure(figsize=(4, 5), layout="constrained").subplots()
    if isinstance(cell, Cell101):
        nodes, edges = list(cell.ops), dict.fromkeys(cell.edges, "")
    else:
        nodes = ["input", "node 1", "node 2", "output"]
        edges = {edge: op for edge, op in zip(EDGES, cell.ops, strict=True) if op != "none"}
    for v, name in enumerate(nodes):
        axes.text(0, -v, name, ha="center", va="center", bbox=_box(name), zorder=3)
    for (i, j), name in edges.items():
        _draw_edge(axes, i, j, name)
    axes.set(xlim=(-1.6, 1.6), ylim=(0.6 - len(nodes), 0.4))
    axes.set_axis_off()
    return axes.figure  # type: ignore[return-value]


def draw_search(cell: Cell101 | Cell201, curve: Sequence[float], measure: str) -> Figure:
    """The best cell, beside the best accuracy after each query."""
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    draw_cell(cell, left)
    left.set_title("Best cell")
    percent = 100 * np.array(curve)
    right.step(np.arange(1, len(curve) + 1), percent, where="post")
    right.set(xlabel="Unique queries", ylabel=f"Best {measure} (%)")
    # One poor first cell would flatten the rest.
    settled = percent[min(4, len(percent) - 1)]
    margin = 0.1 * (percent[-1] - settled) + 0.05
    right.set_ylim(settled - margin, percent[-1] + margin)
    right.grid(alpha=0.3)
    return figure


def _draw_edge(axes: Axes, i: int, j: int, name: str) -> None:
    """Longer edges swing further out, on a side that depends on where they start."""
    swing = 0 if j == i + 1 else (0.55 + 0.9 * (j - i) / 6) * (1 if i % 2 else -1)
    side = 0.3 * np.sign(swing)
    corners = [(side, -i - 0.2), (swing * 1.3, -i - 0.4), (swing * 1.3, 0.5 - j), (side, 0.22 - j)]
    path = Path(corners, [Path.MOVETO, *[Path.CURVE4] * 3])
    axes.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=12, color="0.3"))
    if name:
        middle = (0.25 * side + 0.975 * swing, -(i + j) / 2 + 0.05 - 0.4 * (j - i == 3))
        axes.text(*middle, name, ha="center", va="center", size=8, bbox=_box(name))


def _box(name: str) -> dict[str, Any]:
    colours = [colour for part, colour in _COLOURS.items() if part in name]
    return {
        "boxstyle": "round",
        "facecolor": colours[-1] if colours else "0.93",
        "edgecolor": "0.4",
    }
