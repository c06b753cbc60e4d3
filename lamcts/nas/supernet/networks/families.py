"""Finds the network for an architecture, or the supernet for a space."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lamcts.nas.spaces.base import ArchitectureSpace
from lamcts.nas.spaces.nasbench101 import Cell101, NasBench101
from lamcts.nas.spaces.nasbench201 import OPERATIONS, Cell201, NasBench201, spell_cell
from lamcts.nas.spaces.nasnet import NasNet, NasNetCells, read_cells
from lamcts.nas.supernet.networks import nasbench101, nasbench201, nasnet
from lamcts.nas.supernet.networks.base import Mask, Network, Shape
from lamcts.nas.supernet.seeds import seeded


class Family(NamedTuple):
    space: Any
    architecture: Any
    builder: Any
    read: Callable[[Any], Any]  # from JSON, keeping the spelling that the weights belong to


def _read_201(text: str) -> Cell201:
    return Cell201(tuple(OPERATIONS[op] for op in spell_cell(text)))


FAMILIES = {
    "nasbench101": Family(NasBench101, Cell101, nasbench101, lambda data: NasBench101().read(data)),
    "nasbench201": Family(NasBench201, Cell201, nasbench201, _read_201),
    "nasnet": Family(NasNet, NasNetCells, nasnet, read_cells),
}


def kind_of(architecture: Any) -> str:
    for kind, family in FAMILIES.items():
        if isinstance(architecture, family.architecture):
            return kind
    raise TypeError(
        f"{architecture!r:.80} is not an architecture: pass a Cell101, Cell201 or NasNetCells"
    )


def build_network(architecture: Any, shape: Shape | None = None, seed: int = 0) -> Network:
    """An untrained network: by default, of the size that was published for CIFAR-10."""
    builder = FAMILIES[kind_of(architecture)].builder
    with seeded(seed):
        network = builder.network(architecture, shape or builder.PUBLISHED)
    network.architecture = architecture
    return network


def build_supernet(space: ArchitectureSpace, shape: Shape, seed: int = 0) -> Network:
    if not isinstance(space, NasNet | NasBench201):
        raise TypeError(f"{type(space).__name__} has no supernet: pass NasNet() or NasBench201()")
    with seeded(seed):
        return FAMILIES[space.kind].builder.supernet(space, shape)


def mask_of(architecture: Any) -> Mask:
    """What turns its space's supernet into this architecture."""
    return FAMILIES[kind_of(architecture)].builder.mask(architecture)
