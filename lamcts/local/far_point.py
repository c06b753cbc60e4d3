"""Where to look when the samples give no direction."""

from dataclasses import dataclass

from scipy.spatial.distance import cdist

from lamcts.arrays import Array
from lamcts.search import Strategy, Task

_CANDIDATES = 30
_MAX_COMPARED = 2000


@dataclass
class FarPoint(Strategy):
    """One point: of some random ones, the furthest from all samples."""

    task: Task

    def propose(self) -> Array:
        self.finished = True
        candidates = self.task.region.sample(_CANDIDATES, self.task.rng)
        distances = cdist(candidates, self.task.samples.points[-_MAX_COMPARED:])
        return candidates[distances.min(axis=1, initial=self.task.dim).argmax()]
