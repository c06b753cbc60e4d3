"""Model-guided steps in a box that follows the best point."""

from dataclasses import dataclass, field

import numpy as np

from lamcts.arrays import Array
from lamcts.local.acquisition import log_improvement, refine
from lamcts.models import Posterior, Surrogate
from lamcts.models.gp import GaussianProcess
from lamcts.models.losses import fill_failures
from lamcts.search import Strategy, Task


@dataclass(frozen=True)
class TrustRegion:
    surrogate: Surrogate = field(default_factory=GaussianProcess)

    def start(self, task: Task) -> Strategy:
        return _Search(self.surrogate, task)


class _Search(Strategy):
    def __init__(self, surrogate: Surrogate, task: Task) -> None:
        self.surrogate, self.task = surrogate, task
        self.rows = list(task.known)
        self.radius, self.misses = 0.2, 0
        self.posterior: Posterior | None = None

    def propose(self) -> Array:
        task, samples = self.task, self.task.samples
        best = samples.best(self.rows)
        if best is None:
            return task.region.sample(1, task.rng)[0]
        centre = samples.points[best]
        if len(self.rows) <= min(task.dim, 20):
            return task.space.nudge(centre, self.radius, task.rng)
        rows = samples.finished
        distances = np.linalg.norm(samples.points[rows] - centre, axis=1)
        rows = rows[np.argsort(distances)[: min(5 * task.dim + 10, 150)]]
        offsets = (samples.points[rows] - centre) / (4 * self.radius)
        losses = fill_failures(samples.losses[rows])
        model = self.surrogate.fit(offsets, losses, self.posterior, len(self.rows) % 4 == 0)
        self.posterior, incumbent = model, model.targets[0]
        if len(samples.pending):
            model = model.expecting((samples.points[samples.pending] - centre) / (4 * self.radius))
        low = np.maximum(-centre / (4 * self.radius), -0.25)
        high = np.minimum((1 - centre) / (4 * self.radius), 0.25)
        candidates = task.rng.uniform(low, high, (100, task.dim))
        start = candidates[log_improvement(*model.predict(candidates), incumbent).argmax()]
        return centre + 4 * self.radius * refine(model, incumbent, start, low, high)

    def observe(self, row: int) -> None:
        self.rows.append(row)
        self.misses = 0 if self.task.samples.best(self.rows) == row else self.misses + 1
        if self.misses >= max(3, self.task.dim // 2):
            self.radius, self.misses = max(self.radius / 2, 1e-6), 0
        self.finished = self.radius < 2e-5
