"""A Gaussian process that does not generalise far from a few samples."""

import functools
from dataclasses import replace

from lamcts.arrays import Array
from lamcts.models import Posterior
from lamcts.models.gp import GaussianProcess
from lamcts.models.gp.hyperparameters import Prior, Scalars
from lamcts.models.gp.posterior import GaussianPosterior

_ENOUGH_PER_INPUT = 6
_STRETCH = 0.6


class WaryProcess:
    """Holds the lengthscales short and alike, until there are enough samples to choose them.

    Left to a few samples, the likelihood declares inputs irrelevant and whole regions hopeless.
    A search that believes it never gathers the samples that would correct it.
    """

    def __init__(self) -> None:
        self._early, self._late = _ShortSighted(), GaussianProcess()

    def fit(
        self, points: Array, losses: Array, previous: Posterior | None = None, tune: bool = True
    ) -> Posterior:
        if len(points) > _ENOUGH_PER_INPUT * points.shape[1]:
            return self._late.fit(points, losses, previous, tune)
        if isinstance(previous, GaussianPosterior):
            previous.hyperparameters = replace(previous.hyperparameters, stretch=_STRETCH)
        return self._early.fit(points, losses, previous, tune)


class _ShortSighted(GaussianProcess):
    @functools.cached_property
    def _prior(self) -> Prior:
        prior, frequency = Prior.of(self.trend, self.noisy), Scalars._fields.index("frequency")
        prior.mean[frequency], prior.spread[frequency] = 1.2, 0.4
        return prior
