"""The values of one run, in order."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from lamcts.arrays import Array
from lamcts.report.history import values_of
from lamcts.report.style import (
    BEST,
    BLUE,
    GREY,
    axes,
    drawable,
    mark_failures,
    note,
    tidy,
    value_scale,
    whole_numbers,
)

if TYPE_CHECKING:
    from lamcts.study import Result


def plot_convergence(result: "Result", ax: Axes | None = None) -> Axes:
    """Each trial's value and the best so far, with failures along the worse edge."""
    ax = axes(ax)
    if not result.trials:
        return note(ax, "No trial has finished.")
    numbers = np.array([trial.number for trial in result.trials])
    values, best = drawable(values_of(result.trials)), drawable(_best_so_far(result))
    if result.best:
        ax.set_yscale(value_scale(values))
        ax.scatter(
            numbers, values, 12, GREY, alpha=0.6, linewidths=0, label="trial", rasterized=True
        )
        ax.step(numbers, best, where="post", lw=2, color=BLUE, label="best so far")
        ax.scatter(result.best.number, best[-1], label="best", **BEST)
    else:
        ax.set_yticks([])
    if len(failed := numbers[np.isnan(values)]):
        mark_failures(ax, failed, result.maximize)
    ax.set(xlabel="Trial", ylabel=f"Value ({'higher' if result.maximize else 'lower'} is better)")
    if ax.collections:
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)
    whole_numbers(ax.xaxis)
    tidy(ax)
    return ax


def _best_so_far(result: "Result") -> Array:
    """`(nfev,)`: NaN until the first success. Trials outside the space do not count."""
    sign, best = -1 if result.maximize else 1, np.nan
    curve = values_of(result.trials)
    for i, (trial, value) in enumerate(zip(result.trials, curve.tolist(), strict=True)):
        better = np.isnan(best) or sign * value < sign * best
        if better and result.space.objection(trial.x) is None:
            best = value
        curve[i] = best
    return curve
