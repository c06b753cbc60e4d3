"""An opening and a first descent, after which several moves share the budget."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from lamcts.arrays import Array, Rows
from lamcts.local.far_point import FarPoint
from lamcts.local.probes import AxisProbes
from lamcts.local.simplex import SimplexDescent
from lamcts.portfolio.descent import Descent
from lamcts.portfolio.lines import LineMove
from lamcts.portfolio.neighbourhood import neighbourhood
from lamcts.portfolio.opening import WIDE_REACH, Opening, can_open
from lamcts.portfolio.survey import Survey
from lamcts.portfolio.turns import Move, Plan, Turns, until_finished
from lamcts.search import Method, Strategy, Task

Reaching = Generator[Strategy, None, float | None]
"""A plan that returns the reach of the next descent, or None if the samples are to set it."""

_SCOUTS = 5
# With fewer inputs, the answers are less sure and do not repay the evaluations that they take.
_HUMPS_FROM, _SMOOTHING_FROM = 15, 25


class Schedule(Turns):
    """The default search without its tree."""

    def __init__(self, local: Method, task: Task) -> None:
        super().__init__(task)
        self.survey = Survey(task.samples)
        self._local = local
        self._leader: Descent | None = None
        self._challenger: Descent | None = None
        self.lines = LineMove(task)

    def observe(self, row: int) -> None:
        owner = self.owners.get(row)
        super().observe(row)
        if isinstance(owner, Descent):
            if owner.best == self.task.samples.best():
                self._leader = owner
        elif self._leader is not None and (owner is None or isinstance(owner, AxisProbes)):
            self._leader.observe(row)  # added by the user, or a probe that came in late

    def plan(self) -> Plan:
        samples = self.task.samples
        best = samples.best()
        if best is not None and self.survey.is_settled(best):
            # A study that is rebuilt for every point must not always make the same move.
            self.survey.rugged = self.survey.is_rugged(best)
            for move in (moves := self.moves()):
                move.debt = self.task.rng.exponential(1 / move.share)
        else:
            reach = yield from self._open()
            self._leader = self._descend_from_best(reach)
            yield from until_finished(self._leader)
            moves = self.moves()
        while True:
            if (best := samples.best()) is None or self.survey.is_flat(best):
                yield FarPoint(self.task)
            else:
                yield from self.next_turn(moves)

    def moves(self) -> list[Move]:
        """Among ripples a restart only finds another one; among smooth basins it is a good bet."""
        dim, rugged = self.task.dim, self.survey.rugged
        return [
            Move(self._polish, 0.6, 3 * dim) if rugged else Move(self._polish, 1, 2 * dim),
            Move(self._restart, 0.25, 10 * dim) if rugged else Move(self._restart, 1, dim),
            Move(self.lines.visit, 1, -1),
        ]

    def relief(self, best: int) -> float:
        return self.survey.relief(best)

    def look_across(self) -> Reaching:
        """What to do before the first descent, which ripples would trap."""
        yield from ()
        return self.task.reach

    def descend(self, start: Array, known: Rows | Sequence[int], reach: float) -> Descent:
        task = replace(self.task, start=start, known=tuple(map(int, known)), reach=reach)
        return Descent(self._local, task, self.survey)

    def _open(self) -> Reaching:
        task, survey = self.task, self.survey
        if not can_open(task):
            return None if task.is_informed else task.reach
        opening = Opening(task)
        if task.dim >= _HUMPS_FROM:
            alike = yield from opening.axes_are_alike()
            if (yield from opening.is_on_hump()):
                return (yield from self._smooth(WIDE_REACH))
            dense = alike and task.dim >= _SMOOTHING_FROM and (yield from opening.is_coupled())
            if dense and (yield from opening.has_ripples()):
                return (yield from self._smooth(task.reach))
        if task.budget > 2 * task.dim:
            yield from opening.probe_all()
        survey.convex = not opening.probes.found_concavity
        survey.rugged = not survey.convex and (yield from opening.is_coupled())
        self.lines.additivity = opening.additivity
        return (yield from self.look_across()) if survey.rugged else task.reach

    def _smooth(self, reach: float) -> Reaching:
        self.survey.rugged = True
        simplex = SimplexDescent(self.task, self.task.samples.best() or 0, reach)
        yield from until_finished(simplex)
        return min(simplex.reach, self.task.reach)

    def _descend_from_best(self, reach: float | None = None) -> Descent:
        """With every sample near it. Unless given, the reach is that of its nearest neighbours."""
        task, best = self.task, self.task.samples.best()
        start = task.start if best is None else task.samples.points[best]
        rows, spacing = neighbourhood(task, start)
        return self.descend(start, rows, spacing if reach is None else reach)

    def _polish(self) -> Plan:
        """Go on from the best point."""
        if self._leader is None or self._leader.best != self.task.samples.best():
            self._leader = self._descend_from_best()
        if not self._leader.converged:
            yield from until_finished(self._leader.resumed())

    def _restart(self) -> Plan:
        """Go on with the last restart while it may win, or start from the best of a few points."""
        task, samples = self.task, self.task.samples
        if self._challenger is None or not self._challenger.is_challenging:
            began = len(samples)
            for _ in range(_SCOUTS):
                yield FarPoint(task)
            row = samples.best(range(began, len(samples)))
            start, known = samples.points[row or began], [] if row is None else [row]
            self._challenger = self.descend(start, known, task.reach)
        yield from until_finished(self._challenger.resumed())
