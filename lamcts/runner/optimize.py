"""`optimize`: ask, evaluate and tell until a reason to stop."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from lamcts.checks import check_flag, check_number
from lamcts.runner.progress import Progress, is_watched
from lamcts.search import Method
from lamcts.study import Exhausted, Result, Study, Trial

_BROKEN_AFTER = 10


def optimize(
    f: Callable[[Any], Any],
    bounds: Any,
    *,
    budget: int | None = None,
    seed: int | None = None,
    method: str | Method = "lamcts",
    maximize: bool = False,
    x0: Any = None,
    target: float | None = None,
    time_limit: float | None = None,
    callback: Callable[[Trial], Any] | None = None,
    progress: bool | None = None,
) -> Result:
    """Minimise `f` within `bounds`, in as few calls as possible.

    Args:
        f: Takes an `x` and returns a number. NaN, an infinity, None or an exception is recorded
            as a failure, and the search goes on.
        bounds: A (low, high) pair for each variable, or `scipy.optimize.Bounds`.
        budget: The number of calls: by default 20 for each variable, between 100 and 2,000.
        seed: Makes the run repeatable.
        method: A method's name, or a settings object such as `LaMCTS(...)`.
        maximize: Look for the highest value.
        x0: The first point: by default the centre.
        target: Stop at a value this good.
        time_limit: Start no call after this many seconds.
        callback: Gets each finished trial, and stops the run by returning True.
        progress: Show a progress line: by default in terminals and notebooks only.

    Ctrl-C returns what was found so far. An exception that ends the run carries it as `.result`.
    """
    if not callable(f):
        raise TypeError(f"f={f!r:.80} is not callable: pass the function itself")
    if progress is not None:
        check_flag("progress", progress)
    stops = _Stops(target, time_limit, callback)
    study = Study(bounds, budget=budget, seed=seed, method=method, maximize=maximize, x0=x0)
    try:
        with closing(Progress(study, is_watched() if progress is None else progress)) as line:
            return study.result(_run(f, study, stops, line))
    except KeyboardInterrupt:
        return study.result("Interrupted.")
    except Exhausted as error:
        return study.result(str(error))
    except Exception as error:
        vars(error)["result"] = study.result(f"Stopped by {type(error).__name__}.")
        error.add_note("The trials so far are in this exception's `result` attribute.")
        raise


@dataclass
class _Stops:
    """The reasons, besides the budget, for which a user wants a run to end."""

    target: float | None
    time_limit: float | None
    callback: Callable[[Trial], Any] | None
    began: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        if self.target is not None:
            check_number("target", self.target)
        if self.time_limit is not None:
            check_number("time_limit", self.time_limit, least=0)
        if self.callback is not None and not callable(self.callback):
            raise TypeError(f"callback={self.callback!r} is not callable: pass a function")

    def after(self, trial: Trial, maximize: bool) -> str | None:
        if self.callback is not None and self.callback(trial):
            return "The callback stopped the run."
        if self.target is not None and trial.value is not None:
            shortfall = self.target - trial.value if maximize else trial.value - self.target
            if shortfall <= 0:
                return "The target was reached."
        if self.time_limit is not None and time.monotonic() - self.began >= self.time_limit:
            return "The time limit was reached."
        return None


def _run(f: Callable[[Any], Any], study: Study, stops: _Stops, progress: Progress) -> str:
    """Evaluate until a reason to stop, and return it."""
    opening_errors: list[Exception] = []
    while len(study.trials) < study.budget:
        trial = study.ask()
        try:
            returned = f(trial.x)
        except Exception as error:
            returned = error
            if len(opening_errors) == trial.number:
                opening_errors.append(error)
        study.tell(trial, returned)
        progress.update(trial)
        if len(opening_errors) == min(_BROKEN_AFTER, study.budget):
            opening_errors[0].add_note(f"The first {len(opening_errors)} calls of f all raised.")
            raise opening_errors[0]
        if reason := stops.after(trial, study.maximize):
            return reason
    return "The budget is spent."
