"""Turns any strategy's proposals into points that are inside the space and new."""

import functools
import logging
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from lamcts.arrays import Array
from lamcts.search import Strategy
from lamcts.space import Space

logger = logging.getLogger("lamcts")

_NUDGES = np.concatenate([np.geomspace(1e-9, 1e-2, 8), np.geomspace(0.02, 1, 40)])
_RANDOM_TRIES = 1000


@functools.cache
def thread_pools() -> ThreadpoolController:
    """Our matrices are small, so more than one BLAS thread only adds waiting."""
    return ThreadpoolController()


class Proposals:
    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self._space = space
        self._rng = rng
        self._taken: set[Hashable] = set()
        self._members = space.members()

    def take(self, x: Any) -> None:
        self._taken.add(self._space.key(x))

    def is_free(self, x: Any) -> bool:
        return self._space.objection(x) is None and self._space.key(x) not in self._taken

    def is_new(self, point: Array) -> bool:
        return self.is_free(self._space.decode(point))

    def next(self, strategy: Strategy) -> Any | None:
        """The strategy's next `x`, or the nearest free one, or None if the space is used up."""
        if self._space.dim == 0:
            return None
        return next(filter(self.is_free, self._alternatives(self._propose(strategy))), None)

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
        yield self._space.decode(point)
        for scale in _NUDGES:
            yield self._space.decode(self._space.nudge(point, scale, self._rng))
        for _ in range(_RANDOM_TRIES):
            yield self._space.decode(self._space.sample(1, self._rng)[0])
        for x in self._members:  # noqa: UP028 - `yield from` would close the shared iterator
            yield x
