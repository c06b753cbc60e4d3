"""One order for results that have constraints or several objectives. Lower is better."""

import numpy as np

from lamcts.arrays import Array, Mask


def violations(constraints: Array) -> Array:
    """`(n,)`: zero where all of `(n, k)` are met. Each counts in units of its mean size."""
    known = np.nan_to_num(constraints)
    sizes = (np.abs(known) / max(len(known), 1)).sum(axis=0)
    shares = np.maximum(known, 0) / np.where(sizes > 0, sizes, 1)
    return np.where((known > 0).any(axis=1), np.maximum(shares.sum(axis=1), 1e-300), 0)


def ranked(losses: Array, constraints: Array) -> Array:
    """For finite losses `(n, objectives)`: feasible rows first, then the rest by violation.

    A feasible row keeps its loss or, with several objectives, gets the number of its Pareto front.
    """
    missed = violations(constraints)
    feasible, order = missed == 0, np.zeros(len(losses))
    if feasible.any():
        order[feasible] = losses[feasible, 0] if losses.shape[1] == 1 else fronts(losses[feasible])
        worst = order[feasible].max()
        gap = max(np.ptp(order[feasible]), 1e-9 * abs(worst)) or 1.0
        missed = np.minimum(worst + gap * (0.01 + missed), np.finfo(float).max)
    return np.where(feasible, order, missed)


def fronts(losses: Array) -> Array:
    import moocore  # a run with one objective need not load it

    return moocore.pareto_rank(losses).astype(float)


def undominated(losses: Array) -> Mask:
    """Of equal rows, only the first."""
    if losses.shape[1] == 1:
        return np.arange(len(losses)) == losses.argmin()
    import moocore

    return moocore.is_nondominated(losses)
