"""The samples as models and trees should see them: with a column for each unordered option."""

from lamcts.search import Samples, Task


class FeatureSamples(Samples):
    """A copy of a task's samples whose `points` are their features."""

    def __init__(self, task: Task) -> None:
        super().__init__(len(task.space.feature_coordinates))
        self._task = task

    def catch_up(self) -> None:
        space, source = self._task.space, self._task.samples
        # A pending trial may be told with another point than was asked.
        stale = [*self.pending, *range(len(self), len(source))]
        for row, features in zip(stale, space.features(source.points[stale]), strict=True):
            if row == len(self):
                self.open(features)
            self.points[row], self.inside[row] = features, source.inside[row]
            self.close(row, source.losses[row])
