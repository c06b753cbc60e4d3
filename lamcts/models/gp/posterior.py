"""The Gaussian process given data and hyperparameters.

With n whitened points Z, warped targets y, and their covariance K = L L' including noise, the
weights are K⁻¹ y. The overall variance is set to its most likely value, y' K⁻¹ y / n.
"""

import copy
import functools
import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri

from lamcts.arrays import Array
from lamcts.models.gp.hyperparameters import Hyperparameters, Scalars
from lamcts.models.gp.kernel import Covariance, Kernel
from lamcts.models.gp.warp import Warp

FAR_EXPONENT = 3  # of |z|², as for the variance of the cubic term that a quadratic model leaves out
_JITTERS = np.geomspace(1e-14, 1e-4, 6)


@dataclass(frozen=True)
class Training:
    """Offsets `(n, dim)` from `origin`, their relative gaps, and their mean whitened length."""

    origin: Array | float
    offsets: Array
    gaps: Array
    extent: float
    trend: bool
    noise_shares: Array | float = 1.0


class GaussianPosterior:
    def __init__(self, training: Training, hyperparameters: Hyperparameters) -> None:
        self.training, self.hyperparameters = training, hyperparameters
        self.metric = hyperparameters.metric
        scalars = Scalars(*hyperparameters.scalars.tolist())
        self.kernel = Kernel(scalars, training.trend)
        self.noise, self._far_noise = math.exp(scalars.noise), math.exp(scalars.far_noise)
        self.warp = Warp(training.gaps, scalars.power, scalars.offset)
        self._condition(self.metric.whiten(training.offsets) / training.extent, self.warp.targets)
        self.variance = float(self.targets @ self.weights) / len(self.targets) or 1.0

    def _condition(self, z: Array, targets: Array) -> None:
        self.z, self.targets = z, targets
        self.norms = np.einsum("ij,ij->i", z, z)
        self.covariance = Covariance(self.kernel, z @ z.T, self.norms[:, None], self.norms)
        self.far_noise = self._far_noise * self.norms**FAR_EXPONENT
        self.noises = np.full(len(z), self.noise)
        self.noises[: len(self.training.gaps)] *= self.training.noise_shares
        self.factor = cholesky(self.covariance.values, self.noises + self.far_noise)
        self.weights = dpotrs(self.factor, targets, lower=True)[0]
        vars(self).pop("inverse_factor", None)

    @functools.cached_property
    def inverse_factor(self) -> Array:
        return dtrtri(self.factor, lower=True)[0]

    @property
    def lengthscales(self) -> Array:
        return self.metric.lengthscales * self.training.extent * 5**0.5 / self.kernel.frequency

    @property
    def log_likelihood(self) -> float:
        """Of the gaps, so that different warps compare."""
        spread = len(self.targets) / 2 * math.log(2 * math.pi * math.e * self.variance)
        return self.warp.log_jacobian - spread - float(np.log(self.factor.diagonal()).sum())

    def predict(self, points: Array) -> tuple[Array, Array]:
        _, norms, mean, explained = self._explain(points)
        left = self.kernel.variance(norms) - np.einsum("ij,ij->i", explained, explained)
        return mean, np.sqrt(self.variance * np.maximum(left, 1e-16))

    def slopes(self, point: Array) -> tuple[float, float, Array, Array]:
        z = self._whiten(point)
        norm = float(z @ z)
        cross = Covariance(self.kernel, self.z @ z, norm, self.norms)
        both = np.array([self.weights, dpotrs(self.factor, cross.values, lower=True)[0]])
        mean, explained = (both @ cross.values).tolist()
        std = math.sqrt(self.variance * max(float(self.kernel.variance(norm)) - explained, 1e-16))
        by_inner, by_norm = cross.by_position()
        slopes = (both * by_inner) @ self.z + (2 * both @ by_norm)[:, None] * z
        slopes[1] = self.variance / std * (self.kernel.variance_by_norm(norm) * z - slopes[1])
        mean_slope, std_slope = self.metric.whiten(slopes) / self.training.extent
        return mean, std, mean_slope, std_slope

    def draw(self, points: Array, rng: np.random.Generator) -> Array:
        z, norms, mean, explained = self._explain(points)
        prior = Covariance(self.kernel, z @ z.T, norms[:, None], norms).values
        factor = cholesky(prior - explained @ explained.T, 1e-12 * prior.diagonal())
        return mean + math.sqrt(self.variance) * factor @ rng.standard_normal(len(z))

    def expecting(self, points: Array) -> Self:
        z, _, mean, _ = self._explain(points)
        extended = copy.copy(self)
        extended._condition(np.vstack([self.z, z]), np.concatenate([self.targets, mean]))
        return extended

    def _whiten(self, points: Array) -> Array:
        return self.metric.whiten(points - self.training.origin) / self.training.extent

    def _explain(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """The whitened points, their squared norms, the mean, and rows L⁻¹ k."""
        z = self._whiten(points)
        norms = np.einsum("ij,ij->i", z, z)
        cross = Covariance(self.kernel, z @ self.z.T, norms[:, None], self.norms).values
        return z, norms, cross @ self.weights, cross @ self.inverse_factor.T


def cholesky(matrix: Array, nugget: Array | float) -> Array:
    """The lower factor of `matrix` plus `nugget` on its diagonal, with the least jitter needed."""
    for jitter in _JITTERS:
        padded = matrix.copy()
        padded.flat[:: len(matrix) + 1] += nugget + jitter * matrix.diagonal()
        factor, failed = dpotrf(padded.T, lower=True, overwrite_a=True)
        if not failed:
            return factor
    raise np.linalg.LinAlgError("the covariance is not positive definite")
