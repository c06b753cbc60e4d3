"""The move that searches along the axes."""

from lamcts.local.diagnostics import Additivity
from lamcts.local.lines import LineSearches
from lamcts.portfolio.turns import Plan, until_finished
from lamcts.search import Task


class LineMove:
    """It has nothing to do unless the function proves to be a sum over its inputs."""

    def __init__(self, task: Task) -> None:
        self._task, self._lines = task, LineSearches(task)
        self.additivity: Additivity | None = None

    @property
    def is_additive(self) -> bool:
        return self.additivity is not None and self.additivity.answer

    def visit(self) -> Plan:
        task, best = self._task, self._task.samples.best()
        if best is None or not task.space.continuous:
            return
        if self.additivity is None and task.dim > 1:
            self.additivity = Additivity(task, best)
            yield from until_finished(self.additivity)
        if self.additivity is None or self.additivity.answer:
            yield from until_finished(self._lines)
