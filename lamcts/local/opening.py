"""The space-filling points that a search evaluates before it trusts a model."""

from lamcts.arrays import Array
from lamcts.search import Task


class Opening:
    """`task.start`, then a design over `task.region`. Inherited and added results count too.

    By default it has two points for each dimension, between 5 and 20.
    """

    def __init__(self, task: Task, size: int | None = None) -> None:
        self._task = task
        size = min(max(2 * task.dim, 5), 20) if size is None else size
        self._end = len(task.samples) + size - len(task.known)
        self._design: list[Array] = []

    @property
    def over(self) -> bool:
        return len(self._task.samples) >= self._end

    def propose(self) -> Array:
        """The next point. Once the opening is over, they are random points of the region."""
        task = self._task
        # Rounding on the way to the user's units can make an evaluated start look new.
        if task.is_new(task.start) and not (task.samples.points == task.start).all(axis=1).any():
            return task.start
        if not self._design:
            self._design = list(task.region.sample(max(self._end - len(task.samples), 1), task.rng))
        return self._design.pop()
