"""One image, in whatever form a data set or a transform gives it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset


def channels_first(image: Any) -> Tensor:
    """From a tensor, array or PIL image. Of its first and last axes, the shorter holds colours."""
    tensor = image if isinstance(image, Tensor) else torch.from_numpy(np.array(image))
    if tensor.ndim == 2:
        return tensor[None]
    if tensor.ndim != 3:
        raise ValueError(
            f"an image has shape {tuple(tensor.shape)}: "
            "give each a height and a width, with any colours first or last"
        )
    return tensor.permute(2, 0, 1) if tensor.shape[2] < tensor.shape[0] else tensor


def as_input(image: Any) -> Tensor:
    """`(colours, height, width)` in floats. Bytes are scaled to run from 0 to 1."""
    tensor = channels_first(image)
    return tensor / 255 if tensor.dtype == torch.uint8 else tensor.float()


class Inputs(Dataset):
    """A data set as networks take it."""

    def __init__(self, pairs: Any, transform: Callable[[Any], Any] | None = None) -> None:
        self._pairs, self._transform = pairs, transform

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, row: int) -> tuple[Tensor, int]:
        image, label = self._pairs[row]
        if self._transform is not None:
            # A transform that works in place must not change the data set.
            image = self._transform(image.clone() if isinstance(image, Tensor) else image)
        return as_input(image), label
