"""The network of a LaNAS code, and its supernet."""

import itertools
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from lamcts.nas.spaces.nasnet import KINDS, OPERATIONS, NasNet, NasNetCell, NasNetCells
from lamcts.nas.supernet.networks.base import Branch, Mask, Network, Node, Route, Shape
from lamcts.nas.supernet.networks.layers import Halve, conv_norm, relu_conv_norm, separable

PUBLISHED = Shape(channels=128, cells=24)

_LAYERS = {
    "sep_conv_3x3": lambda width, stride: separable(width, 3, stride),
    "max_pool_3x3": lambda width, stride: nn.MaxPool2d(3, stride, 1),
    "skip_connect": lambda width, stride: nn.Identity() if stride == 1 else Halve(width, width),
    "sep_conv_5x5": lambda width, stride: separable(width, 5, stride),
}


class _Wiring(NamedTuple):
    """The (input, operation) pairs of each node, and the nodes that are concatenated."""

    nodes: Sequence[Sequence[tuple[int, int]]]
    outputs: Sequence[int]


def network(cells: NasNetCells, shape: Shape) -> Network:
    return _Network({k: _Wiring(c.nodes, c.outputs) for k, c in _by_kind(cells).items()}, shape)


def supernet(space: NasNet, shape: Shape) -> Network:
    nodes = range(space.nodes)
    pairs = [list(itertools.product(range(node + 2), range(len(OPERATIONS)))) for node in nodes]
    return _Network(dict.fromkeys(KINDS, _Wiring(pairs, nodes)), shape)


def mask(cells: NasNetCells) -> Mask:
    keys: list[Hashable] = []
    for kind, cell in _by_kind(cells).items():
        keys += [(kind, node, pair) for node, pairs in enumerate(cell.nodes) for pair in pairs]
        keys += [(kind, node, "output") for node in cell.outputs]
    return frozenset(keys)


def _by_kind(cells: NasNetCells) -> dict[str, NasNetCell]:
    return dict(zip(KINDS, (cells.normal, cells.reduction), strict=True))


class _Network(Network):
    def __init__(self, wirings: Mapping[str, _Wiring], shape: Shape) -> None:
        cells: list[_Cell] = []
        widths = [3 * shape.channels] * 2
        for n in range(shape.cells):
            cells.append(_Cell(wirings[KINDS[shape.reduces(n)]], shape, n, *widths[-2:]))
            widths.append(cells[-1].width)
        super().__init__(shape, conv_norm(shape.colours, widths[0], 3), cells)
        self._outputs = [[(cell.kind, node, "output") for node in cell.outputs] for cell in cells]

    def costs(self) -> Counter[Hashable]:
        """An output node also widens the 1x1 convolutions, or the classifier, that read it."""
        costs, shape = super().costs(), self.shape
        widths = [shape.width(n) for n in range(shape.cells)]
        for n, keys in enumerate(self._outputs):
            readers = sum(widths[n + 1 : n + 3]) or len(shape.classes)
            costs.update(dict.fromkeys(keys, widths[n] * readers))
        return costs


class _Cell(nn.Module):
    def __init__(self, wiring: _Wiring, shape: Shape, number: int, before: int, last: int) -> None:
        super().__init__()
        width, reduces = shape.width(number), shape.reduces(number)
        self.kind, self.outputs = KINDS[reduces], wiring.outputs
        self.width = width * len(wiring.outputs)
        larger = shape.reduces(number - 1)
        self.fit_before = Halve(before, width) if larger else relu_conv_norm(before, width, 1)
        self.fit_last = relu_conv_norm(last, width, 1)

        def branch(node: int, source: int, op: int) -> Branch:
            layer = _LAYERS[OPERATIONS[op]](width, 2 if reduces and source < 2 else 1)
            return Branch((self.kind, node, (source, op)), source, layer)

        self.nodes = nn.ModuleList(
            Node(branch(node, *pair) for pair in pairs) for node, pairs in enumerate(wiring.nodes)
        )

    def forward(self, before: Tensor, last: Tensor, route: Route) -> Tensor:
        states = [self.fit_before(before), self.fit_last(last)]
        for node in self.nodes:
            states.append(node(states, route))
        # To the layers that read them, zeros are the same as channels that are not there.
        outputs = [
            state if route.takes((self.kind, node, "output")) else torch.zeros_like(state)
            for node, state in enumerate(states[2:])
            if node in self.outputs
        ]
        return torch.cat(outputs, dim=1)
