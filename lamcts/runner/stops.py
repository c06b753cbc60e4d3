"""The reasons, besides the budget, for which a user wants a run to end."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lamcts.checks import check_number
from lamcts.study import Study, Trial


@dataclass
class Stops:
    target: float | None = None
    time_limit: float | None = None
    callback: Callable[[Trial], Any] | None = None
    began: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        if self.target is not None:
            check_number("target", self.target)
        if self.time_limit is not None:
            check_number("time_limit", self.time_limit, least=0)
        if self.callback is not None and not callable(self.callback):
            raise TypeError(f"callback={self.callback!r} is not callable: pass a function")

    def at_start(self, study: Study) -> str | None:
        return self._reached(study.best, study.maximize)

    def after(self, trial: Trial, study: Study) -> str | None:
        if self.callback is not None and self.callback(trial):
            return "The callback stopped the run."
        return self._reached(trial, study.maximize) or self.overdue()

    def overdue(self) -> str | None:
        if self.time_limit is not None and time.monotonic() - self.began >= self.time_limit:
            return "The time limit was reached."
        return None

    def _reached(self, trial: Trial | None, maximize: bool) -> str | None:
        if self.target is None or trial is None or trial.value is None:
            return None
        shortfall = self.target - trial.value if maximize else trial.value - self.target
        return "The target was reached." if shortfall <= 0 else None
