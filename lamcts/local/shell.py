"""A descent under noise: samples around the model's minimum, far enough out to tell apart."""

import math

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.beliefs import Beliefs, Models, surrogate_for
from lamcts.local.ellipsoid import Ellipsoid
from lamcts.local.estimates import believed_best
from lamcts.local.repeats import is_worth_repeating, recent_noise, visit_every
from lamcts.local.subproblem import Attitude, Subproblem
from lamcts.search import Strategy, Task

_CLEARANCE, _MISFIT, _WORSE = 5, 1.7, 3.5  # in deviations of the noise
_SIGHT, _STEP, _CROWD = 3, 0.4, 0.2  # in radii
_HALVING, _FEWEST = 1.2, 3  # in samples for each dimension
_WIDEST = 0.25
_CANDIDATES = 20
_MAX_ROUND, _MEMORY = 25, 2000
_CAREFUL = Attitude(optimism=0, caution=1.5)


class Shell(Strategy):
    """Close samples would differ by noise alone, and distant ones say little about the minimum.

    So the shell narrows until the loss on it is only a few deviations above that at its centre, and
    the model errs by little more than the noise. Repeats of the centre measure that noise, which
    the model could not tell from ripples.

    It takes over from an earlier search at the point believed best. If that may be a mere ripple,
    it starts `afresh`: wide, and blind to the samples that crowd there.

    Attributes:
        settled: How many of its samples were taken with no need to narrow.
    """

    def __init__(self, task: Task, afresh: bool = False) -> None:
        self._task, self._afresh = task, afresh
        self._models = Models(task.space, task.samples, surrogate_for(task.space, True), 2)
        self._round = min(max(task.dim // 4, 1), _MAX_ROUND)
        self._plan: list[Array] = []
        self._centre = task.start
        self._radius = task.reach * math.sqrt(task.dim)
        self._begun = False
        self._crowd, self._crowd_distances = np.zeros(0, dtype=np.intp), np.zeros(0)
        self.settled = 0

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        if samples.best() is None and len(samples.finished):
            self._centre = task.region.sample(1, task.rng)[0]
            return self._centre
        if len(samples.finished) < min(task.dim + 4, 22):
            return task.space.nudge(self._centre, 1.7 * task.reach, task.rng)
        # Visits go by the row's number, so a study that is rebuilt for every point makes them too.
        turn = len(samples) % visit_every(samples)
        if turn == 1 and is_worth_repeating(samples, -1):
            return samples.points[-1]
        if not self._plan:
            self._plan = self._next_round()
        return self._centre if turn == 0 else self._plan.pop()

    def _next_round(self) -> list[Array]:
        """One fit serves a few points, since a single noisy value changes it little."""
        task, samples = self._task, self._task.samples
        if not self._begun and len(samples.finished) > 3 * (task.dim + 2) and len(samples.feasible):
            self._take_over(samples.finished)
        self._begun = True
        beliefs = self._fit()
        self._centre = self._lowest(beliefs)
        directions = task.rng.standard_normal((self._round, _CANDIDATES, task.dim))
        directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
        region = Ellipsoid(self._centre, self._radius, beliefs.metric)
        shell = self._centre + region.steps(directions)
        hopes, means = beliefs.losses(np.vstack([self._centre, *shell]), -2, 0)
        self._resize(beliefs, np.median(means[1:]) - means[0, 0])
        chosen = hopes[1:].reshape(self._round, -1).argmin(axis=1)
        return list(shell[np.arange(self._round), chosen])

    def _take_over(self, rows: Rows) -> None:
        """Unless afresh, the shell is as wide as the nearest samples that are clearly worse."""
        task, samples, few = self._task, self._task.samples, self._task.dim + 2
        self._centre = samples.points[believed_best(task.space, samples, rows)]
        distances = self._distances(rows)
        rows, distances = rows[np.argsort(distances)], np.sort(distances)
        if self._afresh:
            self._crowd, self._crowd_distances = rows[3:], distances[3:]
            return
        losses = samples.objectives[rows, 0]
        noise = np.fmax(recent_noise(samples), np.std(losses[:3]))
        worse = distances[losses > np.median(losses[:few]) + _WORSE * noise][:few]
        if len(worse):
            self._radius = float(np.clip(np.median(worse), 1e-7, self._radius))

    def _fit(self) -> Beliefs:
        hidden = self._crowd[self._crowd_distances < _CROWD * self._radius]
        rows = np.setdiff1d(self._task.samples.finished, hidden)[-_MEMORY:]
        in_sight = int(np.sum(self._distances(rows) < _SIGHT * self._radius))
        size = max(in_sight, _FEWEST * (self._task.dim + 2))
        return self._models.around(self._centre, rows, size)

    def _distances(self, rows: Rows) -> Array:
        return np.linalg.norm(self._task.samples.points[rows] - self._centre, axis=1)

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
