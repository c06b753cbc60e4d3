"""One evaluation: what was asked, and what came of it."""

import copy
import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

import numpy as np


class Status(StrEnum):
    PENDING = "pending"
    OK = "ok"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    """What an evaluation gave, in the user's sign and units, or the reason that it gave nothing."""

    values: tuple[float, ...] = ()
    constraints: tuple[float, ...] = ()
    reason: str | None = None
    standard_errors: tuple[float, ...] = ()

    @classmethod
    def of(cls, returned: Any) -> Self:
        """Read what `f` returned, or the exception that it raised."""
        if isinstance(returned, cls):
            return returned
        if isinstance(returned, BaseException):
            return cls(reason=f"{type(returned).__name__}: {returned}".removesuffix(": "))
        if returned is None:
            return cls(reason="returned None")
        value = _one_number(returned)
        return cls((value,)) if math.isfinite(value) else cls(reason=f"returned {value}")


def _one_number(returned: Any) -> float:
    # Tensors on a GPU or with a gradient convert to lists, but not to arrays.
    entries = np.array(returned.tolist() if hasattr(returned, "tolist") else returned, dtype=object)
    if entries.size != 1:
        raise ValueError(f"f returned {entries.size} values, {returned!r:.80}: return one number")
    entry = entries.item()
    if not hasattr(entry, "__float__") or isinstance(entry, str | bytes):
        kind = "string" if isinstance(entry, str) else type(entry).__name__
        raise TypeError(f"f returned the {kind} {entry!r:.80}: return one real number")
    return float(entry)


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
        """None unless the status is ok."""
        return self.outcome.values[0] if self.outcome and self.outcome.values else None

    @property
    def reason(self) -> str | None:
        """Why the trial failed, if it did."""
        return self.outcome.reason if self.outcome else None

    def __repr__(self) -> str:
        detail = f"reason={self.reason!r}" if self.reason else f"value={self.value!r}"
        return f"Trial(number={self.number}, status='{self.status}', {detail}, x={self._x!r})"
