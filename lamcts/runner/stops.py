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
        if self.target is None:
            return None
        if len(study.goal.maximize) > 1:
            raise ValueError(f"target={self.target} needs one objective: stop with a callback")
        return self._reached(study.best, study)

    def after(self, trial: Trial, study: Study) -> str | None:
        if self.callback is not None and self.callback(trial):
            return "The callback stopped the run."
        return self._reached(trial, study) or self.overdue()

    def overdue(self) -> str | None:
        if self.time_limit is not None and time.monotonic() - self.began >= self.time_limit:
            return "The time limit was reached."
        return None

    def _reached(self, trial: Trial | None, study: Study) -> str | None:
        if self.target is None or trial is None or not trial.feasible:
            return None
        sign = study.goal.signs[0]
        reached = sign * trial.values[0] <= sign * self.target
        if reached and study.goal.noisy:  # one lucky value must not end the run
            result = study.result()
            reached = sign * result.fun + 2 * result.standard_error <= sign * self.target
        return "The target was reached." if reached else None
