"""The network of NAS-Bench-101."""

from typing import Any

import torch
from torch import Tensor, nn

from lamcts.checks import check_count
from lamcts.nas.spaces.nasbench101 import MAX_VERTICES, Cell101, NasBench101
from lamcts.nas.supernet.networks.base import Branch, Network, Node, Route, Shape, drop_path
from lamcts.nas.supernet.networks.layers import conv_norm_relu

PUBLISHED = Shape(channels=128, cells=9)


def network(cell: Cell101, shape: Shape) -> Network:
    check_count("channels", shape.channels, least=MAX_VERTICES - 2)
    # The order of the vertices decides which get the odd channels, so take the table's order.
    space = NasBench101()
    cell = space.read(cell)
    if objection := space.objection(cell):
        raise ValueError(objection)
    cells = [
        _Cell(cell, shape.width(max(n - 1, 0)), shape.width(n), shape.reduces(n))
        for n in range(shape.cells)
    ]
    return Network(shape, conv_norm_relu(shape.colours, shape.channels, 3), cells)


class _Cell(nn.Module):
    """A vertex sums its inputs, except that the output concatenates the inner vertices."""

    def __init__(self, cell: Cell101, inputs: int, width: int, reduces: bool) -> None:
        super().__init__()
        self.width, edges, output = width, cell.edges, len(cell.ops) - 1
        self.joined = [i for i, j in edges if i > 0 and j == output]
        widths = _widths(edges, self.joined, output, width)

        def link(i: int, j: int) -> Branch:
            fit = _Truncate(widths[j]) if i else conv_norm_relu(inputs, widths[j], 1)
            return Branch((i, j), i, fit)

        self.pool = nn.MaxPool2d(2, ceil_mode=True) if reduces else nn.Identity()
        inner = range(1, output)
        self.sums = nn.ModuleList(Node(link(i, j) for i, j in edges if j == v) for v in inner)
        self.operations = nn.ModuleList(_operation(cell.ops[v], widths[v]) for v in inner)
        self.shortcut: Any = conv_norm_relu(inputs, width, 1) if (0, output) in edges else None

    def forward(self, _: Tensor, last: Tensor, route: Route) -> Tensor:
        states = [self.pool(last)]
        for total, operation in zip(self.sums, self.operations, strict=True):
            states.append(operation(total(states, route)))
        if not self.joined:
            return self.shortcut(states[0])
        joined = torch.cat([states[v] for v in self.joined], dim=1)
        if self.shortcut is None:
            return joined
        return drop_path(joined, route.drop) + self.shortcut(states[0])


def _widths(
    edges: list[tuple[int, int]], joined: list[int], output: int, width: int
) -> dict[int, int]:
    """The `joined` vertices share the channels. Any other has as many as its widest reader."""
    widths = {v: width // len(joined) + (n < width % len(joined)) for n, v in enumerate(joined)}
    for v in range(output - 1, 0, -1):
        if v not in widths:
            widths[v] = max(widths[j] for i, j in edges if i == v)
    return widths


def _operation(name: str, width: int) -> nn.Module:
    if name == "maxpool3x3":
        return nn.MaxPool2d(3, 1, 1)
    return conv_norm_relu(width, width, 3 if name == "conv3x3-bn-relu" else 1)


class _Truncate(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, images: Tensor) -> Tensor:
        return images[:, : self.width]
