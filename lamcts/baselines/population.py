"""What population methods share: generations, the region, and starting again.

Each method is a `Population`, which only breeds and selects. `Generations` makes it a strategy.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lamcts.arrays import Array
from lamcts.checks import check_count
from lamcts.search import Strategy, Task

_TRIES = 5
_PULLS = 0.6 ** np.arange(10)[:, None]
_MARGIN = 0.05
_COLLAPSED = 1e-9


@dataclass(frozen=True)
class Origin:
    """What a population grows from.

    Attributes:
        points: The successful points `(n, dim)` that it inherits, best first.
        losses: Theirs, `(n,)`.
        centre: The best of them, or else the task's start.
        extent: The size of the task's region, where the whole cube has about 1.
        restarts: How many populations have converged before this one.
    """

    task: Task
    points: Array
    losses: Array
    centre: Array
    extent: float
    restarts: int


@dataclass(frozen=True)
class Member:
    """An individual: its `genes` as they were bred, and the `point` that they were repaired to."""

    number: int
    genes: Array
    point: Array
    loss: float = np.nan


class Population(ABC):
    """The rules and the state of one method.

    Attributes:
        size: The results that make a generation.
        patience: The generations without a gain after which it has converged.
    """

    size: int
    patience: int

    @abstractmethod
    def breed(self, number: int) -> Array:
        """The genes `(dim,)` of the member with this number. They may lie outside the cube."""

    @abstractmethod
    def select(self, members: list[Member]) -> None:
        """End a generation with `size` or more members, best first. Some may be older ones."""


@dataclass(frozen=True, kw_only=True)
class PopulationMethod(ABC):
    population: int | None = None

    def __post_init__(self) -> None:
        if self.population is not None:
            check_count("population", self.population, least=4, most=100_000)

    def start(self, task: Task) -> Strategy:
        return Generations(task, self.found)

    @abstractmethod
    def found(self, origin: Origin) -> Population:
        """A new population with these settings."""


def usual_size(dim: int) -> int:
    """Hansen's default population for evolution strategies."""
    return 4 + int(3 * np.log(max(dim, 1)))


def fold(genes: Array) -> Array:
    """Mirror genes into the cube. The mirrors stand just outside, so that walls can be reached."""
    side = 1 + 2 * _MARGIN
    return np.clip(side - np.abs((genes + _MARGIN) % (2 * side) - side) - _MARGIN, 0, 1)


class Generations(Strategy):
    """Sets `finished` on convergence and, if it is asked to go on, starts again at random."""

    def __init__(self, task: Task, found: Callable[[Origin], Population]) -> None:
        self._found = found
        self._restarts = 0
        self._begin(task)

    def _begin(self, task: Task) -> None:
        self._task = task
        self.finished = False
        self._first_row = len(task.samples)  # earlier rows are another search's
        self._rows = [row for row in task.known if self._is_usable(row)]
        best = task.samples.best(self._rows)
        self._leader = task.start if best is None else task.samples.points[best].copy()
        self._lowest = np.inf if best is None else float(task.samples.losses[best])
        self._population: Population | None = None
        self._pending: dict[int, Member] = {}
        self._results: list[Member] = []
        self._births = self._first_birth = self._generation = self._last_gain = 0

    def propose(self) -> Array:
        if self.finished:
            self._restarts += 1
            start = self._task.region.sample(1, self._task.rng)[0]
            self._begin(replace(self._task, start=start, known=()))
        task = self._task
        if len(task.samples) == self._first_row and task.is_new(task.start):
            return task.start
        population = self._population or self._settle()
        # Selecting no earlier than this lets a large batch count as one generation.
        if len(self._results) >= population.size:
            self._select(population)
        for _ in range(_TRIES):
            genes = population.breed(self._births)
            point = self._fence(fold(genes))
            if task.is_new(point):
                break
        self._pending[len(task.samples)] = Member(self._births, genes, point)
        self._births += 1
        return point

    def observe(self, row: int) -> None:
        samples = self._task.samples
        point, loss = samples.points[row].copy(), float(samples.losses[row])
        member = self._pending.pop(row, None)
        if member is None and not (row >= self._first_row and self._is_usable(row)):
            return
        self._rows.append(row)
        gain = loss < self._lowest
        if gain:
            self._leader, self._lowest, self._last_gain = point, loss, self._generation
        if member is None:
            if gain:  # a better point from elsewhere: grow from there
                self._population = None
        elif member.number >= self._first_birth:
            self._results.append(replace(member, point=point, loss=loss))

    def _is_usable(self, row: int) -> bool:
        samples = self._task.samples
        return bool(samples.inside[row] and self._task.region.contains(samples.points[[row]])[0])

    def _settle(self) -> Population:
        """Found a population on everything that is known."""
        task, losses = self._task, self._task.samples.losses
        rows = sorted((r for r in self._rows if np.isfinite(losses[r])), key=losses.__getitem__)
        extent = min(1.0, float(np.sqrt(12 * task.region.sample(32, task.rng).var(axis=0).mean())))
        points = task.samples.points[rows]
        origin = Origin(task, points, losses[rows], self._leader, max(extent, 1e-6), self._restarts)
        self._population = self._found(origin)
        self._results, self._first_birth = [], self._births
        return self._population

    def _select(self, population: Population) -> None:
        members, self._results = sorted(self._results, key=lambda member: member.loss), []
        population.select(members)
        self._generation += 1
        self.finished = bool(
            self._lowest == np.inf
            or self._generation - self._last_gain > population.patience
            or np.ptp([member.genes for member in members], axis=0).max() < _COLLAPSED
        )

    def _fence(self, point: Array) -> Array:
        """`point`, pulled towards the best one as far as it takes to enter the region."""
        region = self._task.region
        if region.contains(point[None])[0]:
            return point
        pulled = self._task.space.snap(self._leader + _PULLS * (point - self._leader))
        inside = pulled[region.contains(pulled)]
        return inside[0] if len(inside) else region.sample(1, self._task.rng)[0]
