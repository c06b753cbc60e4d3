"""One fit after another, each starting from the hyperparameters of the last."""

from lamcts.arrays import Array
from lamcts.models import Posterior, Surrogate
from lamcts.models.losses import fill_failures


class Refits:
    """Tunes at the first fit, and then after every `tune_every` changes of the data."""

    def __init__(self, surrogate: Surrogate, tune_every: int) -> None:
        self._surrogate, self._tune_every = surrogate, tune_every
        self._untuned = 0
        self.latest: Posterior | None = None

    def fit(self, points: Array, losses: Array, changes: int) -> Posterior:
        self._untuned += changes
        tune = self.latest is None or self._untuned >= self._tune_every
        if tune:
            self._untuned = 0
        self.latest = self._surrogate.fit(points, fill_failures(losses), self.latest, tune)
        return self.latest
