"""The default method: the tree, around our best local search."""

from dataclasses import dataclass

from lamcts.checks import check_count, check_number
from lamcts.local.trust_region import TrustRegion
from lamcts.portfolio.schedule import Schedule
from lamcts.search import Method, Strategy, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.mixed import start_mixed
from lamcts.tree.schedule import TreeSchedule
from lamcts.tree.splitters import RegressorSplitter, Splitter


@dataclass(frozen=True)
class LaMCTS:
    """A tree splits the samples into good and bad regions, and the search narrows to a good leaf.

    Attributes:
        splitter: Learns the boundary between a node's good and bad samples. With None there is no
            tree, and the rest of the search stays as it is.
        leaf_size: A node with more samples than this is split: by default 2 dim + 6.
        cp: The weight of exploration. Values are ranks in (0, 1), so it has no unit.
        local: The search that descends from the leaf's best point.
    """

    splitter: Splitter | None = RegressorSplitter()
    leaf_size: int | None = None
    cp: float = 0.05
    local: Method = TrustRegion()

    def __post_init__(self) -> None:
        if self.leaf_size is not None:
            check_count("leaf_size", self.leaf_size, least=2)
        check_number("cp", self.cp, least=0)

    def start(self, task: Task) -> Strategy:
        leaf_size = self.leaf_size or 2 * task.dim + 6
        tree = None if self.splitter is None else Tree(self.splitter, leaf_size, self.cp)
        if not task.space.continuous:
            return start_mixed(self.local, tree, task)
        return TreeSchedule(self.local, tree, task) if tree else Schedule(self.local, task)


def without_tree() -> LaMCTS:
    return LaMCTS(splitter=None)
