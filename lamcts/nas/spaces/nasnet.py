"""The NASNet-style cells of LaNAS (Wang et al., 2021): each node sums two operations."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.checks import check_count, check_flag
from lamcts.nas.spaces.base import ArchitectureSpace, Codes

OPERATIONS = ("sep_conv_3x3", "max_pool_3x3", "skip_connect", "sep_conv_5x5")
KINDS = ("normal", "reduction")
MAX_NODES = 12

_OPS = len(OPERATIONS)


@dataclass(frozen=True)
class NasNetCell:
    """Two (input, operation) pairs a node. Inputs 0 and 1 are the cell's, and k + 2 is node k."""

    nodes: tuple[tuple[tuple[int, int], ...], ...]

    @classmethod
    def from_code(cls, code: Sequence[int] | Codes) -> Self:
        """From LaNAS's code: two operations for each node, and then two inputs for each node."""
        digits = np.array(code)
        if digits.ndim != 1 or digits.dtype.kind not in "iu" or len(digits) % 4:
            raise ValueError(f"{code!r:.120} is not a code: give four integers for each node")
        ops, inputs = digits.reshape(2, -1, 2).tolist()
        for node in range(len(ops)):
            if not all(0 <= op < _OPS for op in ops[node]):
                raise ValueError(f"node {node} has operations {ops[node]}: use 0 to {_OPS - 1}")
            if not all(0 <= source < node + 2 for source in inputs[node]):
                raise ValueError(f"node {node} has inputs {inputs[node]}: use 0 to {node + 1}")
        nodes = zip(inputs, ops, strict=True)
        return cls(tuple(tuple(sorted(zip(*node, strict=True))) for node in nodes))

    @property
    def code(self) -> list[int]:
        return [pair[side] for side in (1, 0) for node in self.nodes for pair in node]

    @property
    def outputs(self) -> list[int]:
        """The nodes that no other reads, which the cell concatenates."""
        read = {source - 2 for node in self.nodes for source, _ in node}
        return [node for node in range(len(self.nodes)) if node not in read]

    def __str__(self) -> str:
        names = ["in0", "in1", *(f"n{node}" for node in range(len(self.nodes)))]
        lines = [
            f"n{node} = " + " + ".join(f"{OPERATIONS[op]}({names[i]})" for i, op in pairs)
            for node, pairs in enumerate(self.nodes)
        ]
        return "\n".join([*lines, f"out = concat({', '.join(f'n{n}' for n in self.outputs)})"])


@dataclass(frozen=True)
class NasNetCells:
    """The cell that keeps the resolution, and the one that halves it."""

    normal: NasNetCell
    reduction: NasNetCell

    def __str__(self) -> str:
        cells = zip(KINDS, (self.normal, self.reduction), strict=True)
        return "\n".join(f"{kind} cell:\n{cell}".replace("\n", "\n  ") for kind, cell in cells)


def read_cells(x: Any) -> NasNetCells:
    """From one code for both cells, or a dict with a `normal` and a `reduction` code."""
    if isinstance(x, NasNetCells):
        x = {"normal": x.normal.code, "reduction": x.reduction.code}
    if not isinstance(x, Mapping):
        x = dict.fromkeys(KINDS, x)
    if set(x) != set(KINDS):
        raise ValueError(f"{x!r:.120} is not a pair of cells: give a normal and a reduction code")
    return NasNetCells(*(NasNetCell.from_code(x[kind]) for kind in KINDS))


_LANET_OPERATIONS = [2, 2, 0, 2, 1, 2, 0, 2, 2, 3, 2, 1, 2, 0]
_LANET_INPUTS = [0, 1, 1, 1, 2, 1, 1, 0, 3, 4, 3, 0, 3, 1]
LANET = read_cells(_LANET_OPERATIONS + _LANET_INPUTS)


