"""The samples as models and trees should see them: with a column for each unordered option."""

import numpy as np

from lamcts.arrays import Array
from lamcts.search import Samples, Task

_OPTIONS_APART = 0.5  # as far as the two options of a choice that has no more


class FeatureSamples(Samples):
    """A copy of a task's samples whose `points` are their features."""

    def __init__(self, task: Task) -> None:
        super().__init__(len(task.space.feature_coordinates))
        self._task = task

    def of(self, points: Array) -> Array:
        """The features of snapped points `(n, dim)`."""
        space = self._task.space
        scales = np.where(space.unordered[space.feature_coordinates], _OPTIONS_APART, 1)
        return space.features(points) * scales

    def catch_up(self) -> None:
        source = self._task.samples
        # A pending trial may be told with another point than was asked.
        stale = [*self.pending, *range(len(self), len(source))]
        for row, features in zip(stale, self.of(source.points[stale]), strict=True):
            if row == len(self):
                self.open(features)
            self.points[row], self.inside[row] = features, source.inside[row]
            if not np.isnan(source.losses[row]):
                self.close(row, source.losses[row])
