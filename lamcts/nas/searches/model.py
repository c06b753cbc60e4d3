"""A Gaussian process on the traits of architectures.

Its kernel is linear plus Matérn-3/2, with a weight for each trait. The linear part carries trends
to architectures unlike any tried so far. The general model of `lamcts.models` is made for a few
noiseless points near an optimum; this one for a thousand noisy ones and many more candidates.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.lapack import dpotri
from scipy.optimize import fmin_l_bfgs_b

from lamcts.arrays import Array

_TUNING_STEPS = 12


@dataclass(frozen=True)
class Kernel:
    """`logs` are those of the weights, then of the Matérn, linear and noise variances."""

    centre: Array
    spread: Array
    logs: Array

    @classmethod
    def untuned(cls, traits: Array) -> Self:
        """For the traits `(n, d)` of random architectures, which show the units of each."""
        centre = traits.mean(axis=0)
        spread = np.where(np.ptp(traits, axis=0) > 0, traits.std(axis=0), abs(centre) + 1)
        return cls(centre, spread, _prior(len(centre)))

    @property
    def noise(self) -> float:
        return float(np.exp(self.logs[-1]))

    def embed(self, traits: Array) -> Array:
        """Coordinates in which distance means difference to the model."""
        return (traits - self.centre) * (np.exp(self.logs[:-3]) / self.spread)

    def between(self, a: Array, b: Array) -> Array:
        rough, linear = np.exp(self.logs[-3:-1]).tolist()
        dots, distances = _geometry(a, b)
        return rough * (1 + distances) * np.exp(-distances) + linear * dots + 1

    def variances(self, a: Array) -> Array:
        rough, linear = np.exp(self.logs[-3:-1]).tolist()
        return rough + linear * (a * a).sum(axis=1) + 1

    def tuned(self, traits: Array, targets: Array, untuned: "Kernel") -> "Kernel":
        """A few steps from here towards the most probable kernel for these results."""
        centre = traits.mean(axis=0)
        spread = np.hypot(untuned.spread, traits.std(axis=0)) / np.sqrt(2)
        bounds = np.column_stack([untuned.logs - 6, untuned.logs + 4])
        data = ((traits - centre) / spread, targets)
        logs = fmin_l_bfgs_b(cost, self.logs, args=data, bounds=bounds, maxfun=_TUNING_STEPS)[0]
        return Kernel(centre, spread, logs)


class Beliefs:
    """The posterior. Pending architectures reduce its doubt, and leave its mean as it is."""

    def __init__(self, kernel: Kernel, traits: Array, targets: Array, pending: Array) -> None:
        self.kernel = kernel
        known = kernel.embed(np.vstack([traits, pending]))
        factor = _factor(kernel.between(known, known), kernel.noise)
        told = len(targets)
        weights = cho_solve((factor[:told, :told], True), targets, check_finite=False)
        # Single precision halves the cost of ranking candidates, which is most of a search.
        self._known: np.ndarray = known.astype(np.float32)
        self._factor, self._weights = factor.astype(np.float32), weights.astype(np.float32)

    def predict(self, embedded: Array) -> tuple[Array, Array]:
        """The mean and the standard deviation."""
        mean, explained = self._explain(embedded)
        variance = self.kernel.variances(embedded) - (explained * explained).sum(axis=0)
        return mean, np.sqrt(np.maximum(variance, 0))

    def joint(self, embedded: Array) -> tuple[Array, Array]:
        """The mean and the covariance."""
        mean, explained = self._explain(embedded)
        return mean, self.kernel.between(embedded, embedded) - explained.T @ explained

    def _explain(self, embedded: Array) -> tuple[Array, Array]:
        cross = self.kernel.between(embedded.astype(np.float32), self._known)
        mean = cross[:, : len(self._weights)] @ self._weights
        return mean, solve_triangular(self._factor, cross.T, lower=True, check_finite=False)


def cost(logs: Array, scaled: Array, targets: Array) -> tuple[float, Array]:
    """The negative log posterior of a kernel's `logs`, and its gradient."""
    z = scaled * np.exp(logs[:-3])
    rough, linear, noise = np.exp(logs[-3:])
    dots, distances = _geometry(z, z)
    decay = np.exp(-distances)
    matern = (1 + distances) * decay
    factor = _factor(rough * matern + linear * dots + 1, noise)
    weights = cho_solve((factor, True), targets, check_finite=False)
    inverse = dpotri(factor, lower=True)[0]
    by_entry = (inverse + np.tril(inverse, -1).T - np.outer(weights, weights)) / 2
    by_square = -1.5 * rough * by_entry * decay
    by_z = 4 * (by_square.sum(axis=1)[:, None] * z - by_square @ z) + 2 * linear * by_entry @ z
    by_variance = [rough * np.vdot(by_entry, matern), linear * np.vdot(by_entry, dots)]
    gradient = np.concatenate([(z * by_z).sum(axis=0), by_variance, [noise * by_entry.trace()]])

    # Standard normal priors: on each variance, the mean weight, and each weight around that mean.
    offsets = logs - _prior(z.shape[1])
    shared = offsets[:-3].mean()
    offsets[:-3] -= shared
    gradient += offsets
    gradient[:-3] += shared / z.shape[1]
    fit = targets @ weights / 2 + np.log(factor.diagonal()).sum()
    return fit + (offsets @ offsets + shared**2) / 2, gradient


def _prior(traits: int) -> Array:
    """Two random architectures lie about 1 apart."""
    return np.log([*np.full(traits, 2.0 * traits) ** -0.5, 1, 1, 0.1])


def _geometry(a: Array, b: Array) -> tuple[Array, Array]:
    """Dot products, and distances times the square root of 3."""
    dots = a @ b.T
    squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * dots
    return dots, np.sqrt(3 * np.maximum(squares, 0))


def _factor(covariance: Array, noise: float) -> Array:
    covariance.flat[:: len(covariance) + 1] += noise
    return cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)
