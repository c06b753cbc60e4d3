"""The progress of several methods over several runs."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lamcts.arrays import Array
from lamcts.report.style import (
    COLOURS,
    DASHES,
    axes,
    drawable,
    plain,
    tidy,
    value_scale,
    whole_numbers,
)


def plot_curves(curves: Mapping[str, ArrayLike], ax: Axes | None = None) -> Axes:
    """Each method's median, in a band that holds the middle half of its runs.

    `curves` maps a method's name to its best values so far, `(runs, evaluations)`, minimised or
    maximised. NaN or an infinity stands for a run that has no value yet, and counts as the worst.
    """
    quartiles = {name: _quartiles(name, runs) for name, runs in curves.items()}
    if not quartiles:
        raise ValueError("curves is empty: pass {name: array of shape (runs, evaluations)}")
    ax = axes(ax)
    ax.set_yscale(value_scale(np.concatenate([q[1] for q in quartiles.values()])))
    lines = []
    for i, (low, median, high) in enumerate(quartiles.values()):
        evaluations = np.arange(1, len(median) + 1)
        colour, dashes = COLOURS[i % len(COLOURS)], DASHES[i % len(DASHES)]
        ax.fill_between(evaluations, low, high, color=colour, alpha=0.15, linewidth=0)
        lines += ax.plot(evaluations, median, color=colour, linestyle=dashes, linewidth=2)
    ax.legend(lines, [plain(name) for name in quartiles], fontsize="small", handlelength=3)
    ax.set(xlabel="Evaluations", ylabel="Best value so far")
    whole_numbers(ax.xaxis)
    tidy(ax)
    return ax


def _quartiles(name: str, curves: ArrayLike) -> Array:
    """`(3, evaluations)`, with NaN where too many runs have no value."""
    runs = np.array(curves, dtype=float, ndmin=2)
    if runs.ndim != 2 or runs.size == 0:
        raise ValueError(f"curves[{name!r}] has shape {runs.shape}: pass (runs, evaluations)")
    runs[~np.isfinite(runs)] = np.nan
    runs = drawable(runs)
    rising = np.nansum(np.diff(runs)) > 0
    runs[np.isnan(runs)] = -np.inf if rising else np.inf
    low, high = np.quantile(runs, [0.25, 0.75], axis=0, method="nearest")
    quartiles = np.array([low, np.median(runs, axis=0), high])
    return np.where(np.isfinite(quartiles), quartiles, np.nan)
