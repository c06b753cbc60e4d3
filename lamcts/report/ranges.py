"""Where on one input's axis the good trials lie, and where the failed ones do."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from lamcts.arrays import Array, Mask, Rows
from lamcts.report.history import History
from lamcts.report.model import DOUBT

_COVERED = 0.8
_MOST_OPTIONS = 5


@dataclass(frozen=True)
class Range:
    """Some of an input's values, and which trials have one of them."""

    input: int
    words: str
    inside: Mask


def good_range(history: History, input: int, rows: Rows, good: Mask) -> Range | None:
    """The narrowest range that holds the best trial and most good ones, if it sets them apart."""
    positions = history.positions[rows, input]
    present = ~np.isnan(positions)
    members = np.flatnonzero(good & present)
    if len(members) < 3:
        return None
    best = members[history.losses[rows[members]].argmin()]
    needed = math.ceil(_COVERED * len(members))
    if history.space.unordered[input]:
        found = _options(history, input, positions, positions[members], positions[best], needed)
    else:
        coordinates = history.points[rows, input]
        ordered = members[np.argsort(coordinates[members])]
        lows, highs = ordered[: len(ordered) - needed + 1], ordered[needed - 1 :]
        lows = np.where(coordinates[lows] < coordinates[best], lows, best)
        highs = np.where(coordinates[highs] > coordinates[best], highs, best)
        narrowest = np.argmin(coordinates[highs] - coordinates[lows])
        low, high = positions[[lows[narrowest], highs[narrowest]]]
        found = _between(history, input, positions, low, high)
    if found is None or found.inside.all():
        return None
    return found if good[found.inside].mean() > 2 * good[~found.inside].mean() else None


def failing_range(history: History, rows: Rows, failed: Mask) -> Range | None:
    """The option, or the end of an axis, with more failures than chance could put in any."""
    least, found, tests = 1.0, None, 0
    for input in history.inputs.tolist():
        positions = history.positions[rows, input]
        cuts = np.unique(positions[~np.isnan(positions)])[:, None]
        if history.space.unordered[input]:
            candidates = positions == cuts
        else:
            candidates = np.vstack([positions <= cuts, positions >= cuts])
        doubts = _chances(candidates, failed)
        tests += len(doubts)
        if doubts.min(initial=1) < least:
            held = positions[candidates[doubts.argmin()]]
            least, found = doubts.min(), _between(history, input, positions, held.min(), held.max())
    return found if least * tests < DOUBT else None


def _chances(groups: Mask, failed: Mask) -> Array:
    """For each group, a bound on Fisher's p-value that it holds this many failures by chance."""
    n, failures = len(failed), failed.sum()
    sizes, hits = groups.sum(axis=1), groups[:, failed].sum(axis=1)
    exactly = _log_ways(failures, hits) + _log_ways(n - failures, sizes - hits)
    # Past the mean the terms only shrink, so their number times the first bounds the tail.
    tail = (np.minimum(sizes, failures) - hits + 1) * np.exp(exactly - _log_ways(n, sizes))
    return np.where(hits * n > sizes * failures, tail, 1.0)


def _log_ways(n: int | Rows, k: Rows) -> Array:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _between(history: History, input: int, positions: Array, low: float, high: float) -> Range:
    first, last = history.text(input, low), history.text(input, high)
    words = f"is {first}" if first == last else f"is from {first} to {last}"
    return Range(input, words, (low <= positions) & (positions <= high))


def _options(
    history: History, input: int, positions: Array, good: Array, best: float, needed: int
) -> Range | None:
    options, counts = np.unique(good, return_counts=True)
    order = np.lexsort([-counts, options != best])
    chosen = options[order[: np.searchsorted(counts[order].cumsum(), needed) + 1]]
    if len(chosen) > _MOST_OPTIONS:
        return None
    words = " or ".join(history.text(input, option) for option in np.sort(chosen))
    return Range(input, f"is {words}", np.isin(positions, chosen))
