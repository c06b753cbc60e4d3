"""A method is frozen settings; starting it on a task gives a strategy, which holds the state."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from lamcts.arrays import Array
from lamcts.search.region import Region
from lamcts.search.samples import Samples
from lamcts.space import Space
from lamcts.space.feasible import FeasibleSet


@dataclass(frozen=True)
class Task:
    """What a strategy may know. The tree hands its local strategies a narrowed copy.

    Attributes:
        budget: The total number of trials to plan for. Callers may ask for more.
        start: The point `(dim,)` to work from. The study evaluates its own start itself.
        is_new: Whether a point's `x` is in the space and has not been asked for yet.
        known: Finished rows of `samples` that the strategy inherits and will not observe.
        reach: How far from `start` to look at first, in each coordinate.
        feasible: What the known constraints allow, if there are any. The study moves every
            proposal there.
        noisy: Whether values scatter. A proposal may then repeat a row of `samples`.
    """

    space: Space
    samples: Samples
    rng: np.random.Generator
    budget: int
    start: Array
    region: Region
    is_new: Callable[[Array], bool]
    known: tuple[int, ...] = ()
    reach: float = 0.15
    feasible: FeasibleSet | None = None
    noisy: bool = False

    @property
    def dim(self) -> int:
        return self.space.dim

    @property
    def objectives(self) -> int:
        return self.samples.objectives.shape[1]

    @property
    def is_informed(self) -> bool:
        """Whether the results so far say more than an opening would."""
        return len(self.samples.finished) > self.dim + 1

    @property
    def constrained(self) -> bool:
        """The study starts the method again when the first constraints are measured."""
        return self.feasible is not None or self.samples.constraints.shape[1] > 0


class Strategy(ABC):
    """Proposes points and observes results. It never calls `f`, prints or opens a file.

    Results come in any order, may be failures, and include rows that the strategy did not propose.
    """

    finished = False
    """True once the search has converged. A strategy that owns this one then starts another."""

    @abstractmethod
    def propose(self) -> Array:
        """A point `(dim,)` for the next row, `len(task.samples)`.

        The study rounds it to the space and moves it a little if it is not new, so the point that
        counts is the one in `task.samples`.
        """

    def observe(self, row: int) -> None:  # noqa: B027 - strategies without state need none
        """Take note that `row` of `task.samples` now has its loss."""


@runtime_checkable
class Method(Protocol):
    def start(self, task: Task) -> Strategy: ...
