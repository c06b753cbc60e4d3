"""A surrogate that follows a search's results at a bounded cost for each step."""

import numpy as np

from lamcts.arrays import Rows
from lamcts.models import Posterior, Surrogate
from lamcts.models.losses import fill_failures
from lamcts.search import Samples

MAX_TRAINING_SAMPLES = 300
_TUNE_EVERY = 5


class RunningModel:
    def __init__(self, surrogate: Surrogate, samples: Samples) -> None:
        self._surrogate, self._samples = surrogate, samples
        self._posterior: Posterior | None = None
        self._fitted_on = self._tuned_on = 0

    def given(self, rows: Rows) -> Posterior:
        """The posterior given finished `rows`, which must include those of the last call."""
        if self._posterior is None or len(rows) > self._fitted_on:
            tune = self._posterior is None or len(rows) >= self._tuned_on + _TUNE_EVERY
            training = self._thinned(rows)
            losses = fill_failures(self._samples.losses[training])
            points = self._samples.points[training]
            self._posterior = self._surrogate.fit(points, losses, self._posterior, tune)
            self._fitted_on = len(rows)
            if tune:
                self._tuned_on = len(rows)
        return self._posterior

    def _thinned(self, rows: Rows) -> Rows:
        """The best rows, the latest ones, and an even selection of all: a third each at most."""
        if len(rows) <= MAX_TRAINING_SAMPLES:
            return rows
        third = MAX_TRAINING_SAMPLES // 3
        ranked = rows[np.argsort(self._samples.losses[rows], kind="stable")]
        even = rows[np.linspace(0, len(rows) - 1, third, dtype=np.intp)]
        return np.unique(np.concatenate([ranked[:third], rows[-third:], even]))
