"""Raw losses made fit for learning."""

import numpy as np
from scipy.special import ndtri

from lamcts.arrays import Array

_PENALTY = 1000


def fill_failures(losses: Array) -> Array:
    """Failures become as bad as the worst success, or worse if all successes are equal.

    A worst level that dwarfs all other differences is a penalty, and counts as a failure too.
    """
    levels = np.unique(losses[np.isfinite(losses)]) / 2
    if len(levels) > 3 and (levels[-1] - levels[-2]) / _PENALTY > levels[-2] - levels[0]:
        losses = np.where(losses / 2 < levels[-1], losses, np.inf)
    finite = losses[np.isfinite(losses)]
    if len(finite) == len(losses):
        return losses
    if len(finite) == 0:
        return np.zeros(len(losses))
    worst = finite.max()
    if worst == finite.min():
        worst += max(abs(worst), 1.0)
    return np.where(np.isfinite(losses), losses, worst)


def ranks(losses: Array) -> Array:
    """Places in (0, 1), shared among ties. They ignore units, outliers and how bad a failure is."""
    ordered = np.sort(losses)
    places = np.searchsorted(ordered, losses, "left") + np.searchsorted(ordered, losses, "right")
    return places / (2 * len(losses))


def normal_scores(losses: Array) -> Array:
    """Ranks, spaced as a standard normal sample would be."""
    return ndtri(ranks(losses))
