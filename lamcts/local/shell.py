"""The search under noise: samples around the model's minimum, far enough out to tell apart."""

import math

import numpy as np

from lamcts.arrays import Array
from lamcts.local.beliefs import Beliefs, Models, surrogate_for
from lamcts.local.ellipsoid import Ellipsoid
from lamcts.local.estimates import believed_best, repeat_noise
from lamcts.local.subproblem import Attitude, Subproblem
from lamcts.search import Strategy, Task

_CLEARANCE = 4
_HALVING = 2
_SIGHT, _FEWEST = 4, 5
_CANDIDATES = 20
_VISIT_EVERY = 8
_LUCK, _LEAP = 5, 1.5
_CAREFUL = Attitude(optimism=0, caution=1.5)


class Shell(Strategy):
    """Close samples would differ by noise alone, and distant ones say little about the minimum.

    So the shell narrows until the loss on it is only a few deviations above that at its centre.
    Repeats of the centre measure that deviation, which the model could not tell from ripples.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        self._models = Models(task.space, task.samples, surrogate_for(task.space, True), 2)
        self._round = max(task.dim // 4, 1)
        self._plan: list[Array] = []
        self._centre = task.start
        self._widest = 0.25 * math.sqrt(task.dim)
        self._radius = task.reach * math.sqrt(task.dim)
        self._visits = self._since_visit = 0
        self._visited: int | None = None
        self._rows, self._noise = np.zeros(0, dtype=np.intp), math.nan

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        if samples.best() is None and len(samples.finished):
            self._centre = task.region.sample(1, task.rng)[0]
            return self._centre
        if len(samples.finished) < min(task.dim + 2, 20):
            return task.space.nudge(self._centre, 1.7 * task.reach, task.rng)
        if not self._plan:
            self._plan = self._next_round()
        return self._plan.pop()

    def _next_round(self) -> list[Array]:
        """One fit serves a few points, since a single noisy value changes it little."""
        task, samples = self._task, self._task.samples
        if len(self._rows) == 0 and len(samples.finished) > 3 * (task.dim + 2):
            self._take_over()
        self._leap()
        distances = np.linalg.norm(samples.points[samples.finished] - self._centre, axis=1)
        size = max(int(np.sum(distances < _SIGHT * self._radius)), _FEWEST * (task.dim + 2))
        beliefs = self._models.around(self._centre, samples.finished, size)
        self._centre, self._rows = self._lowest(beliefs), beliefs.rows
        directions = task.rng.standard_normal((self._round, _CANDIDATES, task.dim))
        directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
        shell = self._centre + Ellipsoid(self._centre, self._radius, beliefs.metric).steps(
            directions
        )
        hopes, means = beliefs.losses(np.vstack([self._centre, *shell]), -2, 0)
        self._resize(np.median(means[1:]) - means[0, 0])
        plan = list(
            shell[np.arange(self._round), hopes[1:].reshape(self._round, -1).argmin(axis=1)]
        )
        self._since_visit += self._round
        if self._since_visit >= _VISIT_EVERY:
            self._since_visit, self._visits = 0, self._visits + 1
            self._visited = len(samples)
            plan += [self._centre] * (2 if self._visits % 4 == 1 else 1)
        return plan

    def _take_over(self) -> None:
        """From an earlier search, at its best point and about its width."""
        samples = self._task.samples
        if len(samples.feasible):
            self._centre = samples.points[
                believed_best(self._task.space, samples, samples.finished)
            ]
            latest = samples.points[samples.finished[-3 * (self._task.dim + 2) :]]
            width = np.median(np.linalg.norm(latest - self._centre, axis=1))
            self._radius = float(np.clip(width, self._radius / 10, self._radius))

    def _leap(self) -> None:
        """To a sample that beats the centre by more than luck: a dip that the model ignores."""
        samples, best = self._task.samples, self._task.samples.best()
        if best is None or self._visited is None or np.isnan(samples.losses[self._visited]):
            return
        lead = samples.losses[self._visited] - samples.losses[best]
        if self._visits > 2 and lead > _LUCK * self._noise:
            self._centre, self._radius = samples.points[best], self._radius / _LEAP
        self._visited = None

    def _lowest(self, beliefs: Beliefs) -> Array:
        task, reach = self._task, 0.4 * self._radius
        if not task.constrained:
            region = Ellipsoid(self._centre, reach, beliefs.metric)
            return self._centre + region.lowest(beliefs.objectives[0].posterior, task.rng, effort=6)
        point = Subproblem(task, beliefs, self._centre, reach).solve(_CAREFUL)
        return task.feasible.repair(point, task.rng) if task.feasible else point

    def _resize(self, rise: float) -> None:
        samples, dim = self._task.samples, self._task.dim
        latest = samples.objectives[samples.finished[-3 * dim - 6 :], 0]
        spread = np.ptp(np.quantile(latest, [0.16, 0.84], method="nearest")) / 2
        noise = repeat_noise(samples, self._rows)
        self._noise = self._noise if np.isnan(noise) else noise
        rate = 2 ** (self._round / (_HALVING * (dim + 1)))
        if max(rise, spread) > _CLEARANCE * self._noise:
            self._radius = max(self._radius / rate, 1e-7)
        elif not np.isnan(self._noise):
            self._radius = min(self._radius * rate, self._widest)
