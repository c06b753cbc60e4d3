"""A descent under noise: samples around the model's minimum, far enough out to tell apart."""

import math

import numpy as np

from lamcts.arrays import Array
from lamcts.local.beliefs import Beliefs, Models, surrogate_for
from lamcts.local.ellipsoid import Ellipsoid
from lamcts.local.estimates import believed_best
from lamcts.local.repeats import recent_noise, visit_every
from lamcts.local.subproblem import Attitude, Subproblem
from lamcts.search import Strategy, Task

_CLEARANCE = 5
_MISFIT = 1.7
_WORSE = 3.5
_HALVING = 1
_SIGHT, _FEWEST = 3, 3
_CANDIDATES = 20
_STEP = 0.6
_OPEN = 1.7
_HOPE = -2
_WIDEST = 0.25
_MAX_ROUND = 25
_CAREFUL = Attitude(optimism=0, caution=1.5)


class Shell(Strategy):
    """Close samples would differ by noise alone, and distant ones say little about the minimum.

    So the shell narrows until the loss on it is only a few deviations above that at its centre, and
    the model's errors are hardly larger than the noise. Repeats of the centre measure that noise,
    which the model could not tell from ripples.

    Attributes:
        settled: How many of its samples were taken with no need to narrow.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        self._models = Models(task.space, task.samples, surrogate_for(task.space, True), 2)
        self._round = min(max(task.dim // 4, 1), _MAX_ROUND)
        self._plan: list[Array] = []
        self._centre = task.start
        self._radius = task.reach * math.sqrt(task.dim)
        self._begun = False
        self.settled = 0

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        if samples.best() is None and len(samples.finished):
            self._centre = task.region.sample(1, task.rng)[0]
            return self._centre
        if len(samples.finished) < min(task.dim + 4, 22):
            return task.space.nudge(self._centre, _OPEN * task.reach, task.rng)
        turn = len(samples) % visit_every(samples)
        if turn == 1:
            return samples.points[-1]
        if not self._plan:
            self._plan = self._next_round()
        return self._centre if turn == 0 else self._plan.pop()

    def _next_round(self) -> list[Array]:
        """One fit serves a few points, since a single noisy value changes it little."""
        task, samples = self._task, self._task.samples
        if not self._begun and len(samples.finished) > 3 * (task.dim + 2):
            self._take_over()
        self._begun = True
        distances = np.linalg.norm(samples.points[samples.finished] - self._centre, axis=1)
        size = max(int(np.sum(distances < _SIGHT * self._radius)), _FEWEST * (task.dim + 2))
        beliefs = self._models.around(self._centre, samples.finished, size)
        self._centre = self._lowest(beliefs)
        directions = task.rng.standard_normal((self._round, _CANDIDATES, task.dim))
        directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
        region = Ellipsoid(self._centre, self._radius, beliefs.metric)
        shell = self._centre + region.steps(directions)
        hopes, means = beliefs.losses(np.vstack([self._centre, *shell]), _HOPE, 0)
        self._resize(beliefs, np.median(means[1:]) - means[0, 0])
        chosen = hopes[1:].reshape(self._round, -1).argmin(axis=1)
        return list(shell[np.arange(self._round), chosen])

    def _take_over(self) -> None:
        """At the point believed best, as wide as the nearest samples that are clearly worse."""
        task, samples, rows = self._task, self._task.samples, self._task.samples.finished
        if len(samples.feasible) == 0:
            return
        self._centre = samples.points[believed_best(task.space, samples, rows)]
        distances = np.linalg.norm(samples.points[rows] - self._centre, axis=1)
        order = np.argsort(distances)
        losses, size = samples.objectives[rows[order], 0], task.dim + 2
        worse = losses > np.median(losses[:size]) + _WORSE * np.fmax(
            recent_noise(samples), np.std(losses[:3])
        )
        if len(nearest := distances[order][worse][:size]):
            self._radius = float(np.clip(np.median(nearest), 1e-7, self._radius))

    def _lowest(self, beliefs: Beliefs) -> Array:
        task, reach = self._task, _STEP * self._radius
        if not task.constrained:
            region = Ellipsoid(self._centre, reach, beliefs.metric)
            return self._centre + region.lowest(beliefs.objectives[0].posterior, task.rng, effort=6)
        point = Subproblem(task, beliefs, self._centre, reach).solve(_CAREFUL)
        return task.feasible.repair(point, task.rng) if task.feasible else point

    def _resize(self, beliefs: Beliefs, rise: float) -> None:
        dim, noise = self._task.dim, recent_noise(self._task.samples)
        latest = np.argsort(beliefs.rows)[-dim - 10 :]
        misfit = np.sqrt(np.mean(beliefs.objectives[0].surprises()[latest] ** 2))
        rate = 2 ** (self._round / (_HALVING * (dim + 1)))
        if rise > _CLEARANCE * noise or misfit > _MISFIT * noise:
            self._radius = max(self._radius / rate, 1e-7)
        elif not np.isnan(noise):
            self._radius = min(self._radius * rate, _WIDEST * math.sqrt(dim))
            self.settled += self._round
