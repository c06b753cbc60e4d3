"""The samples as models and trees should see them: with a column for each unordered option."""

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.search import Samples, Task


class FeatureSamples(Samples):
    """A view of a task's samples whose `points` are their features."""

    def __init__(self, task: Task) -> None:
        self._space, self._source = task.space, task.samples
        self._points = np.empty((0, len(task.space.feature_coordinates)))
        self._count = 0

    def __len__(self) -> int:
        return len(self._source)

    @property
    def points(self) -> Array:
        return self._space.features(self._source.points)

    @property
    def losses(self) -> Array:
        return self._source.losses

    @property
    def inside(self) -> Mask:
        return self._source.inside
