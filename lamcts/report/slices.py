"""The value along one input at a time, with the others held at the best point."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lamcts.report import style
from lamcts.report.history import History, history_of
from lamcts.report.model import leading, model_of
from lamcts.report.style import BEST, BLUE, GREY, drawable, label_input, landscape_scale, note, tidy

if TYPE_CHECKING:
    from lamcts.study import Result

MOST_SLICES = 6
_COLUMNS = 3
_STEPS = 101


def plot_slices(
    result: "Result",
    f: Callable[[Any], Any] | None = None,
    inputs: Sequence[str | int] | None = None,
    axes: Sequence[Axes] | None = None,
) -> list[Axes]:
    """A panel for each input: all trials, and the value predicted through the best point.

    Args:
        f: If given, it is called about 100 times a panel, and drawn in place of the prediction.
        inputs: By default the six that matter most.
        axes: One for each input.
    """
    history = history_of(result)
    panels = None if axes is None else list(np.ravel(np.array(axes, dtype=object)))
    most = MOST_SLICES if panels is None else len(panels)
    chosen = leading(history, most) if inputs is None else history.find(inputs)
    if not chosen or not result.success:
        words = "There is no best point with inputs to slice along."
        return [note(style.axes(panels[0] if panels else None), words)]
    if panels is None:
        from matplotlib import pyplot

        panels = add_panels(pyplot.figure(layout="constrained"), len(chosen))
    if len(panels) < len(chosen):
        raise ValueError(f"axes holds {len(panels)} for {len(chosen)} inputs: pass one for each")
    for ax, input in zip(panels, chosen, strict=False):
        _plot_slice(ax, history, input, f)
    panels[0].legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=4,
        frameon=False,
        fontsize=9,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=0.8,
        borderaxespad=0,
    )
    return panels[: len(chosen)]


def add_panels(figure: Figure, n: int) -> list[Axes]:
    rows = -(-n // _COLUMNS)
    columns = min(n, _COLUMNS)
    figure.set_size_inches(max(3.8 * columns, 5), 0.5 + 2.8 * rows)
    return [figure.add_subplot(rows, columns, i + 1) for i in range(n)]


def _plot_slice(ax: Axes, history: History, input: int, f: Callable[[Any], Any] | None) -> None:
    space, positions = history.space, history.positions[:, input]
    ax.set_yscale(landscape_scale(history))
    label_input(ax, "x", history, input)
    values = drawable(history.values)
    ax.scatter(positions, values, 10, GREY, alpha=0.6, lw=0, label="trials", rasterized=True)
    if len(failed := positions[np.isnan(history.values)]):
        style.mark_failures(ax, failed, history.result.maximize)
    if history.present()[input]:
        _draw_curve(ax, history, input, f)
        best = space.values(history.centre[None])[0, input]
        ax.scatter(best, drawable(np.array(history.result.fun)), label="best", **BEST)
    else:
        ax.set_title("absent at the best point", fontsize="small", color=GREY, loc="right")
    ax.set_ylabel("Value")
    tidy(ax)


def _draw_curve(ax: Axes, history: History, input: int, f: Callable[[Any], Any] | None) -> None:
    space, points = history.space, history.line(input, _STEPS)
    x = space.values(points)[:, input]
    marker = "o" if len(points) < 30 or space.labels[input] else ""
    look: dict[str, Any] = {"color": BLUE, "marker": marker, "markersize": 4}
    look["linestyle"] = "" if space.labels[input] else "-"
    if f is not None:
        ax.plot(x, drawable(history.evaluate(f, points)), label="f", **look)
    elif fit := model_of(history).fit:
        low, middle, high = drawable(history.sign * fit.band(space.features(points)))
        ax.plot(x, middle, label="predicted", **look)
        if space.labels[input]:
            ax.vlines(x, low, high, color=BLUE, alpha=0.25, linewidth=8)
        else:
            ax.fill_between(x, low, high, color=BLUE, alpha=0.2, linewidth=0)