class NasNet(ArchitectureSpace):
    """Pairs of cells in which the two branches of a node differ. `f` receives `NasNetCells`.

    The order of a node's branches makes no difference. The order of the nodes does, because a
    supernet has weights for each position.

    Args:
        nodes: In each cell.
        shared: Use one code for both cells, as LaNet does.
    """

    kind = "nasnet"

    def __init__(self, nodes: int = 5, shared: bool = False) -> None:
        check_count("nodes", nodes, most=MAX_NODES)
        check_flag("shared", shared)
        self.nodes, self.shared = nodes, shared
        super().__init__(
            {
                f"{kind} {role} {node}{branch}": _OPS if role == "op" else node + 2
                for kind in (("cell",) if shared else KINDS)
                for role in ("op", "input")
                for node in range(nodes)
                for branch in "ab"
            }
        )

    def read(self, x: Any) -> NasNetCells:
        cells = read_cells(x)
        for cell in (cells.normal, cells.reduction):
            if len(cell.nodes) != self.nodes:
                raise ValueError(f"a cell has {len(cell.nodes)} nodes: this space has {self.nodes}")
        return cells

    def dump(self, x: NasNetCells) -> dict[str, list[int]]:
        return {"normal": x.normal.code, "reduction": x.reduction.code}

    def describe(self) -> dict[str, Any]:
        return {"kind": self.kind, "nodes": self.nodes, "shared": self.shared}

    def objection(self, x: NasNetCells) -> str | None:
        if self.shared and x.normal != x.reduction:
            return "the two cells differ, and this space shares one code"
        if any(a == b for a, b in x.normal.nodes + x.reduction.nodes):
            return "a node has the same operation on the same input twice"
        return None

    def key(self, x: NasNetCells) -> Hashable:
        return x

    def keys(self, codes: Codes) -> list[Hashable]:
        return [code.tobytes() for code in codes.astype(np.int8)]

    def spell(self, x: NasNetCells) -> Codes:
        return np.array(x.normal.code + ([] if self.shared else x.reduction.code))

    def build(self, code: Codes) -> NasNetCells:
        cells = [NasNetCell.from_code(cell) for cell in code.reshape(-1, 4 * self.nodes)]
        return NasNetCells(cells[0], cells[-1])

    def standardise(self, codes: Codes) -> tuple[Codes, Mask]:
        ops, inputs = self._unpack(codes)
        branches = np.sort(inputs * _OPS + ops)
        standard = np.stack([branches % _OPS, branches // _OPS], axis=2).reshape(codes.shape)
        return standard, (branches[..., 0] != branches[..., 1]).all(axis=(1, 2))

    def traits(self, codes: Codes) -> Array:
        """Which operation is in which node and on which kind of input, and the cell's outline."""
        ops, inputs = self._unpack(codes)
        uses = (ops[..., None] == np.arange(_OPS)).astype(float)
        reads = inputs[..., None] == np.arange(self.nodes + 2)
        origins = np.minimum(inputs, 2)[..., None] == np.arange(3)
        outputs = ~reads.any(axis=(2, 3))[..., 2:]
        depths = np.zeros((*ops.shape[:2], self.nodes + 2))
        for node in range(self.nodes):
            depths[..., node + 2] = 1 + np.take_along_axis(depths, inputs[:, :, node], 2).max(
                axis=2
            )
        groups = [
            uses.sum(axis=3),
            uses.sum(axis=(2, 3)),
            np.einsum("ncvbo,ncvbi->ncoi", uses, origins),
            np.einsum("ncvbo,ncv->nco", uses, outputs),
            origins.sum(axis=(2, 3)),
            outputs,
            outputs.sum(axis=2),
            depths.max(axis=2),
        ]
        return np.hstack(
            [group.reshape(len(codes), math.prod(group.shape[1:])) for group in groups]
        )

    def _unpack(self, codes: Codes) -> tuple[Codes, Codes]:
        """The operations and the inputs, each `(n, cells, nodes, 2)`."""
        cells = codes.reshape(len(codes), 1 if self.shared else 2, 2, self.nodes, 2)
        return cells[:, :, 0], cells[:, :, 1]
