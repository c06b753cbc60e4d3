"""Which samples are the answer."""

import logging
from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.search import Samples
from lamcts.search.ranking import undominated
from lamcts.space import Space
from lamcts.study.proposals import thread_pools

logger = logging.getLogger("lamcts")


@dataclass(frozen=True)
class Verdict:
    """Attributes:
    front: The feasible rows that no other beats. With one objective, that is one row at most.
    losses, errors: `(len(front), objectives)`. Errors are NaN unless the losses are estimates.
    nearest: If no row is feasible, the one that misses the measured constraints by least.
    """

    front: Rows
    losses: Array
    errors: Array
    nearest: int | None = None

    @property
    def place(self) -> int:
        """Of the compromise in `front`: the nearest to the best of each objective."""
        if len(self.front) == 1:
            return 0
        gaps = self.losses / 2 - self.losses.min(axis=0) / 2
        return int(np.linalg.norm(gaps / np.maximum(gaps.max(axis=0), 1e-300), axis=1).argmin())

    @property
    def best(self) -> int | None:
        return int(self.front[self.place]) if len(self.front) else None

    def renumbered(self, numbers: list[int]) -> "Verdict":
        nearest = None if self.nearest is None else numbers[self.nearest]
        return Verdict(np.array(numbers, np.intp)[self.front], self.losses, self.errors, nearest)


def judge(space: Space, samples: Samples, noisy: bool) -> Verdict:
    rows = samples.feasible
    losses = samples.objectives[rows]
    errors = np.full(losses.shape, np.nan)
    if len(rows) == 0:
        return Verdict(rows, losses, errors, samples.best())
    if noisy:
        from lamcts.local.estimates import estimates  # only noise needs the models

        try:
            with thread_pools().limit(limits=1), np.errstate(all="ignore"):
                rows, losses, errors = estimates(space, samples)
        except (np.linalg.LinAlgError, ArithmeticError) as error:
            logger.warning("A model failed (%s), so the result is the best value seen.", error)
    front = np.flatnonzero(undominated(losses))
    front = front[np.argsort(losses[front, 0], kind="stable")]
    return Verdict(rows[front], losses[front], errors[front])
