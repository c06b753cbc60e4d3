"""Fits hyperparameters by Fisher scoring with average information (Gilmour et al., 1995).

Near interpolation the likelihood is too stiff for a few gradient steps. One such Newton step costs
little more than a gradient, even with a parameter for each pair of inputs.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg.lapack import dpotrs, dtrtrs

from lamcts.arrays import Array
from lamcts.models.gp.hyperparameters import Hyperparameters, Prior, Scalars
from lamcts.models.gp.posterior import FAR_EXPONENT, GaussianPosterior, cholesky

_SCALARS = len(Scalars._fields)
# Typical steps, which damp the Newton step.
_SCALAR_STEPS = np.array(Scalars(2, 0.5, 2, 3, 3, 0.3, 0.7))
_STRETCH_STEP, _SHEAR_STEP = 0.2, 0.13
# The information is half of the outer product for a variance, and all of it for a mean.
_INFORMATION_SHARE = 0.7
_LEAST_SPREAD = 0.03


def log_posterior(posterior: GaussianPosterior, prior: Prior) -> float:
    distance, spread = posterior.hyperparameters.deviations(prior)
    return posterior.log_likelihood - float(((distance / spread) ** 2).sum()) / 2


def improved(posterior: GaussianPosterior, prior: Prior, learn_spread: bool) -> GaussianPosterior:
    """The posterior after one step, which is shortened or dropped if it does not help."""
    gradient, root = score(posterior)
    root *= math.sqrt(_INFORMATION_SHARE)
    if learn_spread:
        posterior.hyperparameters = _with_likelier_spread(posterior.hyperparameters, root)
    old = posterior.hyperparameters
    step = _newton_step(old, prior, gradient, root)
    for stride in (old.stride, 0.3 * old.stride):
        part = stride * step
        scalars = np.clip(old.scalars + part[:_SCALARS], prior.low, prior.high)
        new = replace(old, scalars=scalars, metric=old.metric.stretched(part[_SCALARS:]))
        candidate = GaussianPosterior(posterior.training, replace(new, stride=min(2 * stride, 1)))
        if log_posterior(candidate, prior) > log_posterior(posterior, prior):
            return candidate
    posterior.hyperparameters = replace(old, stride=max(0.1 * old.stride, 0.01))
    return posterior


def with_curvature_absorbed(posterior: GaussianPosterior) -> GaussianPosterior:
    """Move the metric towards the Hessian of the polynomial terms, as far as they explain the data.

    The likelihood hardly cares which of the two holds the curvature, but a trust region does.
    """
    kernel, z, weights = posterior.kernel, posterior.z, posterior.weights
    rest = kernel.matern + posterior.far_noise.mean() + posterior.noise
    trust = kernel.quadratic / (kernel.quadratic + 2 * rest)
    if trust < 0.04:
        return posterior
    bowl = weights @ posterior.norms * np.eye(z.shape[1])
    values, axes = np.linalg.eigh(kernel.quadratic * (z.T * weights) @ z + bowl)
    logs = np.log(np.abs(values) + 1e-3 * np.abs(values).max() + 1e-300) / 2
    change = (axes * np.clip(trust / 2 * (logs - logs.mean()), -0.5, 0.5)) @ axes.T
    rows, columns, norm_weights = posterior.metric.entries
    metric = posterior.metric.stretched(change[rows, columns] * norm_weights)
    extent = float(metric.lengths(posterior.training.offsets).mean())
    hyperparameters = replace(posterior.hyperparameters, metric=metric)
    return GaussianPosterior(replace(posterior.training, extent=extent), hyperparameters)


def score(posterior: GaussianPosterior) -> tuple[Array, Array]:
    """The gradient `(p,)` of the log likelihood, and a root `(n, p)` of its information matrix.

    The parameters are the scalars, then the entries of a step for `Metric.stretched`.
    """
    p, covariance, weights = posterior, posterior.covariance, posterior.weights
    # The derivative of the log likelihood by each entry of K.
    by_entry = (np.outer(weights / p.variance, weights) - p.inverse_factor.T @ p.inverse_factor) / 2
    quadratic = p.kernel.quadratic * covariance.inner**2
    matrices = [covariance.matern, covariance.by_frequency(), quadratic]
    diagonals = np.array([p.noises, p.far_noise])
    targets, jacobian = p.warp.derivatives()
    metric_gradient, metric_effects = _metric_score(p, by_entry)
    gradient = np.concatenate(
        [
            [np.vdot(by_entry, matrix) for matrix in matrices],
            diagonals @ by_entry.diagonal(),
            jacobian - targets @ weights / p.variance,
            metric_gradient,
        ]
    )
    # How each parameter moves K weights - y, apart from what the overall variance absorbs.
    effects = [*(matrix @ weights for matrix in matrices), *diagonals * weights, *-targets]
    root = p.inverse_factor @ np.column_stack([*effects, metric_effects]) / math.sqrt(p.variance)
    residuals = p.inverse_factor @ p.targets / math.sqrt(p.variance * len(weights))
    return gradient, root - np.outer(residuals, residuals @ root)


def _metric_score(posterior: GaussianPosterior, by_entry: Array) -> tuple[Array, Array]:
    """The gradient and the effects on K weights when every z becomes z + z E."""
    z, weights = posterior.z, posterior.weights
    rows, columns, norm_weights = posterior.metric.entries
    by_inner, by_norm = posterior.covariance.by_position()
    far = FAR_EXPONENT * posterior.far_noise / (posterior.norms + 1e-300)
    along = 2 * (by_entry * by_norm).sum(axis=1) + by_entry.diagonal() * far
    by_z = (by_entry * by_inner) @ z + along[:, None] * z
    left, right = z[:, rows], z[:, columns]
    gradient = (left * by_z[:, columns] + right * by_z[:, rows]).sum(axis=0)
    products, pulled = 2 * left * right, by_inner @ (weights[:, None] * z)
    effects = left * pulled[:, columns] + right * pulled[:, rows]
    effects += (by_norm @ weights + far * weights)[:, None] * products
    effects += (by_norm.T * weights) @ products
    return gradient * norm_weights, effects * norm_weights


def _newton_step(current: Hyperparameters, prior: Prior, gradient: Array, root: Array) -> Array:
    distance, spread = current.deviations(prior)
    gradient = gradient - distance / spread**2
    rising = gradient[:_SCALARS] > 0
    stuck = np.flatnonzero(current.scalars == np.where(rising, prior.high, prior.low))
    rows, columns, _ = current.metric.entries
    typical = np.append(_SCALAR_STEPS, np.where(rows == columns, _STRETCH_STEP, _SHEAR_STEP))
    damping = 1 / spread**2 + 1 / typical**2
    damping[:_SCALARS] += np.abs(gradient[:_SCALARS]) / _SCALAR_STEPS / 2
    damping[stuck] = np.inf
    fixed_volume = 30.0 * np.append(np.zeros(_SCALARS), rows == columns)
    # Woodbury's identity keeps the system as small as the data, however many parameters there are.
    scale = 1 / np.sqrt(damping)
    scaled = np.vstack([root, fixed_volume]) * scale
    free = scale * gradient
    solved = dpotrs(cholesky(scaled @ scaled.T, 1.0), scaled @ free, lower=True)[0]
    step = scale * (free - solved @ scaled)
    return step / max(1, np.abs(step / typical).max() / 2.5)


def _with_likelier_spread(current: Hyperparameters, root: Array) -> Hyperparameters:
    """MacKay's update: each group's squared size, over how many of its entries the data fix."""
    scaled = root[:, _SCALARS:] * current.metric_spread
    determined = (dtrtrs(cholesky(scaled @ scaled.T, 1.0), scaled, lower=True)[0] ** 2).sum(axis=0)
    squares, dim = current.metric.parameters**2, len(current.metric.logs)

    def updated(old: float, group: slice) -> float:
        wanted = math.sqrt((squares[group].sum() + 1e-6) / (determined[group].sum() + 1e-6))
        return min(max(wanted, 0.7 * old, _LEAST_SPREAD), 1.4 * old, 3.0)

    stretch, shear = updated(current.stretch, slice(dim)), updated(current.shear, slice(dim, None))
    return replace(current, stretch=stretch, shear=shear)
