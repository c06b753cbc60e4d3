"""A surrogate that follows a moving centre at a bounded cost for each step."""

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.refits import Refits
from lamcts.models import Posterior, Surrogate
from lamcts.models.metric import Metric
from lamcts.search import Samples

_MAX_PENDING = 64


class LocalModel:
    """Fits the nearest samples, and tunes after every `tune_every` changes among them.

    Attributes:
        rows: The training set of the latest fit, nearest first.
        metric: What that fit learned about distance.
    """

    def __init__(self, surrogate: Surrogate, samples: Samples, tune_every: int) -> None:
        self._refits, self._samples = Refits(surrogate, tune_every), samples
        self.rows = np.zeros(0, dtype=np.intp)
        self.metric = Metric(np.zeros(samples.points.shape[1]))

    def around(self, centre: Array, rows: Rows, size: float) -> Posterior:
        """A posterior over steps from `centre`, given the `size` finished `rows` nearest to it."""
        samples, most = self._samples, min(max(150, 3 * len(centre)), 300)
        offsets = samples.points[rows] - centre
        nearest = np.argsort(self.metric.lengths(offsets))[: int(min(size, most))]
        changed = not np.array_equal(rows[nearest], self.rows)
        self.rows = rows[nearest]
        posterior = self._refits.fit(offsets[nearest], samples.losses[self.rows], changed)
        self.metric = Metric.of(posterior)
        pending = samples.pending[-_MAX_PENDING:]
        return posterior.expecting(samples.points[pending] - centre) if len(pending) else posterior
