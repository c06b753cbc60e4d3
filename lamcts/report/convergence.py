"""The values of one run, in order."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from lamcts.arrays import Array
from lamcts.report.history import check_one_objective, values_of
from lamcts.report.style import (
    BEST,
    BLUE,
    axes,
    drawable,
    mark_failures,
    note,
    scatter_trials,
    tidy,
    value_scale,
    whole_numbers,
)

if TYPE_CHECKING:
    from lamcts.study import Result


def plot_convergence(result: "Result", ax: Axes | None = None) -> Axes:
    """Each trial's value and the best so far, with failures along the worse edge."""
    check_one_objective(result)
    ax = axes(ax)
    if not result.trials:
        return note(ax, "No trial has finished.")
    numbers = np.array([trial.number for trial in result.trials])
    values, best = drawable(values_of(result.trials)), drawable(_best_so_far(result))
    if result.best or result.nearest:
        ax.set_yscale(value_scale(values))
        scatter_trials(ax, result.trials, numbers, values)
    else:
        ax.set_yticks([])
    if result.best:
        line, star = ("best seen", "estimate") if result.noisy else ("best so far", "best")
        ax.step(numbers, best, where="post", lw=2, color=BLUE, label=line)
        ax.scatter(result.best.number, drawable(np.array(result.fun)), label=star, **BEST)
    if len(failed := numbers[np.isnan(values)]):
        mark_failures(ax, failed, result.maximize)
    ax.set(xlabel="Trial", ylabel=f"Value ({'higher' if result.maximize else 'lower'} is better)")
    if ax.collections:
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)
    whole_numbers(ax.xaxis)
    tidy(ax)
    return ax


def _best_so_far(result: "Result") -> Array:
    """`(nfev,)`: NaN until the first success. Only feasible trials count."""
    sign, best = -1 if result.maximize else 1, np.nan
    curve = values_of(result.trials)
    for i, (trial, value) in enumerate(zip(result.trials, curve.tolist(), strict=True)):
        better = np.isnan(best) or sign * value < sign * best
        if better and trial.feasible and result.space.objection(trial.x) is None:
            best = value
        curve[i] = best
    return curve
