"""The default search on spaces with discrete or conditional parameters."""

from lamcts.local.trust_region import TrustRegion
from lamcts.portfolio.schedule import Schedule
from lamcts.search import Method, Strategy, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.schedule import TreeSchedule
from lamcts.tree.scout import Scout


def start_mixed(local: Method, tree: Tree | None, task: Task) -> Strategy:
    if isinstance(local, TrustRegion) and (task.space.levels > 0).mean() > 0.25:
        return Scout(local.surrogate, tree, task)
    return TreeSchedule(local, tree, task) if tree else Schedule(local, task)
