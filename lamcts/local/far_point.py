"""Where to look when the samples give no direction."""

from dataclasses import dataclass

from scipy.spatial.distance import cdist

from lamcts.arrays import Array
from lamcts.search import Strategy, Task

_MAX_COMPARED = 2000


@dataclass
class FarPoint(Strategy):
    """One point: of some random `choices`, the furthest from all samples."""

    task: Task
    choices: int = 30

    def propose(self) -> Array:
        self.finished = True
        candidates = self.task.region.sample(self.choices, self.task.rng)
        distances = cdist(candidates, self.task.samples.points[-_MAX_COMPARED:])
        return candidates[distances.min(axis=1, initial=self.task.dim).argmax()]
