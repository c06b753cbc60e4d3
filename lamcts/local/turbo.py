"""TuRBO (Eriksson et al., 2019): Thompson sampling in a box that follows the best point."""

from dataclasses import dataclass, field

import numpy as np

from lamcts.arrays import Array
from lamcts.local.opening import Opening
from lamcts.local.restarts import Restarts
from lamcts.models import Posterior, Surrogate
from lamcts.models.gp import GaussianProcess
from lamcts.models.losses import fill_failures
from lamcts.models.surrogate import SmoothPosterior
from lamcts.search import Strategy, Task

_FIRST_SIDE, _LONGEST_SIDE, _SHORTEST_SIDE = 0.8, 1.6, 2**-7
_MAX_CANDIDATES = 1000
_SHORTLIST = 30
_MAX_HALVINGS = 10
_MAX_TRAINING_SAMPLES = 300
_TUNE_EVERY = 5


@dataclass(frozen=True)
class Turbo:
    """One run of TuRBO, which is finished when its box has collapsed."""

    surrogate: Surrogate = field(default_factory=GaussianProcess)

    def start(self, task: Task) -> Strategy:
        return _Run(self.surrogate, task)


def restarted_turbo() -> Restarts:
    """TuRBO-1: each run that collapses is forgotten, and another begins."""
    return Restarts(Turbo())


@dataclass
class BoxSide:
    """Doubles after three successes in a row, and halves after `patience` failures in a row."""

    patience: int
    length: float = _FIRST_SIDE
    successes: int = 0
    failures: int = 0

    def record(self, success: bool) -> None:
        self.successes = self.successes + 1 if success else 0
        self.failures = 0 if success else self.failures + 1
        if self.successes == 3:
            self.length, self.successes = min(2 * self.length, _LONGEST_SIDE), 0
        if self.failures == self.patience:
            self.length, self.failures = self.length / 2, 0


class _Run(Strategy):
    def __init__(self, surrogate: Surrogate, task: Task) -> None:
        self._task = task
        self._opening = Opening(task)
        self._surrogate = surrogate
        self._posterior: Posterior | None = None
        self._side = BoxSide(patience=max(4, task.dim))
        self._first_row = len(task.samples)
        self._rows = list(task.known)
        self._steps: set[int] = set()  # only the model's own choices resize the box
        self._centre = task.samples.best(self._rows)

    def propose(self) -> Array:
        task = self._task
        if self._centre is None or not self._opening.over or len(self._rows) < 3:
            return self._opening.propose()
        centre = task.samples.points[self._centre]
        posterior = self._posterior = self._fit(centre)
        candidates = self._candidates(centre, posterior.lengthscales)
        ranked = self._thompson_order(posterior, candidates, centre)
        self._steps.add(len(task.samples))
        return next(filter(task.is_new, ranked), ranked[0])

    def observe(self, row: int) -> None:
        if row < self._first_row:  # an earlier run's late result would pull this one back there
            return
        samples = self._task.samples
        if row in self._steps:
            self._side.record(self._is_success(row))
            self.finished |= self._side.length < _SHORTEST_SIDE
        self._rows.append(row)
        contenders = [row] if self._centre is None else [self._centre, row]
        if samples.best(contenders) == row and self._task.region.contains(samples.points[[row]])[0]:
            self._centre = row

    def _is_success(self, row: int) -> bool:
        """The margin follows the losses' spread, so that shifting `f` changes nothing."""
        losses = self._task.samples.losses
        earlier = losses[self._rows]
        best = losses[self._centre]
        spread = np.quantile(earlier[np.isfinite(earlier)], 0.25, method="lower") - best
        return bool(losses[row] < best - 1e-3 * max(float(spread), 0))

    def _fit(self, centre: Array) -> Posterior:
        """A model of the run's nearest points, in units of the box.

        A model of the whole run would take the ripples inside a small box for noise.
        """
        samples = self._task.samples
        offsets = (samples.points[self._rows] - centre) / self._side.length
        count = min(5 * self._task.dim + 10, _MAX_TRAINING_SAMPLES)
        nearest = np.argsort(np.linalg.norm(offsets, axis=1))[:count]
        losses = fill_failures(samples.losses[self._rows][nearest])
        # Tuning starts afresh, since hyperparameters that suited a larger box are a trap.
        previous = self._posterior if len(self._steps) % _TUNE_EVERY else None
        return self._surrogate.fit(offsets[nearest], losses, previous, tune=previous is None)

    def _candidates(self, centre: Array, lengthscales: Array) -> Array:
        """Points in both the box and the region, each with about 20 coordinates moved."""
        task = self._task
        shape = (min(100 * task.dim, _MAX_CANDIDATES), task.dim)
        reach = self._side.length / 2 * lengthscales / np.exp(np.log(lengthscales).mean())
        for _ in range(_MAX_HALVINGS):
            low, high = np.maximum(centre - reach, 0), np.minimum(centre + reach, 1)
            moved = task.rng.random(shape) < 20 / task.dim
            candidates = np.where(moved, task.rng.uniform(low, high, shape), centre)
            inside = task.region.contains(candidates)
            if inside.sum() >= 10:
                return candidates[inside]
            reach = reach / 2
        return task.region.sample(_SHORTLIST, task.rng)

    def _thompson_order(self, posterior: Posterior, candidates: Array, centre: Array) -> Array:
        """The likeliest winners among `candidates`, from the lowest up in one draw of the loss.

        A joint draw takes cubic time, and a candidate with a poor lower bound would rarely win it.
        """
        mean, std = posterior.predict((candidates - centre) / self._side.length)
        shortlist = self._task.space.snap(candidates[np.argsort(mean - 2 * std)[:_SHORTLIST]])
        offsets = (shortlist - centre) / self._side.length
        if isinstance(posterior, SmoothPosterior):
            drawn = posterior.draw(offsets, self._task.rng)
        else:
            drawn = self._task.rng.normal(*posterior.predict(offsets))
        return shortlist[np.argsort(drawn)]
