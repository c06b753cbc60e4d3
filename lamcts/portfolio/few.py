"""The move that searches only the few inputs that matter."""

from collections.abc import Callable
from itertools import repeat

from lamcts.arrays import Mask
from lamcts.local.diagnostics import Relevance
from lamcts.portfolio.section import Section
from lamcts.portfolio.turns import Plan
from lamcts.search import Strategy, Task

_TURN = 100


class FewInputs:
    """Inputs that were idle at the start may matter elsewhere, so each turn checks them again."""

    def __init__(self, start: Callable[[Task], Strategy], task: Task, idle: Mask) -> None:
        self._task, self._idle = task, idle
        self._section = Section(start, task, task.samples.points[task.samples.best() or 0], ~idle)
        self._relevance: Relevance | None = None

    def visit(self) -> Plan:
        if not (self._relevance and self._relevance.answer):
            self._relevance = Relevance(self._task, self._task.samples.best() or 0, self._idle)
            yield self._relevance
        if not self._relevance.answer:
            yield from repeat(self._section, _TURN)
