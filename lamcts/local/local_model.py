"""A surrogate that follows a moving centre at a bounded cost for each step."""

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.models import Posterior, Surrogate
from lamcts.models.losses import fill_failures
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
        self._surrogate, self._samples, self._tune_every = surrogate, samples, tune_every
        self._posterior: Posterior | None = None
        self._untuned = 0
        self.rows = np.zeros(0, dtype=np.intp)
        self.metric = Metric(np.zeros(samples.points.shape[1]))

    def around(self, centre: Array, rows: Rows, size: float) -> Posterior:
        """A posterior over steps from `centre`, given the `size` finished `rows` nearest to it."""
        samples, most = self._samples, min(max(150, 3 * len(centre)), 300)
        offsets = samples.points[rows] - centre
        nearest = np.argsort(self.metric.lengths(offsets))[: int(min(size, most))]
        self._untuned += not np.array_equal(rows[nearest], self.rows)
        tune = self._posterior is None or self._untuned >= self._tune_every
        if tune:
            self._untuned = 0
        self.rows = rows[nearest]
        losses = fill_failures(samples.losses[self.rows])
        posterior = self._surrogate.fit(offsets[nearest], losses, self._posterior, tune)
        self._posterior, self.metric = posterior, Metric.of(posterior)
        pending = samples.pending[-_MAX_PENDING:]
        return posterior.expecting(samples.points[pending] - centre) if len(pending) else posterior
