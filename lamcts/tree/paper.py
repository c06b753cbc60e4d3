"""LA-MCTS as published (Wang, Fonseca and Tian, 2020)."""

import math
from dataclasses import dataclass, field, replace

from lamcts.arrays import Array
from lamcts.checks import check_count, check_number
from lamcts.local.opening import Opening
from lamcts.local.turbo import Turbo
from lamcts.models.losses import ranks
from lamcts.search import Method, Strategy, Task
from lamcts.tree.partition import grow
from lamcts.tree.region import NodeRegion
from lamcts.tree.selection import select
from lamcts.tree.splitters import KMeansSplitter, Splitter


@dataclass(frozen=True)
class PaperLaMCTS:
    """After a Latin hypercube: grow a tree, select a leaf by UCB on means, search there, repeat.

    Attributes:
        splitter: Learns the boundary between a node's good and bad samples.
        leaf_size: A node with more samples than this is split.
        cp: The weight of exploration. Values are ranks in (0, 1), so it has no unit.
        local: The search inside the leaf: `Turbo()` or `BayesianOptimization()`.
        initial: The number of points evaluated before the first tree.
        visit: The most evaluations in one leaf, for a `local` that may never finish by itself.
    """

    splitter: Splitter = field(default_factory=KMeansSplitter)
    leaf_size: int = 20
    cp: float = 0.1
    local: Method = field(default_factory=Turbo)
    initial: int = 40
    visit: int | None = None

    def __post_init__(self) -> None:
        check_count("leaf_size", self.leaf_size, least=2)
        check_number("cp", self.cp, least=0)
        check_count("initial", self.initial)
        if self.visit is not None:
            check_count("visit", self.visit)

    def start(self, task: Task) -> Strategy:
        return _Visits(self, task)


class _Visits(Strategy):
    def __init__(self, settings: PaperLaMCTS, task: Task) -> None:
        self._settings, self._task = settings, task
        self._opening = Opening(task, settings.initial)
        self._search: Strategy | None = None
        self._visit_ends = math.inf

    def propose(self) -> Array:
        samples = self._task.samples
        if not self._opening.over or samples.best() is None:
            return self._opening.propose()
        if self._search is None or self._search.finished or len(samples) >= self._visit_ends:
            self._search = self._settings.local.start(self._leaf_task())
            self._visit_ends = len(samples) + (self._settings.visit or math.inf)
        return self._search.propose()

    def observe(self, row: int) -> None:
        if self._search is not None:
            self._search.observe(row)

    def _leaf_task(self) -> Task:
        """The task narrowed to the leaf that UCB selects in a newly grown tree."""
        task, settings, samples = self._task, self._settings, self._task.samples
        rows = samples.finished[samples.inside[samples.finished]]
        points, losses = samples.points[rows], ranks(samples.losses[rows])
        root = grow(points, losses, settings.splitter, settings.leaf_size, task.rng)
        leaf = select(root, lambda node: 1 - losses[node.rows].mean(), settings.cp, task.rng)
        return replace(
            task,
            start=points[leaf.rows[losses[leaf.rows].argmin()]],
            region=NodeRegion(task.space, leaf, points),
            known=tuple(rows[leaf.rows].tolist()),
        )
