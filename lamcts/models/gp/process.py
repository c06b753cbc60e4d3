"""The settings of the Gaussian process, and how a fit starts."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from lamcts.arrays import Array
from lamcts.models.gp.hyperparameters import Hyperparameters, Prior
from lamcts.models.gp.posterior import GaussianPosterior, Training
from lamcts.models.gp.tuning import improved, with_curvature_absorbed
from lamcts.models.gp.warp import relative_gaps
from lamcts.models.metric import Metric
from lamcts.models.surrogate import Posterior

_MAX_ROTATED = 25
_FIRST_STEPS = 5


@dataclass(frozen=True)
class GaussianProcess:
    """A Matérn-5/2 process with a lengthscale for each input, on losses under a learned warp.

    Attributes:
        trend: Add a quadratic trend and trust points less the further they are from the origin.
            This makes a local model, whose caller centres the points.
        rotation: Also learn a rotation of up to 25 inputs, as far as the data call for one.
        noisy: Learn a noise level. Otherwise the model passes through the data near the origin.
    """

    trend: bool = False
    rotation: bool = False
    noisy: bool = True

    @functools.cached_property
    def _prior(self) -> Prior:
        return Prior.of(self.trend, self.noisy)

    def fit(
        self,
        points: Array,
        losses: Array,
        previous: Posterior | None = None,
        tune: bool = True,
        noise_shares: Array | float = 1.0,
    ) -> GaussianPosterior:
        """`noise_shares` `(n,)` says how the variance of the noise differs between the points."""
        warm = previous.hyperparameters if isinstance(previous, GaussianPosterior) else None
        start = warm or self._first_guess(points.shape[1])
        origin = 0.0 if self.trend else points.mean(axis=0)
        extent = float(start.metric.lengths(points - origin).mean()) or 1.0
        gaps = relative_gaps(losses)
        training = Training(origin, points - origin, gaps, extent, self.trend, noise_shares)
        posterior = GaussianPosterior(training, start)
        if not tune or not training.gaps.any():
            return posterior
        if warm:
            posterior = improved(posterior, self._prior, learn_spread=True)
            return posterior if start.metric.axes is None else with_curvature_absorbed(posterior)
        for _ in range(_FIRST_STEPS):
            posterior = improved(posterior, self._prior, learn_spread=False)
        if not self.trend:
            return posterior
        # That the trend alone explains the data is a peak too narrow for those steps to find.
        exact = replace(start, scalars=np.where(self._prior.low < -20, -24, start.scalars))
        rival = GaussianPosterior(training, exact)
        return rival if rival.log_likelihood > posterior.log_likelihood else posterior

    def _first_guess(self, dim: int) -> Hyperparameters:
        axes = np.eye(dim) if self.rotation and dim <= _MAX_ROTATED else None
        stretch = 0.2 if self.trend and self.noisy else 1.0  # noise would pass for anisotropy
        return Hyperparameters(self._prior.mean, Metric(np.zeros(dim), axes), stretch, shear=0.1)
