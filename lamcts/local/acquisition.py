"""Log expected improvement, and its maximisation."""

import math

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.special import erfcx, log_ndtr

from lamcts.arrays import Array
from lamcts.models.surrogate import Posterior, SmoothPosterior

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


def log_improvement(mean: Array, std: Array, best: float) -> Array:
    """log E[max(best - loss, 0)], accurate far into the tail (Ament et al., 2023)."""
    z = np.maximum((best - mean) / std, -1e6)
    tail = -np.abs(z)
    # With h(z) = pdf(z) + z cdf(z): h(z) = pdf(z) (1 + z Mills(z)), and h(z) = z + h(-z).
    mills = math.sqrt(math.pi / 2) * erfcx(-tail / math.sqrt(2))
    log_h = np.log(np.maximum(1 + tail * mills, 1e-300)) - tail * tail / 2 - _LOG_ROOT_TWO_PI
    return np.log(std) + np.where(z > 0, np.log(np.abs(z) + np.exp(log_h)), log_h)


def refine(posterior: Posterior, best: float, start: Array, low: Array, high: Array) -> Array:
    """Climb the log expected improvement from `start` within a box, if the model has gradients."""
    if not isinstance(posterior, SmoothPosterior):
        return start
    width = high - low

    def cost(position: Array) -> tuple[float, Array]:
        mean, std, mean_slope, std_slope = posterior.slopes(low + width * position)
        value = float(log_improvement(np.array(mean), np.array(std), best))
        z = max((best - mean) / std, -1e6)
        by_mean = math.exp(log_ndtr(z) - value)
        by_std = math.exp(-z * z / 2 - _LOG_ROOT_TWO_PI - value)
        return -value, width * (by_mean * mean_slope - by_std * std_slope)

    bounds = [(0, 1)] * len(start)
    position = fmin_l_bfgs_b(cost, (start - low) / width, bounds=bounds, maxfun=20)[0]
    return low + width * position
