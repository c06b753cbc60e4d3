"""After a first descent, the move that has had the least of its share goes next."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.far_point import FarPoint
from lamcts.local.lines import AdditivityTest, LineSearches
from lamcts.local.probes import AxisProbes
from lamcts.portfolio.descent import Descent
from lamcts.portfolio.survey import Survey
from lamcts.search import Method, Strategy, Task

_WINNER_PAYS = 0.25
_MOSTLY_CONCAVE = 0.7
_SCOUTS = 5
_MAX_INHERITED = 2000


@dataclass
class Move:
    """One way to spend evaluations.

    Attributes:
        visit: Yields the strategies to run, each until it is finished.
        share: Of the budget, relative to other moves, until its gains earn it more.
        debt: Evaluations spent, over the share. A move that starts in debt starts later.
    """

    visit: Callable[[], Iterator[Strategy]]
    share: float
    debt: float


class Schedule(Strategy):
    """The default search without its tree."""

    def __init__(self, local: Method, task: Task) -> None:
        self.task, self.survey = task, Survey(task.samples)
        self._local = local
        self._plan = self._visits()
        self._current: Strategy | None = None
        self._owners: dict[int, Strategy] = {}
        self._leader: Descent | None = None
        self._challenger: Descent | None = None
        self._additivity: AdditivityTest | None = None
        self._lines = LineSearches(task)

    def propose(self) -> Array:
        if self._current is None or self._current.finished:
            self._current = next(self._plan)
        point = self._current.propose()
        self._owners[len(self.task.samples)] = self._current
        return point

    def observe(self, row: int) -> None:
        owner = self._owners.pop(row, None)
        if owner is not None:
            owner.observe(row)
        if isinstance(owner, Descent):
            if owner.best == self.task.samples.best():
                self._leader = owner
        elif self._leader is not None and (owner is None or isinstance(owner, AxisProbes)):
            self._leader.observe(row)  # added by the user, or a probe that came in late

    def moves(self) -> list[Move]:
        """Among ripples a restart only finds another one; among smooth basins it is a good bet."""
        dim, rugged = self.task.dim, self.survey.rugged
        return [
            Move(self._polish, 0.6, 3 * dim) if rugged else Move(self._polish, 1, 2 * dim),
            Move(self._restart, 0.25, 10 * dim) if rugged else Move(self._restart, 1, dim),
            Move(self._search_lines, 1, dim if rugged else -1),
        ]

    def look_around(self) -> Iterator[Strategy]:
        """What to do first when the probes find a hump and no bowl."""
        for _ in range(min(self.task.dim, 20)):
            yield FarPoint(self.task, choices=1)

    def descend(self, start: Array, known: Rows | Sequence[int], reach: float) -> Descent:
        task = replace(self.task, start=start, known=tuple(map(int, known)), reach=reach)
        return Descent(self._local, task, self.survey)

    def gained_on(self, before: int | None) -> bool:
        """Whether the best row is now better than the row `before` by more than a trifle."""
        losses, best = self.task.samples.losses, self.task.samples.best()
        if before is None or best is None:
            return False
        return bool(losses[before] - losses[best] > 0.01 * self.survey.relief(before))

    def _visits(self) -> Iterator[Strategy]:
        samples = self.task.samples
        best = samples.best()
        if best is not None and self.survey.is_settled(best):
            # A study that is rebuilt for every point must not always make the same move.
            self.survey.rugged = self.survey.is_rugged(best)
            moves = [replace(m, debt=self.task.rng.exponential(1 / m.share)) for m in self.moves()]
        else:
            yield from self._open()
            moves = self.moves()
        while True:
            if (best := samples.best()) is None or self.survey.is_flat(best):
                yield FarPoint(self.task)
                continue
            move, began = min(moves, key=lambda move: move.debt), len(samples)
            yield from move.visit()
            if len(samples) == began:  # it has nothing to do now, so it waits for the next turn
                move.debt = max(other.debt for other in moves) + 1
            else:
                price = _WINNER_PAYS if self.gained_on(best) else 1
                move.debt += price * (len(samples) - began) / move.share

    def _open(self) -> Iterator[Strategy]:
        task, samples = self.task, self.task.samples
        inherited = len(samples.finished) > task.dim + 1
        affordable = task.budget > 2 * task.dim
        if not inherited and affordable and len(samples) and not np.isinf(samples.losses).any():
            probes = AxisProbes(task)
            yield probes
            self.survey.convex = probes.concave_share == 0
            if probes.concave_share >= _MOSTLY_CONCAVE:
                self.survey.rugged = True
                yield from self.look_around()
        self._leader = self._descend_from_best(None if inherited else task.reach)
        yield self._leader

    def _descend_from_best(self, reach: float | None = None) -> Descent:
        """With every sample near it. Unless given, the reach is that of its nearest neighbours."""
        task, samples = self.task, self.task.samples
        best, rows = samples.best(), samples.finished
        start = task.start if best is None else samples.points[best]
        distances = np.linalg.norm(samples.points[rows] - start, axis=1)
        order = np.argsort(distances)[:_MAX_INHERITED]
        if reach is None:
            neighbour = distances[order[: task.dim + 2]].max(initial=0) / np.sqrt(task.dim)
            reach = float(np.clip(neighbour, 1e-6, task.reach))
        return self.descend(start, np.sort(rows[order]), reach)

    def _polish(self) -> Iterator[Strategy]:
        """Go on from the best point."""
        if self._leader is None or self._leader.best != self.task.samples.best():
            self._leader = self._descend_from_best()
        if not self._leader.converged:
            yield self._leader.resumed()

    def _restart(self) -> Iterator[Strategy]:
        """Go on with the last restart while it may win, or start from the best of a few points."""
        task, samples = self.task, self.task.samples
        if self._challenger is None or not self._challenger.is_challenging:
            began = len(samples)
            for _ in range(_SCOUTS):
                yield FarPoint(task)
            row = samples.best(range(began, len(samples)))
            start, known = samples.points[row or began], [] if row is None else [row]
            self._challenger = self.descend(start, known, task.reach)
        yield self._challenger.resumed()

    def _search_lines(self) -> Iterator[Strategy]:
        best = self.task.samples.best()
        if best is None or not self.task.space.continuous:
            return
        if self._additivity is None and self.task.dim > 1:
            self._additivity = AdditivityTest(self.task, best)
            yield self._additivity
        if self._additivity is None or self._additivity.passed:
            self._lines.finished = False
            yield self._lines
