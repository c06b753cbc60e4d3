"""The harness's own record of the calls that an optimizer makes."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from lamcts.study import Outcome


class BudgetSpent(BaseException):
    """Ends a run. It is no `Exception`, which an optimizer might take for a failed evaluation."""


@contextmanager
def until_spent() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # Compiled optimizers may raise another exception from ours.
        if not isinstance(error, BudgetSpent) and not isinstance(error.__cause__, BudgetSpent):
            raise


class Meter:
    """Calls `f` inside `surroundings`, at most `budget` times.

    Attributes:
        values: One for each call, NaN for a failure.
        seconds: The CPU time spent in those calls.
        first_failure: Its reason, if there was one.
    """

    def __init__(
        self,
        f: Callable[[Any], Any],
        budget: int,
        surroundings: Callable[[], AbstractContextManager],
    ) -> None:
        self._f, self._budget, self._surroundings = f, budget, surroundings
        self.values: list[float] = []
        self.seconds = 0.0
        self.first_failure: str | None = None

    def __call__(self, x: Any) -> float:
        if len(self.values) >= self._budget:
            raise BudgetSpent
        began = time.process_time()
        try:
            with self._surroundings():
                returned = self._f(x)
        except Exception as error:
            returned = error
        self.seconds += time.process_time() - began
        try:
            outcome = Outcome.of(returned)
        except (TypeError, ValueError) as error:
            outcome = Outcome.of(error)
        self.first_failure = self.first_failure or outcome.reason
        self.values.append(outcome.values[0] if outcome.values else math.nan)
        return self.values[-1]
