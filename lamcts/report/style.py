"""The look that all pictures share."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.scale import LinearScale, LogScale, ScaleBase, SymmetricalLogScale
from matplotlib.ticker import MaxNLocator

from lamcts.arrays import Array
from lamcts.report.history import History

if TYPE_CHECKING:
    from lamcts.study import Trial

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
COLOURS = (BLUE, RED, GREEN, ORANGE, "#CC79A7", "#56B4E9", "#000000")
DASHES = ("-", "--", "-.", ":")
GREY = "#777777"

BEST: dict[str, Any] = {"marker": "*", "s": 220, "c": ORANGE, "edgecolors": "black", "zorder": 5}
FAILED: dict[str, Any] = {"marker": "x", "s": 20, "c": "black", "linewidths": 0.8}

_WIDE = 30
_LARGEST = 1e100
_MOST_TICKS = 12


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    """The caller's axes, or those of a new pyplot figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def plain(text: object, width: int = 32) -> str:
    """A user's text as a one-line label that Matplotlib will not read as mathematics."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    if len(line) > width:
        line = f"{line[: width // 2 - 1]}…{line[-(width // 2) :]}"
    return line.replace("$", r"\$")


def drawable(values: Array) -> Array:
    """Penalties such as the largest float overflow Matplotlib's axes, so they are drawn lower."""
    return np.clip(values, -_LARGEST, _LARGEST)


def value_scale(values: Array, depths: bool = True) -> ScaleBase:
    """Logarithmic if the values span orders of magnitude, which a linear scale would hide.

    Without `depths`, it stays linear below the typical size and only tames the outliers.
    """
    values = drawable(values[np.isfinite(values)])
    sizes = np.abs(values[values != 0])
    if len(sizes) == 0:
        return LinearScale(None)
    # Values that change sign come near zero by chance.
    depths = depths and not values.min() < 0 < values.max()
    small = sizes.min() if depths else np.median(sizes)
    if sizes.max() / _WIDE < small:
        return LinearScale(None)
    if depths and values.min() > 0:
        return LogScale(None)
    decade = 10 ** np.ceil(np.log10(max(small, 1 / _LARGEST)))
    # Just above it, or rounding puts the tick of the decade below on top of zero's.
    return SymmetricalLogScale(None, linthresh=1.001 * decade)


def landscape_scale(history: History) -> ScaleBase:
    """For values along an input, where the last digits of a converged search are only a spike."""
    return value_scale(history.values[history.spread(np.isfinite(history.losses))], depths=False)


def tidy(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#e8e8e8")
    ax.set_axisbelow(True)


def note(ax: Axes, text: str) -> Axes:
    """Words in place of a picture for which there is nothing to draw."""
    ax.set_axis_off()
    text = textwrap.fill(text, 50)
    ax.text(0.5, 0.5, text, transform=ax.transAxes, ha="center", va="center", color=GREY)
    return ax


def whole_numbers(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def label_input(ax: Axes, side: str, history: History, input: int) -> None:
    """Put an input's name, scale and choices on the "x" or the "y" axis."""
    space, axis = history.space, ax.xaxis if side == "x" else ax.yaxis
    axis.set_label_text(plain(space.names[input]))
    if space.logarithmic[input]:
        ax.set(**{f"{side}scale": "log"})
    elif labels := space.labels[input]:
        ticks = range(0, len(labels), -(-len(labels) // _MOST_TICKS))
        texts = [plain(labels[tick], 18) for tick in ticks]
        if side == "x" and sum(map(len, texts)) > 24:
            axis.set_ticks(ticks, texts, rotation=35, ha="right")
        else:
            axis.set_ticks(ticks, texts)
    elif space.levels[input] and not (history.positions[:, input] % 1 > 0).any():
        whole_numbers(axis)
    else:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def scatter_trials(ax: Axes, trials: list["Trial"], x: Array, y: Array) -> None:
    """A dot for each, or a ring if it breaks a constraint."""
    broken = np.array([bool(trial.values) and not trial.feasible for trial in trials])
    ax.scatter(x[~broken], y[~broken], 12, GREY, alpha=0.6, lw=0, label="trial", rasterized=True)
    if broken.any():
        ring: dict[str, Any] = {"fc": "none", "ec": RED, "lw": 0.7, "rasterized": True}
        ax.scatter(x[broken], y[broken], 14, label="infeasible", **ring)


def mark_failures(ax: Axes, x: Array, maximize: bool) -> PathCollection:
    """Crosses along the edge of the worst values."""
    x = x[np.isfinite(x)]
    edge = np.full(len(x), 0.015 if maximize else 0.985)
    along = ax.get_xaxis_transform()
    crosses = ax.scatter(x, edge, transform=along, label="failed", rasterized=True, **FAILED)
    ax.update_datalim(np.column_stack([x, edge]), updatey=False)
    ax.autoscale_view()
    return crosses
