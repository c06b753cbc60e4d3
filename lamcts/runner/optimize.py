"""`optimize`: ask, evaluate and tell until a reason to stop."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from lamcts.checks import check_count, check_flag, check_number
from lamcts.runner.evaluator import Evaluator, InProcess
from lamcts.runner.loop import run
from lamcts.runner.stops import Stops
from lamcts.search import Method
from lamcts.study import Result, Study, Trial

MAX_WORKERS = 10_000


def optimize(
    f: Callable[[Any], Any],
    bounds: Any,
    *,
    budget: int | None = None,
    seed: int | None = None,
    method: str | Method = "lamcts",
    maximize: bool | Sequence[bool] = False,
    x0: Any = None,
    target: float | None = None,
    time_limit: float | None = None,
    callback: Callable[[Trial], Any] | None = None,
    progress: bool | None = None,
    journal: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: Any = None,
    timeout: float | None = None,
    constraints: Any = None,
    noisy: bool = False,
) -> Result:
    """Minimise `f` within `bounds`, in as few calls as possible.

    Args:
        f: Takes an `x` and returns a number. NaN, an infinity, None or an exception is recorded
            as a failure, and the search goes on. To give more, return a dict with `value`, and
            `constraints` (each met at zero or less) or `standard_error`.
        bounds: A (low, high) pair for each variable, `scipy.optimize.Bounds`, a dict of named
            parameters, or an architecture space.
        budget: The number of calls, those in the journal included: by default 20 for each
            variable, between 100 and 2,000.
        seed: Makes a serial run repeatable.
        method: A method's name, or a settings object such as `LaMCTS(...)`.
        maximize: Look for the highest value. A list of flags declares as many objectives.
        x0: The first point: by default the centre.
        target: Stop at a value this good.
        time_limit: Start no call after this many seconds.
        callback: Gets each finished trial, and stops the run by returning True.
        progress: Show a progress line: by default in terminals and notebooks only.
        journal: A file that keeps every evaluation. If it exists, the run goes on from there.
        workers: Evaluate in this many processes. With `executor`, how many calls to keep going.
        executor: Evaluate on a `concurrent.futures` executor or a Dask client.
        timeout: Kill a call after this many seconds, with its child processes, as a failure.
        constraints: SciPy's `LinearConstraint` and `NonlinearConstraint`, and predicates of `x`.
            `f` is never called where one is broken.
        noisy: Values scatter. Points may then be repeated, and the result is an estimate.

    Ctrl-C returns what was found so far. An exception that ends the run carries it as `.result`.
    """
    if not callable(f):
        raise TypeError(f"f={f!r:.80} is not callable: pass the function itself")
    if progress is not None:
        check_flag("progress", progress)
    stops = Stops(target, time_limit, callback)
    evaluator = choose_evaluator(f, workers, executor, timeout)
    with Study(
        bounds,
        budget=budget,
        seed=seed,
        method=method,
        maximize=maximize,
        x0=x0,
        journal=journal,
        constraints=constraints,
        noisy=noisy,
    ) as study:
        return run(study, evaluator, stops, progress)


def choose_evaluator(
    f: Callable[[Any], Any], workers: int | None, executor: Any, timeout: float | None
) -> Evaluator:
    """Nothing is started yet. The imports are late because most runs need neither."""
    if workers is not None:
        check_count("workers", workers, most=MAX_WORKERS)
    if timeout is not None:
        check_number("timeout", timeout, least=0.001)
    if executor is not None:
        if timeout is not None:
            raise ValueError(
                f"timeout={timeout} cannot kill a call on your executor: "
                "use workers=N without an executor, or limit the time inside f"
            )
        from lamcts.runner.executors import OnExecutor

        return OnExecutor(f, executor, workers)
    if workers is None and timeout is None:
        return InProcess(f)
    from lamcts.runner.processes import Processes

    return Processes(f, workers or 1, timeout)
