"""The network of NAS-Bench-201, and its supernet."""

import itertools

from torch import Tensor, nn

from lamcts.nas.spaces.nasbench201 import EDGES, OPERATIONS, Cell201, NasBench201, spell_cell
from lamcts.nas.supernet.networks.base import Branch, Mask, Network, Node, Route, Shape
from lamcts.nas.supernet.networks.layers import conv, conv_norm, relu_conv_norm

PUBLISHED = Shape(channels=16, cells=15)

_LAYERS = {
    "skip_connect": lambda width: nn.Identity(),
    "nor_conv_1x1": lambda width: relu_conv_norm(width, width, 1),
    "nor_conv_3x3": lambda width: relu_conv_norm(width, width, 3),
    "avg_pool_3x3": lambda width: nn.AvgPool2d(3, 1, 1, count_include_pad=False),
}


def network(cell: Cell201, shape: Shape) -> Network:
    return _network(mask(cell), shape)


def supernet(space: NasBench201, shape: Shape) -> Network:
    return _network(frozenset(itertools.product(EDGES, OPERATIONS)), shape)


def mask(cell: Cell201) -> Mask:
    return frozenset(zip(EDGES, (OPERATIONS[op] for op in spell_cell(cell)), strict=True))


def _network(keys: Mask, shape: Shape) -> Network:
    cells = [_Cell(keys, shape.width(n), shape.reduces(n)) for n in range(shape.cells)]
    finish = [nn.BatchNorm2d(cells[-1].width), nn.ReLU()]
    return Network(shape, conv_norm(shape.colours, shape.channels, 3), cells, finish)


class _Cell(nn.Module):
    def __init__(self, keys: Mask, width: int, reduces: bool) -> None:
        super().__init__()
        self.width = width
        self.reduction = _Residual(width // 2, width) if reduces else nn.Identity()
        self.nodes = nn.ModuleList(
            Node(
                Branch(((i, j), op), i, layer(width))
                for i in range(j)
                for op, layer in _LAYERS.items()
                if ((i, j), op) in keys
            )
            for j in (1, 2, 3)
        )

    def forward(self, _: Tensor, last: Tensor, route: Route) -> Tensor:
        states = [self.reduction(last)]
        for node in self.nodes:
            states.append(node(states, route))
        return states[-1]


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.main = relu_conv_norm(inputs, outputs, 3, 2) + relu_conv_norm(outputs, outputs, 3)
        self.shortcut = nn.Sequential(nn.AvgPool2d(2, ceil_mode=True), conv(inputs, outputs, 1))

    def forward(self, images: Tensor) -> Tensor:
        return self.main(images) + self.shortcut(images)
