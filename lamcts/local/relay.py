"""One search, and then another."""

from collections.abc import Callable

from lamcts.arrays import Array
from lamcts.search import Strategy


class Relay(Strategy):
    """When `first` is finished, `then` starts the strategy that has the rest of the budget."""

    def __init__(self, first: Strategy, then: Callable[[], Strategy]) -> None:
        self._current = first
        self._then: Callable[[], Strategy] | None = then

    def propose(self) -> Array:
        if self._current.finished and self._then:
            self._current, self._then = self._then(), None
        return self._current.propose()

    def observe(self, row: int) -> None:
        self._current.observe(row)
