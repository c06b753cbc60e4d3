"""The true losses behind noisy samples."""

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.beliefs import Beliefs, Models, surrogate_for
from lamcts.local.repeats import repeat_noise, twins_of
from lamcts.search import Samples
from lamcts.space import Space

_FEWEST = 4
_FITS = 3
_RISK = 0.05  # of understating the noise, which would pass luck off as a dip
_LIKELY = np.log(0.8)


def estimates(space: Space, samples: Samples) -> tuple[Rows, Array, Array]:
    """Rows that may be the answer, with their estimated losses and standard errors.

    With one objective there is one row. If the samples end in repeats of it, they had no part in
    choosing it, and their mean is free of luck whatever the model is worth.
    """
    rows = samples.finished
    twins = twins_of(samples, rows)
    settled = len(before_last_repeats(samples, rows))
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


def before_last_repeats(samples: Samples, rows: Rows) -> Rows:
    """`rows` up to the last one at a new point."""
    return rows[: np.flatnonzero(twins_of(samples, rows) == rows).max(initial=-1) + 1]


def believed_best(space: Space, samples: Samples, rows: Rows) -> int:
    """Among finished `rows`, of which one at least is feasible."""
    candidates, losses, errors = _modelled(space, samples, rows)
    return int(candidates[(losses + np.nan_to_num(errors)).argmin()])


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
    twins = twins_of(samples, feasible)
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
        errors = (high - low) / 2
        if losses.shape[1] == 1:
            losses, errors = _with_ripples(samples, rows, beliefs, near, losses, errors)
            centre = near[(losses + errors).argmin()]
    return near, losses, errors


def _with_ripples(
    samples: Samples, rows: Rows, beliefs: Beliefs, near: Rows, losses: Array, errors: Array
) -> tuple[Array, Array]:
    """The model's `losses` and `errors` at `near`, moved towards what was measured there.

    The model takes fine ripples for noise. What repeats cannot account for belongs to the point.
    """
    rows = rows[np.isfinite(samples.objectives[rows, 0])]
    twins = twins_of(samples, rows)
    counts = np.bincount(twins)[near, None]
    residuals = np.bincount(twins, samples.objectives[rows, 0])[near, None] / counts - losses
    variances = np.fmax(samples.errors[rows, 0], repeat_noise(samples, rows, _RISK)) ** 2
    noises = np.bincount(twins, variances)[near, None] / counts**2
    closest = np.isin(near, beliefs.rows[: 3 * (samples.points.shape[1] + 2)])
    ripples = (residuals**2 - noises)[closest].sum() / max(closest.sum(), 1)
    if not ripples > 0:
        return losses, errors
    shares = ripples / (ripples + noises)
    return losses + shares * residuals, np.sqrt(((1 - shares) * errors) ** 2 + shares * noises)
