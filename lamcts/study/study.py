"""Ask and tell."""

import math
from typing import Any, overload

import numpy as np

from lamcts.checks import check_count, check_flag
from lamcts.methods import as_method
from lamcts.search import Method, Region, Samples, Task
from lamcts.space import as_space
from lamcts.study.proposals import Proposals, thread_pools
from lamcts.study.result import Result
from lamcts.study.trial import Outcome, Status, Trial

MAX_BUDGET = 1_000_000


class Exhausted(Exception):
    """Every point of the space has been asked for."""


class Study:
    """An optimization whose loop the caller owns: `ask` for points, then `tell` their values.

    The arguments are those of `optimize`. Here `budget` only helps the method to plan.
    """

    def __init__(
        self,
        bounds: Any,
        *,
        budget: int | None = None,
        seed: int | None = None,
        method: str | Method = "lamcts",
        maximize: bool = False,
        x0: Any = None,
    ) -> None:
        self.space = as_space(bounds)
        self.budget = min(max(20 * self.space.dim, 100), 2000) if budget is None else budget
        self.seed = int(np.random.default_rng().integers(2**32)) if seed is None else seed
        check_count("budget", self.budget, most=MAX_BUDGET)
        check_count("seed", self.seed, least=0)
        check_flag("maximize", maximize)
        self.maximize = bool(maximize)
        self.trials: list[Trial] = []

        # A spawned stream, because `f` may itself draw from `default_rng(seed)`.
        rng = np.random.default_rng(self.seed).spawn(1)[0]
        self._start = self.space.centre(rng) if x0 is None else self._read_start(x0)
        self._insist_on_start = x0 is not None
        self._samples = Samples(self.space.dim)
        self._proposals = Proposals(self.space, rng)
        task = Task(
            space=self.space,
            samples=self._samples,
            rng=rng,
            budget=self.budget,
            start=self.space.encode(self._start),
            region=Region(self.space),
            is_new=self._proposals.is_new,
        )
        self._strategy = as_method(method, self.space).start(task)

    @overload
    def ask(self) -> Trial: ...
    @overload
    def ask(self, n: int) -> list[Trial]: ...
    def ask(self, n: int | None = None) -> Trial | list[Trial]:
        """One new trial, or a list of `n`, chosen with the pending ones in mind.

        The list is shorter if the space runs out. `Exhausted` is raised if nothing is left.
        """
        if n is not None:
            check_count("n", n, most=MAX_BUDGET)
        asked: list[Trial] = []
        while len(asked) < (n or 1) and (x := self._next_x()) is not None:
            asked.append(self._open(x))
        if not asked:
            raise Exhausted("The space is exhausted: every point in it has been tried.")
        return asked[0] if n is None else asked

    def tell(self, trial: Trial, value: Any) -> None:
        """Record a trial's value. NaN, an infinity, None or an exception records a failure."""
        if not isinstance(trial, Trial):
            raise TypeError(f"trial={trial!r:.80} is not from ask(): use add(x, value) instead")
        if trial.number >= len(self.trials) or self.trials[trial.number] is not trial:
            raise ValueError(f"trial {trial.number} is not this study's: use add(x, value) instead")
        if trial.status is not Status.PENDING:
            raise ValueError(
                f"trial {trial.number} was told before: use add(x, value) to repeat it"
            )
        self._close(trial, Outcome.of(value))

    def add(self, x: Any, value: Any) -> Trial:
        """Record a result from elsewhere. One outside the space informs but is never the best."""
        outcome = Outcome.of(value)
        trial = self._open(self._read("x", x))
        self._close(trial, outcome)
        return trial

    @property
    def best(self) -> Trial | None:
        row = self._samples.best()
        return None if row is None else self.trials[row]

    def result(self, message: str = "The study is open.") -> Result:
        finished = [self.trials[row] for row in self._samples.finished]
        if self.best is None and finished:
            reason = finished[0].reason or "it lies outside the space"
            message += f" No trial succeeded; the first one: {reason}."
        return Result(self.best, finished, message, self.space, self.maximize, self.seed)

    def _next_x(self) -> Any | None:
        if (self._insist_on_start or not self.trials) and self._proposals.is_free(self._start):
            return self._start
        return self._proposals.next(self._strategy)

    def _open(self, x: Any) -> Trial:
        trial = Trial(len(self.trials), x)
        self._samples.open(self.space.encode(x), inside=self.space.objection(x) is None)
        self._proposals.take(x)
        self.trials.append(trial)
        return trial

    def _close(self, trial: Trial, outcome: Outcome) -> None:
        trial.outcome = outcome
        sign = -1 if self.maximize else 1
        self._samples.close(trial.number, math.inf if trial.value is None else sign * trial.value)
        with thread_pools().limit(limits=1), np.errstate(all="ignore"):
            self._strategy.observe(trial.number)

    def _read(self, name: str, x: Any) -> Any:
        try:
            return self.space.read(x)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name} is not valid: {error}") from None

    def _read_start(self, x0: Any) -> Any:
        start = self._read("x0", x0)
        if objection := self.space.objection(start):
            raise ValueError(f"x0 must lie inside the space, but {objection}")
        return start
