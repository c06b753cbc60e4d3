"""Scoring architectures with shared weights: one-shot, and few-shot (Zhao et al., 2021)."""

import copy
import functools
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from lamcts.checks import check_count
from lamcts.nas.spaces.base import ArchitectureSpace
from lamcts.nas.supernet.data.splits import Data
from lamcts.nas.supernet.networks.base import Mask, Network, Shape
from lamcts.nas.supernet.networks.families import build_supernet, mask_of
from lamcts.nas.supernet.seeds import seeded
from lamcts.nas.supernet.training.files import FilePath
from lamcts.nas.supernet.training.identity import digest
from lamcts.nas.supernet.training.loop import (
    BATCH,
    Device,
    batches,
    fraction_right,
    sample_batches,
    train,
)
from lamcts.nas.supernet.training.recipe import Recipe

Part = tuple[int, ...]  # the operation on each link that has been split

MAX_LINKS = 3
_SCORING = threading.Lock()  # statistics are recomputed in place, and an executor may use threads


@dataclass(frozen=True, eq=False)
class Supernet:
    """An `f` for `optimize`: the validation accuracy of an architecture with the shared weights.

    It holds no test image.

    Attributes:
        networks: The whole supernet at `()`, and a sub-supernet for each part of the space.
        links: Those that have been split, by their names in `space.names`.
        digest: Differs if anything that went into the weights does.
    """

    space: ArchitectureSpace
    networks: dict[Part, Network] = field(repr=False)
    links: tuple[str, ...]
    calibration: list[Tensor] = field(repr=False)
    validation: list[Any] = field(repr=False)
    digest: str

    def __call__(self, architecture: Any) -> float:
        architecture = self.space.read(architecture)
        if objection := self.space.objection(architecture):
            raise ValueError(objection)
        network = self.network_for(tuple(self.space.spell(architecture)[self.columns].tolist()))
        masked, device = _Masked(network, mask_of(architecture)), network.mean.device
        with _SCORING:
            update_bn(self.calibration, masked, device)
            return fraction_right(masked, self.validation, device)

    @property
    def columns(self) -> list[int]:
        return [self.space.names.index(link) for link in self.links]

    def network_for(self, part: Part) -> Network:
        """A part too rare to have been trained on falls to the supernet that it was split from."""
        return self.networks[part] if part in self.networks else self.network_for(part[:-1])

    def split(
        self,
        data: Data,
        recipe: Recipe,
        links: int | Sequence[str] = 1,
        *,
        seed: int = 0,
        folder: FilePath | None = None,
        progress: bool = False,
    ) -> Self:
        """A few-shot supernet: a copy for each operation on `links`, trained on by `recipe`.

        `links` are names, or how many to take in the space's order. This supernet stays as it is.
        """
        links = choose_links(self.space, links, self.links)
        lineage = digest(self.digest, links, data.digest, recipe, seed)
        split = replace(self, networks=dict(self.networks), links=links, digest=lineage)
        drawn = self.space.draw(20_000, np.random.default_rng(0))
        parts = [tuple(part) for part in np.unique(drawn[:, split.columns], axis=0).tolist()]
        for number, part in enumerate(parts, start=1):
            split.networks[part] = network = copy.deepcopy(self.network_for(part))
            title = progress and f"sub-supernet {number}/{len(parts)}"
            split._train(part, data, recipe, seed, folder, network.mean.device, title)
        return split

    def masks(self, part: Part, rng: np.random.Generator) -> Iterator[Mask]:
        """Those of uniformly random architectures in a part of the space."""
        while True:
            codes = self.space.draw(256, rng)
            for code in codes[(codes[:, self.columns] == part).all(axis=1)]:
                yield mask_of(self.space.build(code))

    def _train(
        self,
        part: Part,
        data: Data,
        recipe: Recipe,
        seed: int,
        folder: FilePath | None,
        device: Device,
        progress: bool | str,
    ) -> None:
        name = "-".join(map(str, ["supernet", self.digest, *part]))
        train(
            self.networks[part],
            data,
            recipe,
            seed=seed,
            checkpoint=None if folder is None else Path(folder, f"{name}.npz"),
            device=device,
            progress=progress,
            masks=functools.partial(self.masks, part),
            lineage=name,
        )
        self.networks[part].zero_grad()


def train_supernet(
    space: ArchitectureSpace,
    data: Data,
    shape: Shape,
    recipe: Recipe,
    *,
    seed: int = 0,
    folder: FilePath | None = None,
    device: Device = None,
    progress: bool = False,
) -> Supernet:
    """A one-shot supernet, trained with a new random architecture for every batch.

    Checkpoints in `folder` are named after what went into them, so the same call resumes.
    """
    if len(data.validation) == 0:
        raise ValueError("the data has no validation images to score on: pass it unmerged")
    network = build_supernet(space, shape, seed)
    with seeded(seed):
        calibration = sample_batches(data.train, BATCH)
    lineage = digest(space.describe(), shape, data.digest, recipe, seed)
    validation = list(batches(data.validation))
    supernet = Supernet(space, {(): network}, (), calibration, validation, lineage)
    supernet._train((), data, recipe, seed, folder, device, progress and "supernet")
    return supernet


def choose_links(
    space: ArchitectureSpace, links: int | Sequence[str], before: tuple[str, ...] = ()
) -> tuple[str, ...]:
    """The links that were split `before`, and then the new ones."""
    free = [name for name in space.names if "op" in name.split() and name not in before]
    if isinstance(links, str) or not isinstance(links, Sequence):
        check_count("links", links, most=min(MAX_LINKS - len(before), len(free)))
        return (*before, *free[: int(links)])
    if not links or len(set(links).intersection(free)) < len(links):
        raise ValueError(f"links={links!r}: choose different ones from {', '.join(free)}")
    check_count("links", len(links), most=MAX_LINKS - len(before))
    return (*before, *links)


class _Masked(nn.Module):
    def __init__(self, network: Network, mask: Mask) -> None:
        super().__init__()
        self.network, self.mask = network, mask

    def forward(self, images: Tensor) -> Tensor:
        return self.network(images, self.mask)
