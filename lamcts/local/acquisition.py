"""What makes a point worth evaluating: its log expected improvement, or its mean."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.special import erfcx, log_ndtr

from lamcts.arrays import Array
from lamcts.models.surrogate import Posterior, SmoothPosterior

Number = TypeVar("Number", float, Array)
Cost = Callable[[Array], tuple[float, Array]]
"""A value to minimise at a point, and its gradient."""

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


def log_improvement(mean: Array, std: Array, best: float) -> Array:
    """log E[max(best - loss, 0)], accurate far into the tail (Ament et al., 2023)."""
    z = np.maximum((best - mean) / std, -1e5)
    return np.log(std) + _log_h(z)


def _log_h(z: Number) -> Number:
    """For h(z) = pdf(z) + z cdf(z), which is pdf(z) (1 + z Mills(z)), and also z + h(-z)."""
    tail = -abs(z)
    mills = math.sqrt(math.pi / 2) * erfcx(-tail / math.sqrt(2))
    log_h = np.log1p(tail * mills) - tail * tail / 2 - _LOG_ROOT_TWO_PI
    return (z <= 0) * log_h + (z > 0) * np.log(np.exp(log_h) - tail)


def improvement_cost(posterior: SmoothPosterior, best: float, inflation: float = 1.0) -> Cost:
    """Minus the log expected improvement, with the deviation multiplied by `inflation`."""

    def cost(point: Array) -> tuple[float, Array]:
        mean, std, mean_slope, std_slope = posterior.slopes(point)
        std *= inflation
        z = max((best - mean) / std, -1e5)
        log_h = _log_h(z)
        by_mean = math.exp(log_ndtr(z) - log_h) / std
        by_std = inflation * math.exp(-z * z / 2 - _LOG_ROOT_TWO_PI - log_h) / std
        return -log_h - math.log(std), by_mean * mean_slope - by_std * std_slope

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
