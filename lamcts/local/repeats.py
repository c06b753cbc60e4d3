"""What samples at the same point say about the noise."""

import numpy as np
from scipy.special import chdtri

from lamcts.arrays import Rows
from lamcts.search import Samples

SAME_POINT = 1e-8  # unless noise was declared, the study moves a repeat by a tenth of this
_RISK = 0.3  # a search that understates the noise closes in on luck, and is slow to get out


def twins_of(samples: Samples, rows: Rows) -> Rows:
    """For each row, the first one at the same point. A point just before may differ a little."""
    first: dict[bytes, int] = {}
    twins = np.array([first.setdefault(samples.points[r].tobytes(), r) for r in rows], np.intp)
    steps = np.abs(np.diff(samples.points[rows], axis=0)).max(axis=1, initial=0)
    for before in np.flatnonzero(steps < SAME_POINT):
        twins[twins == twins[before + 1]] = twins[before]
    return twins


def repeat_noise(samples: Samples, rows: Rows, risk: float = 0.5) -> float:
    """The deviation of the first objective among repeats or as given, or NaN if it is not known.

    `risk` is the chance that the true one is larger.
    """
    rows = rows[np.isfinite(samples.objectives[rows, 0])]
    losses, given = samples.objectives[rows, 0], samples.errors[rows, 0]
    if np.isfinite(given).any():
        return float(np.nanmedian(given))
    _, groups, counts = np.unique(twins_of(samples, rows), return_inverse=True, return_counts=True)
    if len(counts) == len(rows):
        return np.nan
    residuals = losses - (np.bincount(groups, losses) / counts)[groups]
    return float(np.sqrt(residuals @ residuals / chdtri(len(rows) - len(counts), 1 - risk)))


def recent_noise(samples: Samples) -> float:
    """Noise may depend on the place, and the search has moved on from its older repeats."""
    return repeat_noise(samples, samples.finished[-10 * visit_every(samples) :], _RISK)


def visit_every(samples: Samples) -> int:
    """The evaluations from one pair of repeats to the next."""
    return min(samples.points.shape[1], 30) + 8


def is_worth_repeating(samples: Samples, row: int) -> bool:
    """Not after a failure, nor if the value came with its standard error."""
    failed = np.isinf(samples.losses[row]) or not samples.inside[row]
    return bool(not failed and np.isnan(samples.errors[row, 0]))


def count_repeats(samples: Samples) -> int:
    return int(np.sum(twins_of(samples, samples.finished) != samples.finished))
