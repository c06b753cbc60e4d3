"""One run: one method on one instance of a problem."""

import random
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from sys import modules
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from lamcts.arrays import Array
from lamcts.comparison.inputs import Stamps, is_users, watching_files
from lamcts.comparison.meter import Meter, until_spent
from lamcts.comparison.outside import BoxedLoss, Optimizer
from lamcts.comparison.rivals import Rival
from lamcts.methods import as_method
from lamcts.problems import Problem
from lamcts.runner import optimize
from lamcts.runner.loop import INTERRUPTED
from lamcts.search import Method
from lamcts.space import as_space
from lamcts.study import Outcome

Entrant = str | Method | Optimizer


@dataclass(frozen=True, eq=False)
class Run:
    """What the harness recorded.

    Attributes:
        values: What each call of the objective returned, NaN for a failure.
        own_seconds: The CPU time spent outside the objective, on one thread.
        warm: False if that time includes importing modules.
        error: Why the run crashed, if it did.
        inputs: The files that it depended on.
    """

    values: Array = field(default_factory=lambda: np.empty(0))
    own_seconds: float = 0.0
    warm: bool = True
    error: str | None = None
    inputs: Stamps = field(default_factory=dict, repr=False)

    def curve(self, problem: Problem) -> Array:
        """The best value so far `(budget,)`. It is infinitely bad before the first success."""
        sign = -1 if problem.maximize else 1
        losses = np.full(problem.budget, np.inf)
        losses[: len(self.values)] = np.where(np.isnan(self.values), np.inf, sign * self.values)
        return sign * np.minimum.accumulate(losses)


def perform(problem: Problem, method: Entrant, seed: int, crowded: bool = False) -> Run:
    """A crash is part of the record. On `crowded` cores, the objective gets one thread too."""
    meter, error, seconds, warm = None, None, 0.0, True
    with watching_files() as inputs, _seeded_globally(seed):
        try:
            f = problem.objective(seed)
            _load(method, problem)
            with _one_thread() as usual_threads:
                meter = Meter(f, problem.budget, nullcontext if crowded else usual_threads)
                loaded, began = len(modules), time.process_time()
                with until_spent():
                    _search(meter, problem, method, seed)
                seconds = time.process_time() - began - meter.seconds
                warm = len(modules) == loaded
        except (Exception, SystemExit) as crash:
            error = f"{Outcome.of(crash).reason}{_whereabouts(crash)}"
    values = np.array(meter.values[: problem.budget] if meter else [])
    if meter and meter.first_failure and np.isnan(values).all():
        error = f"every evaluation failed, the first with: {meter.first_failure}"
    return Run(values, seconds, warm, error, inputs)


def _whereabouts(crash: BaseException) -> str:
    """The last line of the user's own code that the exception came through."""
    for frame in reversed(traceback.extract_tb(crash.__traceback__)):
        if is_users(frame.filename):
            return f" ({Path(frame.filename).name}, line {frame.lineno})"
    return ""


def _load(method: Entrant, problem: Problem) -> None:
    if isinstance(method, str):
        as_method(method, as_space(problem.space))
    for module in method.modules if isinstance(method, Rival) else ():
        import_module(module)


def _search(meter: Meter, problem: Problem, method: Entrant, seed: int) -> None:
    space, budget, maximize = as_space(problem.space), problem.budget, problem.maximize
    first = space.centre(np.random.default_rng([1, seed]))
    if isinstance(method, str | Method):
        options: dict[str, Any] = {"maximize": maximize, "x0": first, "progress": False}
        result = optimize(meter, space, budget=budget, seed=seed, method=method, **options)
        if result.message.startswith(INTERRUPTED):
            raise KeyboardInterrupt
    else:
        loss = BoxedLoss(meter, space, maximize, budget)
        loss.at(first)
        with warnings.catch_warnings(action="ignore" if isinstance(method, Rival) else None):
            method(loss, loss.bounds, budget, seed)


@contextmanager
def _one_thread() -> Iterator[Any]:
    """Limits BLAS, whose idle threads would count as CPU time. Yields a way to lift the limit."""
    pools = ThreadpoolController()

    @contextmanager
    def lifted() -> Iterator[None]:
        limit.restore_original_limits()
        try:
            yield
        finally:
            pools.limit(limits=1)

    with pools.limit(limits=1) as limit:
        yield lifted


@contextmanager
def _seeded_globally(seed: int) -> Iterator[None]:
    """Outside optimizers and users' functions draw from global generators, and reseed them."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
