"""A strategy together with its samples: all the state that a journal does not store."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from lamcts.search import Method, Region, Samples, Task
from lamcts.search.region import FeasibleRegion
from lamcts.space import Space
from lamcts.study.goal import Goal
from lamcts.study.outcome import Outcome
from lamcts.study.proposals import Proposals, thread_pools
from lamcts.study.records import Record


class Searcher:
    """Takes records in the user's terms, and gives the next `x`.

    `stream` selects among a seed's random streams. A searcher that is told another one's trials
    needs a stream of its own, or it would draw the same points again.
    """

    def __init__(
        self,
        space: Space,
        method: Method,
        *,
        budget: int,
        seed: int,
        goal: Goal,
        x0: Any,
        stream: int,
    ) -> None:
        # A spawned stream, because `f` may itself draw from `default_rng(seed)`.
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream,)))
        self.space = space
        self.samples = Samples(space.dim, len(goal.maximize))
        self._signs, self._method, feasible = goal.signs, method, goal.feasible
        self._start = space.centre(rng) if x0 is None else x0
        if feasible and x0 is None:
            with np.errstate(all="ignore"):
                self._start = space.decode(feasible.repair(space.encode(self._start), rng))
        self._insist_on_start = x0 is not None
        self._proposals = Proposals(space, rng, feasible, goal.noisy)
        self._task = Task(
            space=space,
            samples=self.samples,
            rng=rng,
            budget=budget,
            start=space.encode(self._start),
            region=FeasibleRegion(feasible) if feasible else Region(space),
            is_new=self._proposals.is_new,
            feasible=feasible,
            noisy=goal.noisy,
        )
        self._strategy = method.start(self._task)

    def propose(self) -> Any | None:
        """The next `x`, or None if the space is used up."""
        wants_start = self._insist_on_start or len(self.samples) == 0
        if wants_start and self._is_due(self._start):
            return self._start
        return self._proposals.next(self._strategy)

    def learn(self, records: Iterable[Record]) -> None:
        with thread_pools().limit(limits=1), np.errstate(all="ignore"):
            for record in records:
                if record.x is not None:
                    self._place(record.trial, record.x)
                if record.outcome is not None:
                    self._close(record.trial, record.outcome)

    def _is_due(self, start: Any) -> bool:
        """The user's own start may pass a constraint by a rounding error."""
        proposals = self._proposals
        return proposals.is_untried(start) if self._insist_on_start else proposals.is_free(start)

    def _close(self, row: int, outcome: Outcome) -> None:
        samples, known = self.samples, self.samples.constraints.shape[1]
        loss = self._signs * outcome.values if outcome.values else math.inf
        samples.close(row, loss, outcome.constraints, outcome.standard_errors)
        samples.inside[row] &= outcome.breach is None
        if samples.constraints.shape[1] == known:
            self._strategy.observe(row)
        else:
            task = replace(self._task, known=tuple(samples.finished.tolist()))
            self._strategy = self._method.start(task)

    def _place(self, row: int, x: Any) -> None:
        point, inside = self.space.encode(x), self.space.objection(x) is None
        if row == len(self.samples):
            self.samples.open(point, inside)
        else:
            self.samples.points[row], self.samples.inside[row] = point, inside
        self._proposals.take(x, point)
