"""Where a run went, as a still picture or an animation."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure

from lamcts.arrays import Rows
from lamcts.checks import check_count
from lamcts.report.history import History, history_of
from lamcts.report.plane import Plane, contour_levels
from lamcts.report.style import BEST, GREY, RED, axes, plain

if TYPE_CHECKING:
    from lamcts.study import Result

_GREYS = ListedColormap(np.linspace([1.0] * 3, [0.55] * 3, 256))
_COLUMNS = 3


def plot_search(
    result: "Result",
    f: Callable[[Any], Any] | None = None,
    inputs: Sequence[str | int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The trials, from dark (early) to bright (late). The arguments are as in `plot_partition`."""
    plane = Plane(history_of(result), inputs)
    ax = axes(ax, (5.6, 4.6))
    scene = _Scene(ax, plane, f)
    scene.show(result.nfev)
    ax.figure.colorbar(scene.dots, ax=ax, label="Trial")
    return ax


def animate(
    results: "Result | Mapping[str, Result]",
    f: Callable[[Any], Any] | None = None,
    inputs: Sequence[str | int] | None = None,
    frames: int = 30,
) -> FuncAnimation:
    """`plot_search` as it unfolds, for one result or side by side for a dict of named ones.

    Write it with `.save("search.gif", writer="pillow")`, or show `.to_jshtml()` in a notebook.
    """
    check_count("frames", frames, most=1000)
    named = results if isinstance(results, Mapping) else {"": results}
    if not named:
        raise ValueError("results is empty: pass a result, or a dict of named ones")
    rows = -(-len(named) // _COLUMNS)
    columns = -(-len(named) // rows)
    inches = 4.6 if len(named) == 1 else 3.1
    figure = Figure((inches * columns, inches * rows), layout="constrained")
    scenes = [
        _Scene(figure.add_subplot(rows, columns, i + 1), Plane(history_of(result), inputs), f, name)
        for i, (name, result) in enumerate(named.items())
    ]

    def show(trials: int) -> list[Any]:
        for scene in scenes:
            scene.show(trials, recent=-(-longest // frames))
        return []

    longest = max(result.nfev for result in named.values())
    show(longest)
    figure.draw_without_rendering()
    figure.set_layout_engine(None)  # laying out each frame afresh is slow, and makes it jitter
    steps = np.unique(np.ceil(np.linspace(0, longest, frames + 1)[1:]).astype(int))
    return FuncAnimation(figure, show, steps.tolist(), interval=250)


class _Scene:
    def __init__(self, ax: Axes, plane: Plane, f: Callable[[Any], Any] | None, name: str = ""):
        self.ax, self.plane, self.name = ax, plane, name
        history = plane.history
        plane.frame(ax)
        if f is not None:
            _shade(ax, plane, f)
        self.order = _places(history)
        colours: dict[str, Any] = {
            "c": self.order,
            "vmin": 0,
            "vmax": max(history.result.nfev - 1, 1),
        }
        x, y = plane.marks.T
        self.dots = ax.scatter(x, y, 18, ec="black", lw=0.4, zorder=3, **colours)
        self.crosses = plane.crosses(ax, np.zeros(len(self.order), dtype=bool))
        self.rings = ax.scatter([], [], 70, fc="none", ec=RED, lw=1.5, zorder=4)
        self.star = ax.scatter([], [], **BEST)

    def show(self, trials: int, recent: int = 0) -> None:
        """Draw the first `trials`, and ring the `recent` last of them."""
        history, marks = self.plane.history, self.plane.marks
        done = self.order < trials
        succeeded = done & np.isfinite(history.losses)
        self.dots.set_offsets(marks[succeeded])
        self.dots.set_array(self.order[succeeded])
        self.crosses.remove()
        self.crosses = self.plane.crosses(self.ax, done & ~succeeded)
        self.rings.set_offsets(marks[done & (self.order >= trials - recent)])
        best = np.flatnonzero(succeeded)[np.argsort(history.losses[succeeded])[:1]]
        self.star.set_offsets(marks[best])
        value = history.value_text(history.losses[best[0]]) if len(best) else "none"
        progress = f"best {value} after {min(trials, history.result.nfev):,}"
        self.ax.set_title(f"{plain(self.name)}\n{progress}".strip(), fontsize="medium")


def _places(history: History) -> Rows:
    """Each sampled trial's place among all the finished ones."""
    numbers = [trial.number for trial in history.result.trials]
    return np.searchsorted(numbers, [trial.number for trial in history.trials])


def _shade(ax: Axes, plane: Plane, f: Callable[[Any], Any]) -> None:
    """The landscape in greys, lighter where it is better."""
    x, y, values = plane.landscape(f)
    losses = plane.history.sign * values
    if plane.flat:
        ax.plot(x, values[0], color=GREY)
    elif len(levels := contour_levels(losses, 12)) > 1:
        ax.contourf(x, y, losses, levels, cmap=_GREYS, norm=BoundaryNorm(levels, _GREYS.N))
