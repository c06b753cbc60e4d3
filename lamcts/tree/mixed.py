"""The default search on spaces with discrete or conditional parameters."""

from lamcts.portfolio.schedule import Schedule
from lamcts.search import Method, Strategy, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.schedule import TreeSchedule


def start_mixed(local: Method, tree: Tree | None, task: Task) -> Strategy:
    return TreeSchedule(local, tree, task) if tree else Schedule(local, task)
