"""Several objectives as one, so that a local search can push the front forward at one place."""

from dataclasses import replace

import numpy as np

from lamcts.arrays import Array
from lamcts.local.constrained import ConstrainedRegion
from lamcts.local.subproblem import MAX_SOLVED
from lamcts.local.trust_region import TrustRegion
from lamcts.search import Samples, Strategy, Task


class Blend(Samples):
    """A copy of `source` whose one objective is a weighted sum. `catch_up` keeps it current."""

    def __init__(self, source: Samples, weights: Array) -> None:
        super().__init__(source.points.shape[1])
        self._source, self._weights = source, weights.tolist()
        self.catch_up()

    def catch_up(self) -> None:
        source = self._source
        for row in range(len(self), len(source)):
            self.open(source.points[row])
        for row in self.pending[~np.isnan(source.objectives[self.pending, 0])]:
            self.points[row], self.inside[row] = source.points[row], source.inside[row]
            self.close(
                row, source.objectives[row] @ self._weights, source.constraints[row].tolist()
            )


class BlendedDescents(Strategy):
    """One descent after another: the first with about equal weights, then with random ones."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._running: tuple[Strategy, Blend] | None = None

    def propose(self) -> Array:
        if self._running is None or self._running[0].finished:
            self._running = self._begin(evenness=1 if self._running else 20)
        search, blend = self._running
        blend.catch_up()
        return search.propose()

    def observe(self, row: int) -> None:
        if self._running:
            search, blend = self._running
            blend.catch_up()
            search.observe(row)

    def _begin(self, evenness: float) -> tuple[Strategy, Blend]:
        task, samples = self._task, self._task.samples
        losses = samples.objectives[np.isfinite(samples.losses)]
        spread = np.ptp(np.quantile(losses, [0.1, 0.9], axis=0), axis=0)
        shares = task.rng.dirichlet(np.full(task.objectives, evenness)) + 1e-3
        blend = Blend(samples, shares / np.where(spread > 0, spread, 1))
        local = (
            ConstrainedRegion() if task.constrained and task.dim <= MAX_SOLVED else TrustRegion()
        )
        known = tuple(samples.finished.tolist())
        return local.start(replace(task, samples=blend, known=known)), blend
