"""Why `lanas` is ahead of its authors' runs: it is run with each difference from their program.

python benchmarks/nas_lanas.py nasbench101.npz
"""

import sys
from contextlib import ExitStack
from unittest.mock import patch

from nas import curves, mean_at

from lamcts.nas import load_benchmark
from lamcts.nas.searches import lanas
from lamcts.tree import partition

SEEDS = range(200, 208)


def split_by_result(node, points, losses, splitter, rng, max_training):
    """Evaluated cells go by their measured accuracy, and only new ones by the linear model."""
    boundary = splitter.split(points[node.rows], losses[node.rows], rng)
    good = losses[node.rows] < losses[node.rows].mean()
    if good.any() and not good.all():
        node.children = [
            partition.Node(node.rows[good == side], (*node.path, (boundary, side)))
            for side in (True, False)
        ]


def accuracies(self):
    """With cp = 2 these rewards give the published 0.1 in units of accuracy."""
    return -20 * self.history.losses[self.rows]


ROUTING = (partition, "split", split_by_result)
UNITS = (lanas._LatentActions, "_rewards", accuracies)
VARIANTS = {"cp in accuracy": [UNITS], "and routing by result": [UNITS, ROUTING]}

if __name__ == "__main__":
    table = load_benchmark("nasbench101", sys.argv[1])
    for name, changes in VARIANTS.items():
        with ExitStack() as stack:
            for change in changes:
                stack.enter_context(patch.object(*change))
            runs = curves(table.space, table.objective, lambda f: f.best, 500, "lanas", SEEDS)
        print(name, *(mean_at(n, runs) for n in (150, 400, 500)), sep=" | ")
