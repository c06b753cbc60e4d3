"""One evaluation: what was asked, and what came of it."""

import copy
from enum import StrEnum
from typing import Any

from lamcts.study.outcome import Outcome


class Status(StrEnum):
    PENDING = "pending"
    OK = "ok"
    FAILED = "failed"


class Trial:
    """A point that was asked for or added. `number` is its place in the history, from 0."""

    def __init__(self, number: int, x: Any) -> None:
        self.number = number
        self.outcome: Outcome | None = None
        self._x = x

    @property
    def x(self) -> Any:
        """A fresh copy each time, so that an `f` that writes into it cannot alter the history."""
        return copy.copy(self._x)

    def finish(self, outcome: Outcome, x: Any = None) -> None:
        """For the study's use. An `x` replaces the one that was asked for."""
        if x is not None:
            self._x = x
        self.outcome = outcome

    @property
    def status(self) -> Status:
        if self.outcome is None:
            return Status.PENDING
        return Status.OK if self.outcome.reason is None else Status.FAILED

    @property
    def value(self) -> float | None:
        """None unless the status is ok. Of several objectives, the first."""
        return self.values[0] if self.values else None

    @property
    def values(self) -> tuple[float, ...]:
        """One for each objective, if the status is ok."""
        return self.outcome.values if self.outcome else ()

    @property
    def constraints(self) -> tuple[float, ...]:
        """Those that were measured with the value. Each is met at zero or less."""
        return self.outcome.constraints if self.outcome else ()

    @property
    def feasible(self) -> bool:
        """Whether it succeeded, and meets both the known and the measured constraints."""
        if self.outcome is None or not self.values or self.outcome.breach:
            return False
        return all(constraint <= 0 for constraint in self.constraints)

    @property
    def reason(self) -> str | None:
        """Why the trial failed, if it did."""
        return self.outcome.reason if self.outcome else None

    def __repr__(self) -> str:
        detail = f"reason={self.reason!r}" if self.reason else f"value={self.value!r}"
        if len(self.values) > 1:
            detail = f"values={self.values!r}"
        if self.constraints:
            detail += f", constraints={self.constraints!r}"
        return f"Trial(number={self.number}, status='{self.status}', {detail}, x={self._x!r})"
