"""The best step that a model sees within a trust region."""

import numpy as np
from scipy.optimize import fmin_l_bfgs_b

from lamcts.arrays import Array, Mask
from lamcts.local.acquisition import Cost, improvement_cost, log_improvement, mean_cost
from lamcts.models import Posterior
from lamcts.models.metric import Metric

_CANDIDATES = 60
_LENGTHS = np.array([0.9, 0.5, 0.15])
_DOUBT = 0.5


class Ellipsoid:
    """Steps from `centre` that stay in the cube and are no longer than `radius` under `metric`.

    Models see steps, so `centre` is their origin. Only the `free` coordinates move.
    """

    def __init__(
        self, centre: Array, radius: float, metric: Metric, free: Mask | None = None
    ) -> None:
        self.centre, self.radius, self.metric = centre, radius, metric
        self._free = slice(None) if free is None else free
        self._shape = metric if free is None else metric.restricted(free)
        self._low, self._high = -centre, 1 - centre

    def steps(self, unit: Array) -> Array:
        """The steps `(..., dim)` for positions in the unit ball."""
        return np.minimum(np.maximum(self._unclipped(unit), self._low), self._high)

    def lowest(self, posterior: Posterior, rng: np.random.Generator, effort: int = 10) -> Array:
        """The step to the lowest mean."""
        if not hasattr(posterior, "slopes"):
            steps = self.steps(self._candidates(10 * _CANDIDATES, rng))
            return steps[posterior.predict(steps)[0].argmin()]
        face = self._off_the_walls(posterior.slopes(np.zeros_like(self.centre))[2])
        unit = face._candidates(12, rng, sparse=False)
        mean = posterior.predict(face.steps(unit))[0]
        cost = mean_cost(posterior, mean[0], mean.std() or 1.0)  # type: ignore[arg-type]
        return face._descend(cost, unit[mean.argmin()], effort)

    def most_promising(self, posterior: Posterior, rng: np.random.Generator) -> Array:
        """The step with the highest expected improvement on the centre."""
        unit = self._candidates(_CANDIDATES, rng)
        mean, std = posterior.predict(self.steps(unit))
        # A model tuned to its data is too sure of itself, and would stop looking around.
        middle = slice(1, None, len(_LENGTHS))
        inflation = max(1, _DOUBT * (mean[middle].mean() - mean[0]) / std[middle].mean())
        start = unit[1 + log_improvement(mean[1:], inflation * std[1:], mean[0]).argmax()]
        if not hasattr(posterior, "slopes"):
            return self.steps(start)
        return self._descend(improvement_cost(posterior, mean[0], inflation), start, 6)  # type: ignore[arg-type]

    def _unclipped(self, unit: Array) -> Array:
        steps = np.zeros((*unit.shape[:-1], len(self.centre)))
        steps[..., self._free] = self.radius * self._shape.unwhiten(unit)
        return steps

    def _candidates(self, n: int, rng: np.random.Generator, sparse: bool = True) -> Array:
        """The centre, then random positions. If `sparse`, half move about three coordinates."""
        dim = len(self._shape.logs)
        unit = rng.standard_normal((n, dim))
        if sparse:
            lots = rng.random((n // 2, dim))
            unit[: n // 2] *= (lots < 3 / dim) | (lots == lots.min(axis=1, keepdims=True))
        unit *= (np.resize(_LENGTHS, n) / np.linalg.norm(unit, axis=1))[:, None]
        unit[0] = 0
        return unit

    def _off_the_walls(self, slope: Array) -> "Ellipsoid":
        """Without the coordinates that press against a wall, where clipping would stall L-BFGS."""
        room = np.where(slope > 0, self.centre, 1 - self.centre)
        free = room > 1e-3 * self.radius * self.metric.lengthscales
        if free.all() or not free.any():
            return self
        return Ellipsoid(self.centre, self.radius, self.metric, free)

    def _descend(self, cost: Cost, start: Array, effort: int) -> Array:
        """L-BFGS over v, which v / (1 + |v|⁴)^¼ maps smoothly into the unit ball."""

        def squeeze(v: Array) -> float:
            return (1 + float(v @ v) ** 2) ** -0.25

        def cost_of(v: Array) -> tuple[float, Array]:
            factor = squeeze(v)
            wanted = self._unclipped(factor * v)
            step = np.minimum(np.maximum(wanted, self._low), self._high)
            value, slope = cost(step)
            slope = self.radius * self._shape.unwhiten((slope * (step == wanted))[self._free])
            return value, factor * slope - (factor**5 * (slope @ v) * (v @ v)) * v

        v = fmin_l_bfgs_b(cost_of, start, maxfun=effort, maxls=5, factr=1e3, pgtol=1e-9)[0]
        return self.steps(squeeze(v) * v)
