"""The search where a Gaussian process would cost too much and see too little."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from lamcts.local.far_point import FarPoint
from lamcts.local.parabolas import Parabolas
from lamcts.local.simplex import SimplexDescent
from lamcts.portfolio.few import FewInputs
from lamcts.portfolio.lines import LineMove
from lamcts.portfolio.neighbourhood import neighbourhood
from lamcts.portfolio.opening import WIDE_REACH, Opening, can_open
from lamcts.portfolio.turns import Move, Plan, Turns, until_finished
from lamcts.search import Strategy, Task

_FEW_INPUTS = 50
_NARROWER = 4


def is_large(task: Task) -> bool:
    return task.dim > (100 if task.budget <= 2000 else _FEW_INPUTS)


class LargeSchedule(Turns):
    """Simplex descents, fine and wide, and searches along the axes.

    If probes find that few inputs matter, the strategy that `usual` starts searches those.
    """

    def __init__(self, usual: Callable[[Task], Strategy], task: Task) -> None:
        super().__init__(task)
        self._usual = usual
        self._reach = task.reach  # of the next fine descent
        self._patience = 1.0
        self._parabolas: Parabolas | None = None
        self._few: FewInputs | None = None

    def plan(self) -> Plan:
        task, samples, dim = self.task, self.task.samples, self.task.dim
        if can_open(task):
            yield from self._open()
        elif (best := samples.best()) is not None:
            self._reach = neighbourhood(task, samples.points[best])[1]
        wait = dim / 2 if self._few else 0
        moves = [
            *([Move(self._few.visit, 4, 0)] if self._few else []),
            Move(self._sweep, 1, wait),
            Move(self._polish, 1, wait),
            Move(LineMove(task).visit, 1, wait),
            Move(self._widen, 0.5, 4 * dim),
        ]
        while True:
            if samples.best() is None:
                yield FarPoint(task, choices=1)
            elif task.noisy:  # the narrow moves would only chase luck
                yield from self._widen()
            else:
                yield from self.next_turn(moves)

    def relief(self, best: int) -> float:
        """Far more than the latter half of the run has gained, so that only good turns count."""
        samples = self.task.samples
        earlier = samples.best(np.arange(len(samples) // 2))
        return 30 * float(samples.losses[earlier or 0] - samples.losses[best])

    def _open(self) -> Plan:
        task, opening = self.task, Opening(self.task)
        alike, probes = (yield from opening.axes_are_alike()), opening.probes
        if probes.idle.any():
            yield from opening.probe_all()
            idle = probes.idle
            if 0 < np.sum(~idle) <= _FEW_INPUTS:
                self._few = FewInputs(self._usual, task, idle)
        elif (yield from opening.is_on_hump()):
            yield from self._descend(WIDE_REACH)
        elif alike or probes.found_concavity:
            yield from self._descend(task.reach)

    def _sweep(self) -> Plan:
        self._parabolas = self._parabolas or Parabolas(self.task, min(4 * self._reach, 0.2))
        yield from until_finished(self._parabolas)

    def _polish(self) -> Plan:
        if self._reach > 1e-9:
            yield from self._descend(self._reach, turn=4 * self.task.dim)

    def _widen(self) -> Plan:
        """Look across the ripples again, with more patience each time."""
        self._patience *= 2
        before, reach = self.task.samples.best(), self._reach
        yield from self._descend(self.task.reach, self._patience)
        if self.task.samples.best() == before:
            self._reach = reach

    def _descend(self, reach: float, patience: float = 1, turn: int | None = None) -> Plan:
        """From the best point. After one that stalls, the next is narrower."""
        simplex = SimplexDescent(self.task, self.task.samples.best() or 0, reach, patience)
        yield from islice(until_finished(simplex), turn)
        self._reach = min(reach, simplex.reach) / _NARROWER if simplex.finished else simplex.reach
