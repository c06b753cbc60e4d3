"""What makes a point worth evaluating: its log expected improvement, or its mean."""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.special import erfcx, log_ndtr

from lamcts.arrays import Array
from lamcts.models.surrogate import Posterior, SmoothPosterior

Cost = Callable[[Array], tuple[float, Array]]
"""A value to minimise at a point, and its gradient."""

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


def log_improvement(mean: Array, std: Array, best: float) -> Array:
    """log E[max(best - loss, 0)], accurate far into the tail (Ament et al., 2023)."""
    z = np.maximum((best - mean) / std, -1e5)
    tail = -np.abs(z)
    # With h(z) = pdf(z) + z cdf(z): h(z) = pdf(z) (1 + z Mills(z)), and h(z) = z + h(-z).
    mills = math.sqrt(math.pi / 2) * erfcx(-tail / math.sqrt(2))
    log_h = np.log(np.maximum(1 + tail * mills, 1e-300)) - tail * tail / 2 - _LOG_ROOT_TWO_PI
    return np.log(std) + np.where(z > 0, np.log(np.abs(z) + np.exp(log_h) + 1e-300), log_h)


def improvement_cost(posterior: SmoothPosterior, best: float, inflation: float = 1.0) -> Cost:
    """Minus the log expected improvement, with the deviation multiplied by `inflation`."""

    def cost(point: Array) -> tuple[float, Array]:
        mean, std, mean_slope, std_slope = posterior.slopes(point)
        std *= inflation
        value = float(log_improvement(np.array(mean), np.array(std), best))
        z = max((best - mean) / std, -1e5)
        by_mean = math.exp(log_ndtr(z) - value)
        by_std = inflation * math.exp(-z * z / 2 - _LOG_ROOT_TWO_PI - value)
        return -value, by_mean * mean_slope - by_std * std_slope

    return cost


def mean_cost(posterior: SmoothPosterior, level: float, unit: float) -> Cost:
    """The mean's height above `level`, in a `unit` that makes it of order 1."""

    def cost(point: Array) -> tuple[float, Array]:
        mean, _, slope, _ = posterior.slopes(point)
        return (mean - level) / unit, slope / unit

    return cost


def refine(posterior: Posterior, best: float, start: Array, low: Array, high: Array) -> Array:
    """Climb the log expected improvement from `start` within a box, if the model has gradients."""
    if not isinstance(posterior, SmoothPosterior):
        return start
    bounds = list(zip(low, high, strict=True))
    return fmin_l_bfgs_b(improvement_cost(posterior, best), start, bounds=bounds, maxfun=20)[0]
