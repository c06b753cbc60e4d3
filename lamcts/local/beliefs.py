"""A model for each objective and each measured constraint, all on the same samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import log_ndtr

from lamcts.arrays import Array, Rows
from lamcts.models.gp import GaussianProcess
from lamcts.models.gp.posterior import GaussianPosterior
from lamcts.models.link import Link
from lamcts.models.losses import fill_failures
from lamcts.models.metric import Metric
from lamcts.search import Samples
from lamcts.space import Space

MAX_TRAINING = 300
_MAX_PENDING = 64
_ROUNDING = 1e-11


@dataclass(frozen=True)
class Belief:
    posterior: GaussianPosterior
    link: Link

    def surprises(self) -> Array:
        """How far each training value lies above what the others predict, as measured."""
        posterior, measured = self.posterior, self.link.to_measured
        errors = posterior.weights / (posterior.inverse_factor**2).sum(axis=0)
        return measured(posterior.targets) - measured(posterior.targets - errors)


@dataclass(frozen=True)
class Beliefs:
    """Attributes:
    offsets: Turns points `(n, dim)` into what the posteriors take.
    rows: The training set, nearest first.
    metric: Of the offsets, as the objectives have it.
    """

    objectives: list[Belief]
    constraints: list[Belief]
    offsets: Callable[[Array], Array]
    rows: Rows
    metric: Metric

    def losses(self, points: Array, *bounds: float) -> list[Array]:
        """For each bound, `(n, objectives)`: the mean plus so many deviations, as measured."""
        offsets = self.offsets(points)
        predicted = [(each.link, *each.posterior.predict(offsets)) for each in self.objectives]
        return [
            np.column_stack([link.to_measured(mean + bound * std) for link, mean, std in predicted])
            for bound in bounds
        ]

    def log_feasibility(self, points: Array) -> Array:
        """`(n,)`: of the chance that every measured constraint is met."""
        total, offsets = np.zeros(len(points)), self.offsets(points) if self.constraints else points
        for each in self.constraints:
            mean, std = each.posterior.predict(offsets)
            total += log_ndtr((each.link.to_model(0.0) - mean) / std)
        return total

    def expecting(self, points: Array) -> "Beliefs":
        """Once `points`, which are pending, have turned out as predicted."""
        if len(points) == 0:
            return self
        offsets = self.offsets(points[-_MAX_PENDING:])
        told = [replace(b, posterior=b.posterior.expecting(offsets)) for b in self.objectives]
        return replace(self, objectives=told)


class Models:
    """Each fit starts from the last, and tunes its hyperparameters only now and then."""

    def __init__(
        self, space: Space, samples: Samples, surrogate: GaussianProcess, tune_every: int
    ) -> None:
        self._samples, self._surrogate, self._tune_every = samples, surrogate, tune_every
        self.features = _features_of(space)
        self._described: dict[int, Array] = {}
        self._posteriors: dict[int, GaussianPosterior] = {}
        self._metric: Metric | None = None
        self._anywhere = not hasattr(space, "traits")
        self._fits = 0

    def described(self, rows: Rows) -> Array:
        """The features of finished rows, which can be costly."""
        if new := [row for row in rows.tolist() if row not in self._described]:
            self._described |= zip(new, self.features(self._samples.points[new]), strict=True)
        return np.array([self._described[row] for row in rows.tolist()])

    def around(self, centre: Array, rows: Rows, size: float = MAX_TRAINING) -> Beliefs:
        """Given the `size` finished `rows` that are nearest to `centre`."""
        samples, origin = self._samples, self.features(centre[None])[0]
        rows = rows[samples.inside[rows] | self._anywhere]  # an invalid architecture has no traits
        offsets = self.described(rows) - origin
        metric = self._metric or Metric(np.zeros(len(origin)))
        nearest = np.argsort(metric.lengths(offsets))[: int(min(size, MAX_TRAINING))]
        rows, offsets = rows[nearest], offsets[nearest]
        columns = np.hstack([samples.objectives[rows], samples.constraints[rows]]).T
        self._fits += 1
        count = samples.objectives.shape[1]
        shares = [*map(_noise_shares, samples.errors[rows].T), *[1.0] * (len(columns) - count)]
        fitted = [self._fit(i, offsets, columns[i], shares[i]) for i in range(len(columns))]
        metrics = [each.posterior.metric for each in fitted[:count]]
        self._metric = metrics[0] if count == 1 else metric
        return Beliefs(
            fitted[:count],
            fitted[count:],
            lambda points: self.features(points) - origin,
            rows,
            self._metric,
        )

    def _fit(self, index: int, offsets: Array, column: Array, shares: Array | float) -> Belief:
        values, previous = fill_failures(column), self._posteriors.get(index)
        # If most values differ from the lowest by rounding alone, that would set the scale.
        values = np.where(values - values.min() > _ROUNDING * np.ptp(values), values, values.min())
        tune = previous is None or (self._fits + index) % self._tune_every == 0
        posterior = self._surrogate.fit(offsets, values, previous, tune, shares)
        self._posteriors[index] = posterior
        return Belief(posterior, Link(values, posterior.targets))


def _noise_shares(errors: Array) -> Array | float:
    """Given errors weigh the samples against one another. The noise's level is still learned."""
    if not (errors > 0).any():
        return 1.0
    ratios = np.nan_to_num(errors / np.median(errors[errors > 0]), nan=1)
    return np.minimum(ratios, 1e6) ** 2 + 0.05  # an error from a few runs may be small by chance


def surrogate_for(space: Space, noisy: bool) -> GaussianProcess:
    """Among many discrete values there is no bowl to follow, and roughness counts as noise."""
    if (space.levels > 0).sum() > space.dim / 4:
        return GaussianProcess()
    return GaussianProcess(trend=True, rotation=not noisy, noisy=noisy)


def _features_of(space: Any) -> Callable[[Array], Array]:
    """A space of architectures has traits, which say more than its codes do."""
    if not hasattr(space, "traits"):
        return space.features
    spread = space.traits(space.draw(300, np.random.default_rng(0))).std(axis=0)
    units = np.where(spread > 0, 3 * spread, 1)
    return lambda points: space.traits(space.to_codes(points)) / units
