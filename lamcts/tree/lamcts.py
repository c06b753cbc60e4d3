"""LA-MCTS: learn a partition, select a leaf, search there, and repeat."""

from dataclasses import dataclass, field, replace

from lamcts.arrays import Array
from lamcts.checks import check_count, check_number
from lamcts.local.trust_region import TrustRegion
from lamcts.models.losses import ranks
from lamcts.search import Method, Strategy, Task
from lamcts.tree.partition import grow
from lamcts.tree.region import NodeRegion
from lamcts.tree.selection import select
from lamcts.tree.splitters import KMeansSplitter, Splitter


@dataclass(frozen=True)
class LaMCTS:
    splitter: Splitter = field(default_factory=KMeansSplitter)
    leaf_size: int = 20
    cp: float = 0.1
    local: Method = field(default_factory=TrustRegion)

    def __post_init__(self) -> None:
        check_count("leaf_size", self.leaf_size, least=2)
        check_number("cp", self.cp, least=0)

    def start(self, task: Task) -> Strategy:
        return _TreeSearch(self, task)


class _TreeSearch(Strategy):
    def __init__(self, settings: LaMCTS, task: Task) -> None:
        self.settings, self.task = settings, task
        self.search = settings.local.start(task)

    def propose(self) -> Array:
        task, settings = self.task, self.settings
        if self.search.finished:
            rows = task.samples.finished
            points, losses = task.samples.points[rows], ranks(task.samples.losses[rows])
            root = grow(points, losses, settings.splitter, settings.leaf_size, task.rng)
            leaf = select(root, lambda node: 1 - losses[node.rows].min(), settings.cp, task.rng)
            region = NodeRegion(task.space, leaf, points)
            start = region.sample(1, task.rng)[0]
            self.search = settings.local.start(replace(task, start=start, region=region))
        return self.search.propose()

    def observe(self, row: int) -> None:
        self.search.observe(row)
