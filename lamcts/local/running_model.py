"""A surrogate that follows a search's results at a bounded cost for each step."""

import numpy as np

from lamcts.arrays import Rows
from lamcts.local.refits import Refits
from lamcts.models import Posterior, Surrogate
from lamcts.search import Samples

MAX_TRAINING_SAMPLES = 300
_TUNE_EVERY = 5


class RunningModel:
    def __init__(self, surrogate: Surrogate, samples: Samples) -> None:
        self._refits, self._samples = Refits(surrogate, _TUNE_EVERY), samples
        self._fitted_on = 0

    def given(self, rows: Rows) -> Posterior:
        """The posterior given finished `rows`, which must include those of the last call."""
        if self._refits.latest is not None and len(rows) <= self._fitted_on:
            return self._refits.latest
        samples, training = self._samples, self._thinned(rows)
        changes = len(rows) - self._fitted_on
        posterior = self._refits.fit(samples.points[training], samples.losses[training], changes)
        self._fitted_on = len(rows)
        return posterior

    def _thinned(self, rows: Rows) -> Rows:
        """The best rows, the latest ones, and an even selection of all: a third each at most."""
        if len(rows) <= MAX_TRAINING_SAMPLES:
            return rows
        third = MAX_TRAINING_SAMPLES // 3
        ranked = rows[np.argsort(self._samples.losses[rows], kind="stable")]
        even = rows[np.linspace(0, len(rows) - 1, third, dtype=np.intp)]
        return np.unique(np.concatenate([ranked[:third], rows[-third:], even]))
