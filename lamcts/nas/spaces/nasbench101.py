"""The cells of NAS-Bench-101 (Ying et al., 2019): graphs with an operation at each vertex."""

import functools
import hashlib
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.nas.spaces.base import Codes
from lamcts.nas.spaces.cells import CellSpace
from lamcts.nas.spaces.graphs import graph_traits, live_vertices

OPERATIONS = ("conv3x3-bn-relu", "conv1x1-bn-relu", "maxpool3x3")
MAX_VERTICES, MAX_EDGES = 7, 9

# A code is a bit for each edge, then the operation of each inner vertex; the output is vertex 6.
# With the edges in this order, a cell's lowest number is the form that the official files store.
_EDGES = [(i, j) for j in range(MAX_VERTICES) for i in range(j)][::-1]
_SOURCES, _TARGETS = np.array(_EDGES).T
_BITS, _INNER, _OUTPUT = len(_EDGES), MAX_VERTICES - 2, MAX_VERTICES - 1
_LEVELS = {f"edge {i}-{j}": 2 for i, j in _EDGES} | {f"op {v + 1}": 3 for v in range(_INNER)}
# Equally likely mutations. Columns: new operation, add an edge, drop an edge, toggle a vertex.
_MOVES = np.array(
    [
        [int(bit) for bit in move]
        for move in ("1000", "1000", "0100", "0010", "0110", "0110", "0001", "0011")
    ]
)
_BACKWARDS = 2.0**40  # more than any number of a cell


@dataclass(frozen=True)
class Cell101:
    """`matrix[i][j]` is 1 if vertex i feeds vertex j. `ops` run from "input" to "output"."""

    matrix: tuple[tuple[int, ...], ...]
    ops: tuple[str, ...]

    @property
    def edges(self) -> list[tuple[int, int]]:
        return [(i, j) for i, row in enumerate(self.matrix) for j, bit in enumerate(row) if bit]

    @property
    def hash(self) -> str:
        """The cell's name in the official files."""
        cell = checked(self.matrix, self.ops, prune=True)
        labels = [-1, *map(OPERATIONS.index, cell.ops[1:-1]), -2]
        before = [[i for i, j in cell.edges if j == v] for v in range(len(labels))]
        after = [[j for i, j in cell.edges if i == v] for v in range(len(labels))]
        digests = [_md5((len(after[v]), len(before[v]), label)) for v, label in enumerate(labels)]
        for _ in labels:
            digests = [
                _md5("|".join("".join(sorted(digests[u] for u in group)) for group in groups))
                for groups in ((before[v], after[v], [v]) for v in range(len(labels)))
            ]
        return _md5(sorted(digests))

    def __str__(self) -> str:
        lines = []
        for v, op in enumerate(self.ops):
            inputs = ", ".join(str(i) for i, j in self.edges if j == v)
            lines.append(f"{v} {op:<15} <- {inputs}" if inputs else f"{v} {op}")
        return "\n".join(lines)


