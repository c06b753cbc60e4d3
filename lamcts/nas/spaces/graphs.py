"""Algorithms on many acyclic graphs at once, given as upper-triangular matrices `(v, v, n)`."""

import numpy as np

from lamcts.arrays import Array, Mask


def live_vertices(matrices: Mask) -> Mask:
    """`(v, n)`: which vertices lie on a path from the first to the last."""
    reached, reaching = np.zeros((2, *matrices.shape[1:]), dtype=bool)
    reached[0] = reaching[-1] = True
    for v in range(len(matrices) - 1):
        reached |= reached[v] & matrices[v]
        reaching |= reaching[-1 - v] & matrices[:, -1 - v]
    return reached & reaching


def graph_traits(matrices: Mask, uses: Mask) -> Array:
    """Counts `(any, n)` that do not depend on the order of the vertices.

    The graphs are pruned, and `uses (ops, v - 2, n)` marks the operation of each inner vertex.
    """
    edges: np.ndarray = matrices.astype(np.float32)
    kinds: np.ndarray = np.zeros((len(uses) + 1, *matrices.shape[1:]), dtype=np.float32)
    kinds[:-1, 1:-1] = uses & matrices[1:-1].any(axis=1)
    kinds[-1] = kinds.sum(axis=0)  # any operation
    groups = _vertex_traits(edges, kinds) + _pair_traits(edges, kinds[:-1])
    return np.vstack(
        [edges.sum(axis=(0, 1)), *groups, *_path_traits(edges, kinds), _lengths(edges)]
    )


def _vertex_traits(edges: Array, kinds: Array) -> list[Array]:
    """For each kind of vertex: how many there are, in each of the roles that one can have."""
    merges, forks = edges.sum(axis=0) - 1, edges.sum(axis=1) - 1
    first, last = edges[0], edges[:, -1]
    roles = [np.ones_like(first), first * (merges == 0), first * (merges > 0), last, merges, forks]
    return [(kinds * role).sum(axis=1) for role in roles]


def _pair_traits(edges: Array, ops: Array) -> list[Array]:
    """How often each operation feeds each other one: anywhere, and just before the output."""
    fed = np.einsum("kun,uvn->kvn", ops, edges)
    pairs = [np.einsum("kvn,lvn->kln", fed, readers) for readers in (ops, ops * edges[:, -1])]
    return [counts.reshape(-1, edges.shape[-1]) for counts in pairs]


def _lengths(edges: Array) -> Array:
    """How many paths there are of each length."""
    walks = [edges[0]]
    for _ in range(len(edges) - 2):
        walks.append(np.einsum("un,uvn->vn", walks[-1], edges))
    return np.array(walks)[:, -1]


def _path_traits(edges: Array, kinds: Array) -> list[Array]:
    """For each kind of vertex: the most, fewest and mean number on a path, and paths without it."""
    inner = edges.copy()
    inner[0, -1] = 0  # a shortcut would hide what the other paths are like
    barriers = (inner - 1) * 100
    signed = np.concatenate([kinds, -kinds])
    extremes, sums = np.zeros_like(signed), np.zeros_like(kinds)
    allowed = np.concatenate([1 - kinds[:-1], 1 - kinds[-1] + kinds[:-1], [np.ones_like(kinds[0])]])
    counts = allowed.copy()
    for v in range(1, len(edges)):
        extremes[:, v] = (extremes[:, :v] + barriers[:v, v]).max(axis=1) + signed[:, v]
        counts[:, v] *= (counts[:, :v] * inner[:v, v]).sum(axis=1)
        sums[:, v] = (sums[:, :v] * inner[:v, v]).sum(axis=1) + kinds[:, v] * counts[-1, v]
    paths = np.maximum(counts[-1, -1], 1)
    return [extremes[:, -1] * (counts[-1, -1] > 0), sums[:, -1] / paths, np.log1p(counts[:, -1])]
