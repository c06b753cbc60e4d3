"""The default method: the tree, around our best local search."""

from dataclasses import dataclass
from functools import partial

from lamcts.checks import check_count, check_number
from lamcts.local.confirmation import Confirmed
from lamcts.local.constrained import constrained_legs
from lamcts.local.noisy import NoisySearch
from lamcts.local.relay import Relay
from lamcts.local.subproblem import MAX_SOLVED
from lamcts.local.trust_region import TrustRegion
from lamcts.local.watch import Watched
from lamcts.portfolio.large import LargeSchedule, is_large
from lamcts.portfolio.schedule import Schedule
from lamcts.search import Method, Strategy, Task
from lamcts.tree.lamoo import FrontSearch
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

    @property
    def versatile(self) -> bool:
        """Noise and several objectives have searches of their own, which would ignore `local`."""
        return self.local == TrustRegion()

    def start(self, task: Task) -> Strategy:
        leaf_size = self.leaf_size or 2 * task.dim + 6
        tree = None if self.splitter is None else Tree(self.splitter, leaf_size, self.cp)
        if task.noisy or task.objectives > 1 or (task.constrained and self.versatile):
            return _start_special(tree, task)
        continuous = partial(_schedule, self.local, tree)
        if not task.space.continuous:
            return start_mixed(self.local, tree, continuous, task)
        if is_large(task) or not self.versatile:
            return continuous(task)
        return Watched(continuous(task), task.samples, partial(_start_noisy, tree, task))


def _start_special(tree: Tree | None, task: Task) -> Strategy:
    """With constraints, noise or several objectives."""
    if task.objectives > 1:
        return FrontSearch(tree, task)
    smooth = task.space.continuous and not (task.constrained and task.dim > MAX_SOLVED)
    if task.noisy:
        return _start_noisy(tree, task) if smooth else Confirmed(FrontSearch(tree, task), task)
    if smooth:
        return Relay(constrained_legs(task, lambda local: _schedule(local, tree, task)))
    return FrontSearch(tree, task)


def _start_noisy(tree: Tree | None, task: Task) -> Strategy:
    if is_large(task) and not task.constrained:
        return Confirmed(_schedule(TrustRegion(), tree, task), task)
    return Confirmed(NoisySearch(task, lambda local: _schedule(local, tree, task)), task)


def _schedule(local: Method, tree: Tree | None, task: Task) -> Strategy:
    own_parts = local != TrustRegion() or (tree and tree.splitter != RegressorSplitter())
    if is_large(task) and not own_parts:
        return LargeSchedule(partial(_schedule, local, tree), task)
    return TreeSchedule(local, tree, task) if tree else Schedule(local, task)


def without_tree() -> LaMCTS:
    return LaMCTS(splitter=None)
