"""Training that can be killed and resumed, and measuring the result."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn
from torch.utils.data import DataLoader
from tqdm import tqdm

from lamcts.nas.supernet.data.images import Inputs
from lamcts.nas.supernet.data.splits import Data
from lamcts.nas.supernet.networks.base import Mask, Network
from lamcts.nas.supernet.seeds import seeded
from lamcts.nas.supernet.training import files
from lamcts.nas.supernet.training.identity import digest
from lamcts.nas.supernet.training.learner import Learner
from lamcts.nas.supernet.training.recipe import Recipe

Device = str | torch.device | None

BATCH = 256  # when nothing is learnt


def choose_device(device: Device = None) -> torch.device:
    if device is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError) as error:  # a build without CUDA asserts
        raise ValueError(f"device={device!r} cannot be used ({error!s:.200}): try 'cpu'") from None


def train(
    network: Network,
    data: Data,
    recipe: Recipe | None = None,
    *,
    seed: int = 0,
    checkpoint: files.FilePath | None = None,
    device: Device = None,
    progress: bool | str = False,
    masks: Callable[[np.random.Generator], Iterator[Mask]] | None = None,
    lineage: str = "",
) -> list[float]:
    """Train `network` in place on `data.train`, and return the mean loss of each epoch.

    Args:
        checkpoint: A file that is written after each epoch. If it exists, training goes on from
            there, to the weights that it would have reached without the break.
        device: By default a CUDA GPU if there is one. The network is left there.
        progress: True, or a title, shows a bar.
        masks: For a supernet: gives a mask for each batch.
        lineage: For a supernet: what else sets its checkpoint apart from others.
    """
    recipe, device = recipe or Recipe(), choose_device(device)
    _fit_to(network, data)
    inputs = Inputs(data.train, recipe.transform)
    batch = min(recipe.batch, len(inputs))
    loader = DataLoader(inputs, batch, shuffle=True, drop_last=True, num_workers=recipe.loaders)
    steps = recipe.epochs * len(loader)
    with seeded(seed, 0):
        learner = Learner(network, recipe, steps, device)
    identity = digest(network.architecture, network.shape, lineage, data.digest, recipe, seed)
    losses = _resume(learner, checkpoint, identity)
    title = progress if isinstance(progress, str) else "training"
    done = len(losses) * len(loader)
    with tqdm(desc=title, total=steps, initial=done, disable=not progress, file=sys.stderr) as bar:
        for epoch in range(len(losses) + 1, recipe.epochs + 1):
            with seeded(seed, epoch) as rng:
                chosen = masks(rng) if masks else itertools.repeat(None)
                losses.append(_epoch(learner, loader, chosen, bar))
            if checkpoint is not None:
                numbers, tensors = learner.state()
                header = numbers | {"identity": identity, "losses": losses}
                files.write(checkpoint, "checkpoint", header, tensors)
    if recipe.average:
        learner.adopt_average()
    if masks is None:  # augmentation, drop-path and averaging all leave statistics that are off
        with seeded(seed, 0):
            update_bn(sample_batches(data.train, 8 * BATCH), network, device)
    network.eval()
    return losses


def accuracy(network: Network, images: Any) -> float:
    """The fraction that is classified rightly, of a part of the data such as `data.test`."""
    return fraction_right(network, batches(images), network.mean.device)


def batches(images: Any) -> Iterable[Any]:
    return DataLoader(Inputs(images), BATCH, generator=torch.Generator())


@torch.no_grad()
def fraction_right(network: nn.Module, labelled: Iterable[Any], device: torch.device) -> float:
    network.eval()
    hits = [network(images.to(device)).argmax(dim=1).cpu() == y for images, y in labelled]
    return torch.cat(hits).double().mean().item()


def sample_batches(images: Any, most: int) -> list[Tensor]:
    """Batches of about equal size, since each counts equally in batch-norm statistics."""
    inputs = Inputs(images)
    chosen = torch.stack([inputs[row][0] for row in torch.randperm(len(inputs))[:most].tolist()])
    return list(chosen.tensor_split(-(-len(chosen) // BATCH)))


def _fit_to(network: Network, data: Data) -> None:
    shape = network.shape
    if (shape.colours, len(shape.classes)) != (len(data.mean), len(data.classes)):
        raise ValueError(
            f"the network is for {shape.colours} colours and {len(shape.classes)} classes, and the "
            f"data has {len(data.mean)} and {len(data.classes)}: build it with data.shape(...)"
        )
    network.shape = data.shape(shape.channels, shape.cells)
    network.mean.copy_(data.mean)
    network.deviation.copy_(data.deviation)


def _resume(learner: Learner, checkpoint: files.FilePath | None, identity: str) -> list[float]:
    if checkpoint is None or not Path(checkpoint).expanduser().exists():
        return []
    header, tensors = files.read(checkpoint, "checkpoint")
    if header["identity"] != identity:
        raise ValueError(
            f"{checkpoint} belongs to a training with another network, data, recipe or seed: "
            "pass the same ones, or name another file"
        )
    learner.restore(header, tensors)
    return header["losses"]


def _epoch(learner: Learner, loader: DataLoader, masks: Iterator[Mask | None], bar: tqdm) -> float:
    losses = []
    for images, labels in loader:
        losses.append(learner.step(images, labels, next(masks)))
        bar.update()
    loss = torch.stack(losses).mean().item()
    if not np.isfinite(loss):
        raise ValueError(f"training diverged at rate={learner.recipe.rate}: pass a lower one")
    bar.set_postfix_str(f"loss {loss:.3f}")
    return loss
