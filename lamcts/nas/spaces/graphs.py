"""Algorithms on many acyclic graphs at once, given as upper-triangular matrices `(v, v, n)`."""

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.nas.spaces.base import Codes


def live_vertices(matrices: Mask) -> Mask:
    """`(v, n)`: which vertices lie on a path from the first to the last."""
    reached, reaching = np.zeros((2, *matrices.shape[1:]), dtype=bool)
    reached[0] = reaching[-1] = True
    for v in range(len(matrices) - 1):
        reached |= reached[v] & matrices[v]
        reaching |= reaching[-1 - v] & matrices[:, -1 - v]
    return reached & reaching


def describe_graphs(matrices: Mask, ops: Codes) -> Array:
    """How often each operation feeds each other one."""
    kinds = np.zeros((5, *matrices.shape[1:]))
    kinds[:3, 1:-1] = ops == np.arange(3)[:, None, None]
    kinds[3, 0] = kinds[4, -1] = 1
    return np.einsum("ain,ijn,bjn->nab", kinds, matrices, kinds).reshape(-1, 25)
