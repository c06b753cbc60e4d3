"""One search, and then another."""

from collections.abc import Iterator

from lamcts.arrays import Array
from lamcts.search import Strategy


class Relay(Strategy):
    """Runs each of `legs` until it is finished, and the last for the rest of the budget.

    A leg is started only when it is needed, so it finds all earlier results in the samples.
    """

    def __init__(self, legs: Iterator[Strategy]) -> None:
        self._legs = legs
        self._current: Strategy | None = None

    def propose(self) -> Array:
        if self._current is None:
            self._current = next(self._legs)
        elif self._current.finished:
            self._current = next(self._legs, self._current)
        return self._current.propose()

    def observe(self, row: int) -> None:
        if self._current is not None:
            self._current.observe(row)
