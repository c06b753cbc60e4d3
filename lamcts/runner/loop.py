"""Keeps every worker busy until a reason to stop."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from operator import attrgetter
from queue import Empty, SimpleQueue
from typing import Any

from lamcts.runner.evaluator import Evaluator, WorkerError
from lamcts.runner.progress import Progress
from lamcts.runner.stops import Stops
from lamcts.study import Exhausted, Result, Study, Trial
from lamcts.study.interrupts import uninterrupted

INTERRUPTED = "Interrupted."

_BROKEN_AFTER = 10
_LOOK_FOR_WORKERS_SECONDS = 0.5


def run(
    study: Study,
    evaluator: Evaluator,
    stops: Stops,
    progress: bool | None,
    argument: Callable[[Trial], Any] = attrgetter("x"),
) -> Result:
    """Evaluate `argument(trial)` for trial after trial, then close the evaluator."""
    try:
        with closing(Progress(study, progress)) as line:
            return study.result(_Loop(study, evaluator, stops, line, argument).run())
    except KeyboardInterrupt:
        return study.result(INTERRUPTED)
    except Exception as error:
        vars(error)["result"] = study.result(f"Stopped by {type(error).__name__}.")
        error.add_note("The trials so far are in this exception's `result` attribute.")
        raise


class _Loop:
    def __init__(
        self,
        study: Study,
        evaluator: Evaluator,
        stops: Stops,
        progress: Progress,
        argument: Callable[[Trial], Any],
    ) -> None:
        self._study, self._evaluator, self._stops = study, evaluator, stops
        self._progress, self._argument = progress, argument
        self._unspent = study.budget - len(study.trials) + len(study.pending)
        self._running = self._finished = 0
        self._reason = stops.at_start(study)
        self._opening_errors: list[Exception] = []
        self._arrivals: SimpleQueue[tuple[Trial, Any]] = SimpleQueue()
        self._faults: dict[int, Exception] = {}
        self._receiving = threading.Lock()

    def run(self) -> str:
        """The reason for stopping. Evaluations that are running by then are waited for."""
        try:
            while self._running or self._may_start():
                if self._arrivals.empty() and self._may_start() and self._has_room():
                    self._start()
                else:
                    with suppress(Empty):
                        arrival = self._arrivals.get(timeout=_LOOK_FOR_WORKERS_SECONDS)
                        self._note(*arrival)
                    self._reason = self._reason or self._stops.overdue()
        finally:
            with uninterrupted():
                self._evaluator.close()
            self._raise_unsaved()
        return self._reason or "The budget is spent."

    def _may_start(self) -> bool:
        return self._reason is None and self._unspent > 0

    def _has_room(self) -> bool:
        return self._running < self._evaluator.capacity()

    def _start(self) -> None:
        try:
            trial = self._study.ask()
        except Exhausted as error:
            self._reason = str(error)
            return
        self._unspent -= 1
        self._running += 1
        self._evaluator.start(self._argument(trial), partial(self._receive, trial))

    def _receive(self, trial: Trial, returned: Any) -> None:
        """Runs in the thread that has the result, so that saving never waits for a proposal."""
        with uninterrupted(), self._receiving:
            if trial.outcome is not None or trial.number in self._faults:
                return
            try:
                if isinstance(returned, WorkerError):
                    raise returned
                self._study.deliver(trial, returned)
            except Exception as error:
                self._faults[trial.number] = error
            self._arrivals.put((trial, returned))

    def _note(self, trial: Trial, returned: Any) -> None:
        if fault := self._faults.get(trial.number):
            raise fault
        self._running -= 1
        self._progress.update(trial)
        self._check_broken(returned)
        stop = self._stops.after(trial, self._study)
        self._reason = self._reason or stop

    def _check_broken(self, returned: Any) -> None:
        """An `f` that only raises has a bug, and must not use up the budget."""
        errors = self._opening_errors
        if isinstance(returned, Exception) and len(errors) == self._finished:
            errors.append(returned)
        self._finished += 1
        if len(errors) == min(_BROKEN_AFTER, self._study.budget):
            errors[0].add_note(
                f"The first {len(errors)} calls of f all raised. A journal keeps them as failures, "
                "which the search avoids: if it holds nothing else, delete it once f is fixed."
            )
            raise errors[0]

    def _raise_unsaved(self) -> None:
        """However the run ends, show every result that the disk would not take."""
        unsaved = [fault for fault in self._faults.copy().values() if isinstance(fault, OSError)]
        for other in unsaved[1:]:
            unsaved[0].add_note(str(other))
        if unsaved:
            raise unsaved[0]
