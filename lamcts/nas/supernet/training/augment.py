"""Random changes to a batch of images `(n, colours, height, width)`, made on its own device."""

import torch
from torch import Tensor
from torch.nn import functional

from lamcts.nas.supernet.training.recipe import Recipe

_MIXES = 2


def augment(
    images: Tensor, targets: Tensor, recipe: Recipe, blank: Tensor
) -> tuple[Tensor, Tensor]:
    """`targets` `(n, classes)` are each class's share of an image."""
    if recipe.shift:
        images = shift(images, recipe.shift)
    if recipe.flip:
        images = images.where(_uniform(images)[:, None, None, None] < 0.5, images.flip(3))
    if recipe.cutout:
        images = cutout(images, recipe.cutout, blank)
    for _ in range(_MIXES):
        if recipe.cutmix and torch.rand(()) < recipe.cutmix:
            images, targets = cutmix(images, targets)
    return images, targets


def shift(images: Tensor, most: int) -> Tensor:
    n, _, height, width = images.shape
    crops = functional.pad(images, [most] * 4).unfold(2, height, 1).unfold(3, width, 1)
    top, left = torch.randint(2 * most + 1, (2, n))
    return crops[torch.arange(n), :, top, left]


def cutout(images: Tensor, side: int, blank: Tensor) -> Tensor:
    """DeVries and Taylor, 2017."""
    return torch.where(_boxes(images, side, side), blank, images)


def cutmix(images: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Yun et al., 2019, with beta 1: the area of a box is uniform before the border clips it."""
    sides = _uniform(images).sqrt()[:, None]
    boxes = _boxes(images, sides * images.shape[2], sides * images.shape[3])
    others = torch.randperm(len(images))
    shares = boxes.float().mean(dim=(2, 3))
    return torch.where(boxes, images[others], images), targets.lerp(targets[others], shares)


def _boxes(images: Tensor, height: Tensor | int, width: Tensor | int) -> Tensor:
    """`(n, 1, height, width)`: true inside a box whose centre is anywhere in the image."""
    inside = []
    for size, side in zip(images.shape[2:], (height, width), strict=True):
        offsets = torch.arange(size, device=images.device) + 0.5 - size * _uniform(images)[:, None]
        inside.append(offsets.abs() < side / 2)
    return inside[0][:, None, :, None] & inside[1][:, None, None, :]


def _uniform(images: Tensor) -> Tensor:
    return torch.rand(len(images), device=images.device)
