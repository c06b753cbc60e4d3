"""A strategy together with its samples: all the state that a journal does not store."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from lamcts.search import Method, Region, Samples, Task
from lamcts.space import Space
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
        maximize: bool,
        x0: Any,
        stream: int,
    ) -> None:
        # A spawned stream, because `f` may itself draw from `default_rng(seed)`.
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream,)))
        self.space = space
        self.samples = Samples(space.dim)
        self._sign = -1 if maximize else 1
        self._start = space.centre(rng) if x0 is None else x0
        self._insist_on_start = x0 is not None
        self._proposals = Proposals(space, rng)
        task = Task(
            space=space,
            samples=self.samples,
            rng=rng,
            budget=budget,
            start=space.encode(self._start),
            region=Region(space),
            is_new=self._proposals.is_new,
        )
        self._strategy = method.start(task)

    def propose(self) -> Any | None:
        """The next `x`, or None if the space is used up."""
        wants_start = self._insist_on_start or len(self.samples) == 0
        if wants_start and self._proposals.is_free(self._start):
            return self._start
        return self._proposals.next(self._strategy)

    def learn(self, records: Iterable[Record]) -> None:
        with thread_pools().limit(limits=1), np.errstate(all="ignore"):
            for record in records:
                if record.x is not None:
                    self._place(record.trial, record.x)
                if record.outcome is not None:
                    values = record.outcome.values
                    self.samples.close(record.trial, self._sign * values[0] if values else math.inf)
                    self._strategy.observe(record.trial)

    def _place(self, row: int, x: Any) -> None:
        point, inside = self.space.encode(x), self.space.objection(x) is None
        if row == len(self.samples):
            self.samples.open(point, inside)
        else:
            self.samples.points[row], self.samples.inside[row] = point, inside
        self._proposals.take(x)
