"""The true losses behind noisy samples."""

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.beliefs import Models, surrogate_for
from lamcts.search import Samples
from lamcts.space import Space

_FEWEST = 4
_FITS = 3
_LIKELY = np.log(0.8)


def estimates(space: Space, samples: Samples) -> tuple[Rows, Array, Array]:
    """Rows that may be the answer, with their estimated losses and standard errors.

    With one objective there is one row. If the samples end in repeats of it, they had no part in
    choosing it, and their mean is free of luck whatever the model is worth.
    """
    rows = samples.finished
    twins = _twins(samples, rows)
    settled = np.flatnonzero(twins == rows)[-1] + 1
    if samples.objectives.shape[1] > 1:
        return _modelled(space, samples, rows)
    if len(rows) - settled > 1 and np.isin(rows[:settled], samples.feasible).any():
        chosen = believed_best(space, samples, rows[:settled])
        repeats = rows[settled:][twins[settled:] == twins[np.searchsorted(rows, chosen)]]
        succeeded = repeats[np.isfinite(samples.objectives[repeats, 0])]
        if len(succeeded) > 1 and not (samples.constraints[succeeded].mean(axis=0) > 0).any():
            return np.array([chosen]), *_averaged(samples, succeeded)
    candidates, losses, errors = _modelled(space, samples, rows)
    best = (losses + np.nan_to_num(errors)).argmin(axis=0)
    return candidates[best], losses[best], errors[best]


def believed_best(space: Space, samples: Samples, rows: Rows) -> int:
    """Among finished `rows`, of which one at least is feasible."""
    candidates, losses, errors = _modelled(space, samples, rows)
    return int(candidates[(losses + np.nan_to_num(errors)).argmin()])


def repeat_noise(samples: Samples, rows: Rows) -> float:
    """The deviation of the first objective among repeats or as given, or NaN if it is not known."""
    rows = rows[np.isfinite(samples.objectives[rows, 0])]
    losses, given = samples.objectives[rows, 0], samples.errors[rows, 0]
    if np.isfinite(given).any():
        return float(np.nanmedian(given))
    _, groups, counts = np.unique(_twins(samples, rows), return_inverse=True, return_counts=True)
    if len(counts) == len(rows):
        return np.nan
    residuals = losses - (np.bincount(groups, losses) / counts)[groups]
    return float(np.sqrt(residuals @ residuals / (len(rows) - len(counts))))


def _twins(samples: Samples, rows: Rows) -> Rows:
    """For each row, the first one at the same point."""
    first: dict[bytes, int] = {}
    return np.array([first.setdefault(samples.points[row].tobytes(), row) for row in rows], np.intp)


def _averaged(samples: Samples, rows: Rows) -> tuple[Array, Array]:
    """The mean `(1, objectives)` of repeats, and its standard error."""
    losses, given = samples.objectives[rows], samples.errors[rows]
    if (given > 0).all():
        weights = (given.min() / given) ** 2
        error = given.min() / np.sqrt(weights.sum(axis=0))
        return np.average(losses, 0, weights)[None], error[None]
    spread = losses.std(axis=0, ddof=1) if len(rows) > 1 else given[0]
    return losses.mean(axis=0)[None], spread[None] / np.sqrt(len(rows))


def _modelled(space: Space, samples: Samples, rows: Rows) -> tuple[Rows, Array, Array]:
    """The feasible rows near the best ones, as a model of their neighbours sees them."""
    feasible = np.intersect1d(rows, samples.feasible)
    twins = _twins(samples, feasible)
    if len(candidates := np.unique(twins)) < _FEWEST:
        parts = zip(
            *(_averaged(samples, feasible[twins == row]) for row in candidates), strict=True
        )
        losses, errors = map(np.vstack, parts)
        return candidates, losses, errors
    models = Models(space, samples, surrogate_for(space, noisy=True), tune_every=1)
    centre = candidates[samples.losses[candidates].argmin()]
    for _ in range(_FITS):
        beliefs = models.around(samples.points[centre], rows)
        near = np.unique(twins[np.isin(feasible, [centre, *beliefs.rows])])
        # A constraint that was met by luck does not count, unless no other row is any surer.
        chances = beliefs.log_feasibility(samples.points[near])
        near = near[chances >= min(_LIKELY, chances.max())]
        low, losses, high = beliefs.losses(samples.points[near], -1, 0, 1)
        centre = near[high[:, 0].argmin()] if losses.shape[1] == 1 else centre
    return near, losses, (high - low) / 2
