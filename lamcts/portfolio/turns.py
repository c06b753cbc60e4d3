"""Strategies that take turns, by a plan that is written as a generator."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lamcts.arrays import Array
from lamcts.search import Strategy, Task

Plan = Iterator[Strategy]
"""For each proposal, the strategy that makes it."""

_WINNER_PAYS = 0.25


@dataclass
class Move:
    """One way to spend evaluations.

    Attributes:
        visit: Plans one turn.
        share: Of the budget, relative to other moves, until its gains earn it more.
        debt: Evaluations spent, over the share. A move that starts in debt starts later.
    """

    visit: Callable[[], Plan]
    share: float
    debt: float


def until_finished(strategy: Strategy) -> Plan:
    yield strategy
    while not strategy.finished:
        yield strategy


class Turns(Strategy):
    """Follows its `plan`, and hands each result to the strategy that asked for it."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.owners: dict[int, Strategy] = {}
        self._plan = self.plan()

    @abstractmethod
    def plan(self) -> Plan: ...

    @abstractmethod
    def relief(self, best: int) -> float:
        """How far `best` lies below the landscape: the unit of a real gain."""

    def propose(self) -> Array:
        owner = next(self._plan)
        point = owner.propose()
        self.owners[len(self.task.samples)] = owner
        return point

    def observe(self, row: int) -> None:
        if (owner := self.owners.pop(row, None)) is not None:
            owner.observe(row)

    def next_turn(self, moves: list[Move]) -> Plan:
        """The move that has had the least of its share goes next."""
        samples = self.task.samples
        move, best, began = min(moves, key=lambda move: move.debt), samples.best(), len(samples)
        yield from move.visit()
        if len(samples) == began:  # it has nothing to do now, so it waits for the next turn
            move.debt = min(other.debt for other in moves if other is not move) + 1
        else:
            price = _WINNER_PAYS if self.gained_on(best) else 1
            move.debt += price * (len(samples) - began) / move.share

    def gained_on(self, before: int | None) -> bool:
        """Whether the best row is now better than the row `before` by more than a trifle."""
        losses, best = self.task.samples.losses, self.task.samples.best()
        if before is None or best is None:
            return False
        return bool(losses[before] - losses[best] > 0.01 * self.relief(before))
