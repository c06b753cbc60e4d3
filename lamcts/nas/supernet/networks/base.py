"""What all networks share: a stem, a row of cells whose nodes sum branches, and a classifier."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from lamcts.checks import check_count

Mask = frozenset[Hashable]


@dataclass(frozen=True)
class Shape:
    """All that a network needs besides its architecture.

    Attributes:
        channels: Of the first cells. Resolution halves and channels double twice, at the thirds.
        cells: How many there are in all.
        colours: The channels of an image.
        classes: The name of each output.
    """

    channels: int
    cells: int
    colours: int = 3
    classes: tuple[str, ...] = tuple("0123456789")

    def __post_init__(self) -> None:
        check_count("channels", self.channels, most=4096)
        check_count("cells", self.cells, least=3, most=300)
        check_count("colours", self.colours)
        if not isinstance(self.classes, tuple) or len(self.classes) < 2:
            raise ValueError(f"classes={self.classes!r}: pass a tuple of two or more names")

    def reduces(self, cell: int) -> bool:
        return cell in (self.cells // 3, 2 * self.cells // 3)

    def width(self, cell: int) -> int:
        return self.channels * 2 ** sum(map(self.reduces, range(cell + 1)))


class Route(NamedTuple):
    """The branches that a pass takes (None for all), and the chance of dropping each."""

    mask: Mask | None = None
    drop: float = 0

    def takes(self, key: Hashable) -> bool:
        return self.mask is None or key in self.mask


class Branch(nn.Module):
    """One operation on one link. Masks know it by its `key`."""

    def __init__(self, key: Hashable, source: int, operation: nn.Module) -> None:
        super().__init__()
        self.key, self.source, self.operation = key, source, operation


class Node(nn.Module):
    def __init__(self, branches: Iterable[Branch]) -> None:
        super().__init__()
        self.branches: Any = nn.ModuleList(branches)

    def forward(self, states: Sequence[Tensor], route: Route) -> Tensor:
        taken = [branch for branch in self.branches if route.takes(branch.key)]
        if not taken:
            return torch.zeros_like(states[0])
        terms = []
        for branch in taken:
            term = branch.operation(states[branch.source])
            droppable = len(taken) > 1 and not isinstance(branch.operation, nn.Identity)
            terms.append(drop_path(term, route.drop) if droppable else term)
        return sum(terms[1:], terms[0])


def drop_path(images: Tensor, chance: float) -> Tensor:
    """Zero some images of the batch, and scale up the others to keep the mean."""
    if not chance:
        return images
    return images * functional.dropout(images.new_ones(len(images), 1, 1, 1), chance)


class Network(nn.Module):
    """Maps float images `(n, colours, height, width)` to logits `(n, classes)`.

    It standardises the images itself, so its weights are all that is needed to use it. Each of
    `cells` is called with the outputs of the two before it and a `Route`, and has a `width`.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(
        self, shape: Shape, stem: nn.Module, cells: Sequence[Any], finish: Sequence[nn.Module] = ()
    ) -> None:
        super().__init__()
        self.shape = shape
        self.architecture: Any = None  # which a supernet does not have
        self.register_buffer("mean", torch.zeros(shape.colours, 1, 1))
        self.register_buffer("deviation", torch.ones(shape.colours, 1, 1))
        self.stem, self.cells = stem, nn.ModuleList(cells)
        classifier = nn.Linear(cells[-1].width, len(shape.classes))
        self.head = nn.Sequential(*finish, nn.AdaptiveAvgPool2d(1), nn.Flatten(), classifier)
        self._tap = 2 * shape.cells // 3
        self.tap_width: int = cells[self._tap].width

    def forward(self, images: Tensor, mask: Mask | None = None) -> Tensor:
        return self.tapped(images, Route(mask))[0]

    def tapped(self, images: Tensor, route: Route) -> tuple[Tensor, Tensor]:
        """The logits, and the features after the second reduction for an auxiliary head."""
        images = (images - self.mean) / self.deviation
        before = last = self.stem(images).contiguous(memory_format=torch.channels_last)
        for number, cell in enumerate(self.cells):
            before, last = last, cell(before, last, route)
            if number == self._tap:
                tap = last
        return self.head(last), tap

    def costs(self) -> Counter[Hashable]:
        """The parameters that each key of a mask brings with it."""
        costs: Counter[Hashable] = Counter()
        for module in self.modules():
            if isinstance(module, Branch):
                costs[module.key] += count_parameters(module)
        return costs


def count_parameters(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())
