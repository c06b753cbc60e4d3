"""The regions of the tree's leaves, over a function of two inputs or a slice of a larger one."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from lamcts.report.grown import GrownTree
from lamcts.report.history import history_of
from lamcts.report.plane import Plane, contour_levels
from lamcts.report.style import BEST, GREY, axes, note

if TYPE_CHECKING:
    from lamcts.study import Result

_SIDE = 250


def plot_partition(
    result: "Result",
    f: Callable[[Any], Any] | None = None,
    inputs: Sequence[str | int] | None = None,
    depth: int = 3,
    ax: Axes | None = None,
) -> Axes:
    """The leaves of `plot_tree` as regions, with each trial in the colour of its own leaf.

    Args:
        f: If given, it is called 10,000 times to draw its contours.
        inputs: The two to show: by default those that matter most. The others stay at the best
            point, so a trial may lie over another leaf than its own.
    """
    history = history_of(result)
    if not result.success:
        return note(axes(ax), "No trial succeeded, so there is nothing to split.")
    plane = Plane(history, inputs)
    tree = GrownTree(history, depth)
    ax = axes(ax, (6.8, 4.6))
    plane.frame(ax)
    _fill(ax, plane, tree)
    if f is not None:
        _contours(ax, plane, f)
    succeeded = np.isfinite(history.losses)
    for leaf in tree.leaves:
        x, y = plane.marks[leaf.node.rows[succeeded[leaf.node.rows]]].T
        ax.scatter(x, y, 14, color=leaf.colour, ec="black", lw=0.6, zorder=3, rasterized=True)
    keys: list[Any] = [
        Patch(color=leaf.colour, label=f"{leaf.letter}: {tree.median_text(leaf.node)}")
        for leaf in tree.leaves
    ]
    keys.append(ax.scatter(*plane.best, label="best", clip_on=False, **BEST))
    if not succeeded.all():
        keys.append(plane.crosses(ax, ~succeeded))
    ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    if history.space.dim > len(plane.inputs):
        ax.set_title("A slice through the best point, with all trials projected", fontsize="medium")
    return ax


def _fill(ax: Axes, plane: Plane, tree: GrownTree) -> None:
    x, y, owners = plane.map(tree.route, _SIDE)
    colours = ListedColormap([leaf.colour for leaf in tree.leaves])
    look: dict[str, Any] = {"cmap": colours, "vmin": -0.5, "vmax": len(tree.leaves) - 0.5}
    if plane.flat:
        y, owners = np.array([0.25, 0.75]), np.repeat(owners, 2, axis=0)
        look["transform"] = ax.get_xaxis_transform()
    ax.pcolormesh(x, y, owners, shading="nearest", rasterized=True, zorder=0, **look)


def _contours(ax: Axes, plane: Plane, f: Callable[[Any], Any]) -> None:
    x, y, values = plane.landscape(f)
    if plane.flat:
        ax.plot(x, values[0], color=GREY)
    elif len(levels := contour_levels(values, 12)) > 1:
        ax.contour(x, y, values, levels, colors="black", linewidths=0.5, linestyles="-", alpha=0.35)
