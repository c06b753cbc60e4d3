"""Turns any strategy's proposals into points that are inside the space and new."""

import functools
import logging
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from lamcts.arrays import Array
from lamcts.search import Strategy
from lamcts.space import Space
from lamcts.space.feasible import MAX_LISTED, FeasibleSet

logger = logging.getLogger("lamcts")

_NUDGES = np.concatenate([np.geomspace(1e-9, 1e-2, 8), np.geomspace(0.02, 1, 40)])
_RANDOM_TRIES = 1000
_REPAIRED_TRIES = 20


@functools.cache
def thread_pools() -> ThreadpoolController:
    """Our matrices are small, so more than one BLAS thread only adds waiting."""
    return ThreadpoolController()


class Proposals:
    def __init__(
        self, space: Space, rng: np.random.Generator, feasible: FeasibleSet | None, noisy: bool
    ) -> None:
        self._space = space
        self._rng = rng
        self._feasible, self._noisy = feasible, noisy
        self._repeatable: dict[bytes, Any] = {}
        self._taken: set[Hashable] = set()
        self._members = space.members()

    def take(self, x: Any, point: Array) -> None:
        self._taken.add(self._space.key(x))
        if self._noisy:  # decoding its point may not give the very same digits
            self._repeatable[point.tobytes()] = x

    def is_allowed(self, x: Any) -> bool:
        if self._space.objection(x) is not None:
            return False
        return self._feasible is None or self._feasible.constraints.objection(x, slack=0) is None

    def is_free(self, x: Any) -> bool:
        return self.is_allowed(x) and self.is_untried(x)

    def is_untried(self, x: Any) -> bool:
        return self._space.key(x) not in self._taken

    def is_new(self, point: Array) -> bool:
        return self.is_free(self._space.decode(point))

    def next(self, strategy: Strategy) -> Any | None:
        """The strategy's next `x`, or the nearest free one, or None if the space is used up."""
        if self._space.dim == 0:
            return self._space.decode(np.zeros(0)) if self._noisy else None
        point = self._propose(strategy)
        if (x := self._repeatable.get(point.tobytes())) is not None and self.is_allowed(x):
            return x
        accepted = self.is_allowed if self._noisy else self.is_free
        with thread_pools().limit(limits=1), np.errstate(all="ignore"):
            return next(filter(accepted, self._alternatives(point)), None)

    def _propose(self, strategy: Strategy) -> Array:
        try:
            with thread_pools().limit(limits=1), np.errstate(all="ignore"):
                point = strategy.propose()
            if not np.isfinite(point).all():
                raise FloatingPointError("the proposal is not finite")
        except (np.linalg.LinAlgError, ArithmeticError) as error:
            logger.warning("A model failed (%s), so the next point is a random one.", error)
            return self._space.sample(1, self._rng)[0]
        return np.clip(point, 0, 1)

    def _alternatives(self, point: Array) -> Iterator[Any]:
        if self._feasible:
            yield from map(self._space.decode, self._repairs(self._feasible, point))
        yield self._space.decode(point)
        for scale in _NUDGES:
            yield self._space.decode(self._space.nudge(point, scale, self._rng))
        for _ in range(_RANDOM_TRIES):
            yield self._space.decode(self._space.sample(1, self._rng)[0])
        yield from islice(self._members, MAX_LISTED if self._feasible else None)

    def _repairs(self, feasible: FeasibleSet, point: Array) -> Iterator[Array]:
        yield feasible.repair(point, self._rng)
        for scale in _NUDGES[::3]:
            yield feasible.repair(self._space.nudge(point, scale, self._rng), self._rng)
        for _ in range(_REPAIRED_TRIES):
            yield feasible.sample(self._rng)
