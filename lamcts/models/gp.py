"""A Gaussian process with a Matérn-5/2 kernel and a lengthscale for each input."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.lapack import dpotri
from scipy.optimize import minimize

from lamcts.arrays import Array
from lamcts.models.surrogate import Posterior


def _matern(a: Array, b: Array) -> tuple[Array, Array]:
    """The kernel, and its derivative by the squared distance."""
    squared = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
    r = np.sqrt(5 * np.maximum(squared, 0))
    decay = np.exp(-r)
    return (1 + r + r * r / 3) * decay, -5 / 6 * (1 + r) * decay


class GaussianPosterior:
    def __init__(self, points: Array, targets: Array, parameters: Array) -> None:
        self.points, self.targets, self.parameters = points, targets, parameters
        self.lengthscales = np.exp(parameters[:-2])
        self.signal, self.noise = np.exp(parameters[-2:])
        self.z = points / self.lengthscales
        self.kernel, self.slope = _matern(self.z, self.z)
        covariance = self.signal * self.kernel + self.noise * np.eye(len(points))
        self.factor = cholesky(covariance, lower=True, check_finite=False)
        self.weights = cho_solve((self.factor, True), targets, check_finite=False)

    def evidence(self) -> tuple[float, Array]:
        inverse = dpotri(self.factor, lower=True)[0]
        inverse += np.tril(inverse, -1).T
        w = (inverse - np.outer(self.weights, self.weights)) / 2
        g = self.signal * w * self.slope
        lengths = -4 * (self.z * (g.sum(1)[:, None] * self.z - g @ self.z)).sum(0)
        scales = [self.signal * np.vdot(w, self.kernel), self.noise * np.trace(w)]
        value = self.targets @ self.weights / 2 + np.log(np.diag(self.factor)).sum()
        return value, np.concatenate([lengths, scales])

    def _cross(self, points: Array) -> tuple[Array, Array]:
        cross = self.signal * _matern(points / self.lengthscales, self.z)[0]
        return cross @ self.weights, solve_triangular(self.factor, cross.T, lower=True)

    def predict(self, points: Array) -> tuple[Array, Array]:
        mean, explained = self._cross(points)
        return mean, np.sqrt(np.maximum(self.signal - (explained**2).sum(0), 1e-18))

    def slopes(self, point: Array) -> tuple[float, float, Array, Array]:
        z = point / self.lengthscales
        cross, slope = (self.signal * k[0] for k in _matern(z[None], self.z))
        jacobian = 2 * slope[:, None] * (z - self.z) / self.lengthscales
        solved = cho_solve((self.factor, True), cross, check_finite=False)
        std = np.sqrt(max(self.signal - cross @ solved, 1e-18))
        return cross @ self.weights, std, self.weights @ jacobian, -solved @ jacobian / std

    def draw(self, points: Array, rng: np.random.Generator) -> Array:
        mean, explained = self._cross(points)
        z = points / self.lengthscales
        covariance = self.signal * (_matern(z, z)[0] + 1e-8 * np.eye(len(z)))
        factor = cholesky(covariance - explained.T @ explained, lower=True)
        return mean + factor @ rng.standard_normal(len(z))

    def expecting(self, points: Array) -> "GaussianPosterior":
        targets = np.concatenate([self.targets, self.predict(points)[0]])
        return GaussianPosterior(np.vstack([self.points, points]), targets, self.parameters)


@dataclass(frozen=True)
class GaussianProcess:
    def fit(
        self, points: Array, losses: Array, previous: Posterior | None = None, tune: bool = True
    ) -> GaussianPosterior:
        dim = points.shape[1]
        targets = (losses - losses.mean()) / (losses.std() or 1)
        prior = np.log([*[0.3 * np.sqrt(dim)] * dim, 1, 1e-3])
        start = previous.parameters if isinstance(previous, GaussianPosterior) else prior

        def cost(parameters: Array) -> tuple[float, Array]:
            value, gradient = GaussianPosterior(points, targets, parameters).evidence()
            return value + ((parameters - prior) ** 2).sum() / 6, gradient + (
                parameters - prior
            ) / 3

        if tune:
            bounds = [(-6, 6)] * dim + [(-4, 6), (-13, 0)]
            options = {"maxiter": 12}
            start = minimize(cost, start, jac=True, bounds=bounds, options=options).x
        return GaussianPosterior(points, targets, start)
