"""Two inputs as the axes of a picture, with the others held at the best point."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection

from lamcts.arrays import Array, Mask
from lamcts.report.history import History
from lamcts.report.model import leading
from lamcts.report.style import FAILED, drawable, label_input, landscape_scale, mark_failures

_MOST_ENTRIES = 1_000_000
_LANDSCAPE_SIDE = 100


class Plane:
    """With only one input to show, the vertical axis is the value.

    Attributes:
        marks: `(n, 2)`: where each trial lies in the picture.
        best: `(2,)`: where the best one does.
    """

    def __init__(self, history: History, names: Sequence[str | int] | None) -> None:
        self.history = history
        self.inputs = leading(history, 2) if names is None else history.find(names)
        if not 0 < len(set(self.inputs)) == len(self.inputs) <= 2:
            raise ValueError(
                f"inputs={names!r} does not give a plane: name two inputs of bounds or of a dict"
            )
        for input in self.inputs:
            if not history.present()[input]:
                name = history.space.names[input]
                raise ValueError(f"{name!r} is absent at the best point: name another input")
        self.flat = len(self.inputs) == 1
        self.marks = np.column_stack([history.positions[:, self.inputs], drawable(history.values)])[
            :, :2
        ]
        centre = history.space.values(history.centre[None])[0, self.inputs]
        self.best = drawable(np.append(centre, history.result.fun))[:2]

    def map(self, function: Callable[[Array], Any], side: int) -> tuple[Array, Array, Array]:
        """The positions along each axis, and `function` of the points in between, `(y, x)`."""
        history, space = self.history, self.history.space
        side = int(np.clip(np.sqrt(_MOST_ENTRIES / len(space.feature_coordinates)), 20, side))
        across, up = self.inputs[0], self.inputs[-1]
        line = history.line(across, side)
        starts = history.centre[None] if self.flat else history.line(up, side)
        points = np.repeat(starts, len(line), axis=0)
        points[:, across] = np.tile(line[:, across], len(starts))
        grid = function(space.snap(points)).reshape(len(starts), len(line))
        return space.values(line)[:, across], space.values(starts)[:, up], grid

    def landscape(self, f: Callable[[Any], Any]) -> tuple[Array, Array, Array]:
        return self.map(lambda points: drawable(self.history.evaluate(f, points)), _LANDSCAPE_SIDE)

    def frame(self, ax: Axes) -> None:
        """Label the axes and span the bounds."""
        history, space = self.history, self.history.space
        for side, input in zip("xy", self.inputs, strict=False):
            label_input(ax, side, history, input)
            ends = space.values(history.line(input, 2))[[0, -1], input]
            if space.levels[input] and not space.logarithmic[input]:
                ends += np.array([-0.5, 0.5]) * np.ptp(ends) / (space.levels[input] - 1)
            ax.set(**{f"{side}lim": ends})
        if self.flat:
            ax.set_ylabel("Value")
            ax.set_yscale(landscape_scale(history))

    def crosses(self, ax: Axes, failed: Mask) -> PathCollection:
        """Mark the trials that failed."""
        if self.flat:
            return mark_failures(ax, self.marks[failed, 0], self.history.result.maximize)
        return ax.scatter(*self.marks[failed].T, label="failed", zorder=3, **FAILED)


def contour_levels(values: Array, n: int) -> Array:
    """Levels with equal areas between them, which show a landscape whatever its scale."""
    finite = values[np.isfinite(values)]
    return np.unique(np.quantile(finite, np.linspace(0, 1, n))) if len(finite) else finite
