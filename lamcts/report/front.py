"""The trade-off between objectives."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from lamcts.arrays import Array
from lamcts.report.style import BEST, BLUE, ORANGE, axes, drawable, note, scatter_trials, tidy

if TYPE_CHECKING:
    from lamcts.study import Result


def plot_front(result: "Result", ax: Axes | None = None) -> Axes:
    """Two objectives in a plane, among all trials. With more, each on the front is a line."""
    if len(result.directions) < 2:
        raise ValueError("a front needs several objectives: give maximize a flag for each")
    ax = axes(ax)
    if not result.front:
        return note(ax, "No trial is feasible, so there is no front.")
    front, chosen = drawable(result.front_values), drawable(result.fun)
    (_plane if front.shape[1] == 2 else _lines)(ax, result, front, chosen)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1.04), ncols=4, frameon=False)
    tidy(ax)
    return ax


def _plane(ax: Axes, result: "Result", front: Array, chosen: Array) -> None:
    trials = [trial for trial in result.trials if trial.values]
    scatter_trials(ax, trials, *drawable(np.array([trial.values for trial in trials])).T)
    label = "front (estimated)" if result.noisy else "front"
    ax.step(*front.T, "o-", where="post", ms=4, color=BLUE, label=label)
    ax.scatter(*chosen, label="compromise", **BEST)
    # A few poor trials would squeeze the front into a corner.
    for side, values, maximize in zip("xy", front.T, result.directions, strict=True):
        margins = np.array([-1, 0.1] if maximize else [-0.1, 1]) * np.ptp(values)
        low, high = np.array([values.min(), values.max()]) + margins
        if low < high:
            ax.set(**{f"{side}lim": np.clip([low, high], *getattr(ax, f"get_{side}lim")())})
    ax.set(xlabel=_title(result, 0, " "), ylabel=_title(result, 1, " "))


def _lines(ax: Axes, result: "Result", front: Array, chosen: Array) -> None:
    low, high = front.min(axis=0), front.max(axis=0)
    width = np.where(high > low, high - low, 1)
    lines = ax.plot(((front - low) / width).T, color=BLUE, alpha=0.4, lw=1, rasterized=True)
    lines[0].set_label("front")
    ax.plot((chosen - low) / width, "o-", color=ORANGE, lw=3, label="compromise")
    for i, ends in enumerate(zip(low, high, strict=True)):
        ax.text(i, -0.02, f"{ends[0]:.4g}", ha="center", va="top")
        ax.text(i, 1.02, f"{ends[1]:.4g}", ha="center", va="bottom")
    ax.set(ylim=(-0.1, 1.1), yticks=[])
    ax.set_xticks(range(len(low)), [_title(result, i, "\n") for i in range(len(low))])


def _title(result: "Result", index: int, gap: str) -> str:
    return f"Objective {index}{gap}({'higher' if result.directions[index] else 'lower'} is better)"