class NasBench101(CellSpace):
    """The 423,624 cells with at most 7 vertices and 9 edges. `f` receives a `Cell101`."""

    kind = "nasbench101"
    count = 423_624

    def __init__(self, only: Codes | None = None) -> None:
        super().__init__(_LEVELS, only)

    def read(self, x: Any) -> Cell101:
        """From a `Cell101`, or a dict with its `matrix` and `ops`. Dead vertices are pruned."""
        fields = vars(x) if isinstance(x, Cell101) else x
        if not isinstance(fields, Mapping) or not {"matrix", "ops"} <= fields.keys():
            raise TypeError(f"{x!r:.80} is not a cell: give a Cell101(matrix, ops)")
        return self.build(self.spell(checked(fields["matrix"], fields["ops"], prune=True)))

    def dump(self, x: Cell101) -> dict[str, Any]:
        return {"matrix": [list(row) for row in x.matrix], "ops": list(x.ops)}

    def spell(self, x: Cell101) -> Codes:
        present = {(i, _OUTPUT if j == len(x.ops) - 1 else j) for i, j in x.edges}
        inner = [OPERATIONS.index(op) for op in x.ops[1:-1]]
        return np.array([edge in present for edge in _EDGES] + inner + [0] * (_INNER - len(inner)))

    def build(self, code: Codes) -> Cell101:
        digits = self.standard_form(code).tolist()
        edges = set(itertools.compress(_EDGES, digits))
        vertices = sorted({0, _OUTPUT}.union(*edges))
        matrix = tuple(tuple(int((i, j) in edges) for j in vertices) for i in vertices)
        inner = (OPERATIONS[digits[_BITS + v - 1]] for v in vertices[1:-1])
        return Cell101(matrix, ("input", *inner, "output"))

    def rule_broken(self, x: Cell101) -> str:
        edges = len(checked(x.matrix, x.ops, prune=True).edges)
        if edges == 0:
            return "no path joins the cell's input to its output"
        return f"the cell has {edges} edges after pruning, and the limit is {MAX_EDGES}"

    def renumber(self, codes: Codes) -> tuple[Codes, Mask]:
        live = live_vertices(_matrices(codes))
        pruned = codes * np.vstack([live[_SOURCES] & live[_TARGETS], live[1:-1]]).T
        edges = pruned[:, :_BITS].sum(axis=1)
        numbers = (pruned.astype(float) @ _relabellings()).min(axis=1).astype(np.int64)
        return numbers, (edges > 0) & (edges <= MAX_EDGES)

    def numbers(self) -> Codes:
        wirings, counts = _wirings()
        spelled = [
            wiring + np.arange(0, 3**_INNER, 3**_INNER // count)
            for wiring, count in zip(wirings, counts, strict=True)
        ]
        return np.unique(self.number_all(self.digits(np.concatenate(spelled)))[0])

    def guess(self, n: int, rng: np.random.Generator) -> Codes:
        """Uniform over cells: random bits would favour small cells, which have many spellings."""
        wirings, counts = _wirings()
        ends = counts.cumsum()
        picks = rng.integers(ends[-1], size=n)
        rows = np.searchsorted(ends, picks, side="right")
        numbers = wirings[rows] + (ends[rows] - 1 - picks) * (3**_INNER // counts[rows])
        codes = self.digits(numbers)
        return codes[self.renumber(codes)[0] == numbers]

    def traits(self, codes: Codes) -> Array:
        matrices = _matrices(codes)
        uses = np.arange(len(OPERATIONS))[:, None, None] == codes[:, _BITS:].T
        return np.vstack([graph_traits(matrices, uses), _size_traits(matrices, uses)]).T

    def vary(self, codes: Codes, rng: np.random.Generator) -> Codes:
        """Change an operation, or add, drop or move an edge, or add or drop a vertex."""
        # Which edges can be added depends on the order of the vertices, so take a random order.
        numbers = codes.astype(float) @ _relabellings()
        rows = np.arange(len(codes))
        codes = self.digits(numbers[rows, _pick(numbers < _BACKWARDS, rng)].astype(np.int64))
        bits, ops = codes[:, :_BITS], codes[:, _BITS:]
        live = live_vertices(_matrices(codes)).T
        recolour, add, drop, toggle = rng.choice(_MOVES, len(codes)).T

        vertex = _pick(live[:, 1:-1], rng)
        ops[rows, vertex] = (ops[rows, vertex] + recolour * rng.integers(1, 3, len(rows))) % 3
        absent = _pick((bits == 0) & live[:, _SOURCES] & live[:, _TARGETS], rng)
        bits[rows, _pick(bits == 1, rng)] *= 1 - drop
        bits[rows, absent] |= add
        codes[toggle == 1] = _toggle_vertex(codes[toggle == 1], live[toggle == 1], rng)
        return codes


def _toggle_vertex(codes: Codes, live: Mask, rng: np.random.Generator) -> Codes:
    """Pick a vertex. If it is unused, wire it in; if not, drop it and join what it joined."""
    rows, vertex = np.arange(len(codes)), rng.integers(1, _OUTPUT, len(codes))
    matrices, added, dropped = _matrices(codes), codes.copy(), codes.copy()
    for ends, others in ((_SOURCES, _TARGETS), (_TARGETS, _SOURCES)):
        added[rows, _pick((ends == vertex[:, None]) & live[:, others], rng)] = 1
    added[rows, _BITS + vertex - 1] = rng.integers(len(OPERATIONS), size=len(rows))
    dropped[:, :_BITS] |= (
        matrices[:, vertex, rows].T[:, _SOURCES] & matrices[vertex, :, rows][:, _TARGETS]
    )
    dropped[:, :_BITS] *= vertex[:, None] != _SOURCES
    return np.where(live[rows, vertex, None], dropped, added)


def spell_arrays(vertices: Codes, adjacency: Codes, ops: Codes) -> Codes:
    """Codes of cells with `(n,)` vertices, in the corner of `(n, 7, 7)` and start of `(n, 5)`."""
    last = vertices[:, None].astype(np.int8) - 1
    into_output = np.take_along_axis(adjacency, last[:, :, None], axis=2)[:, _SOURCES, 0]
    inner = adjacency[:, _SOURCES, _TARGETS] * (last > _TARGETS)
    return np.hstack([np.where(_TARGETS == _OUTPUT, into_output, inner), np.maximum(ops, 0)])


def _matrices(codes: Codes) -> Mask:
    """`(7, 7, n)`, so that every step of a graph algorithm runs over all the cells at once."""
    matrices = np.zeros((MAX_VERTICES, MAX_VERTICES, len(codes)), dtype=bool)
    matrices[_SOURCES, _TARGETS] = codes[:, :_BITS].T
    return matrices


def _pick(allowed: Mask, rng: np.random.Generator) -> Codes:
    """A random allowed column of each row."""
    return (rng.random(allowed.shape) * allowed).argmax(axis=1)


def _size_traits(matrices: Mask, uses: Mask) -> Array:
    """How large the network is, by the benchmark's rule for channels, rounding aside.

    Vertices that feed the output share its channels; any other is as wide as its widest reader.
    """
    widths = np.zeros(matrices.shape[1:])
    concatenated = matrices[1:-1, -1]
    widths[1:-1] = concatenated / np.maximum(concatenated.sum(axis=0), 1)
    for v in range(_INNER, 1, -1):
        widths = np.maximum(widths, matrices[:, v] * widths[v])
    widths[-1] = 1
    weights = (uses * widths[1:-1] ** 2).sum(axis=1)
    projections = (matrices[0] * widths).sum(axis=0)  # the input reaches each through a 1x1
    size = 9 * weights[0] + weights[1] + projections
    return np.vstack([weights, projections, size, np.log(size), concatenated.sum(axis=0)])


@functools.cache
def _relabellings() -> Array:
    """`(dim, 120)`: the place of each digit under every order of the inner vertices."""
    places = dict(zip([*_EDGES, *range(1, _OUTPUT)], NasBench101().places.tolist(), strict=True))
    orders = [(0, *order, _OUTPUT) for order in itertools.permutations(range(1, _OUTPUT))]
    edges = [[places.get((new[i], new[j]), _BACKWARDS) for new in orders] for i, j in _EDGES]
    return np.array(edges + [[places[new[v]] for new in orders] for v in range(1, _OUTPUT)])


@functools.cache
def _wirings() -> tuple[Codes, Codes]:
    """The numbers of the cells that use only operation 0, and how many ways each can be filled."""
    masks = np.arange(2**_BITS, dtype=np.int32)
    masks = masks[np.bitwise_count(masks) <= MAX_EDGES]
    bits = 2 ** np.arange(_BITS)[::-1]
    for v in range(1, _OUTPUT):  # nothing needs pruning if all that is fed also feeds
        fed, feeds = (masks & int(bits[ends == v].sum()) > 0 for ends in (_TARGETS, _SOURCES))
        masks = masks[fed == feeds]
    space = NasBench101()
    numbers, valid = space.number_all(space.digits(masks.astype(np.int64) * 3**_INNER))
    wirings = np.unique(numbers[valid])
    return wirings, 3 ** live_vertices(_matrices(space.digits(wirings)))[1:-1].sum(axis=0)


def checked(matrix: Any, ops: Sequence[str], prune: bool = False) -> Cell101:
    """A well-formed cell. Pruning drops the vertices on no path from the input to the output."""
    ops = tuple(ops)
    square = np.array(matrix, dtype=object)
    if len(ops) < 2 or square.shape != (len(ops), len(ops)):
        raise ValueError(f"the matrix has shape {square.shape}: give a row and column for each op")
    if not np.isin(square, (0, 1)).all() or np.tril(square).any():
        raise ValueError("the matrix must hold only 0 and 1, with every 1 above the diagonal")
    if prune:
        kept = live_vertices(square.astype(bool)[:, :, None])[:, 0]
        kept[[0, -1]] = True
        square, ops = square[kept][:, kept], tuple(itertools.compress(ops, kept))
    if (ops[0], ops[-1]) != ("input", "output") or not set(ops[1:-1]) <= set(OPERATIONS):
        raise ValueError(f"ops are {ops}: give 'input', then any of {OPERATIONS}, then 'output'")
    if len(ops) > MAX_VERTICES:
        raise ValueError(f"the cell has {len(ops)} vertices, and the limit is {MAX_VERTICES}")
    return Cell101(tuple(map(tuple, square.astype(int).tolist())), ops)


def _md5(value: object) -> str:
    return hashlib.md5(str(value).encode(), usedforsecurity=False).hexdigest()
