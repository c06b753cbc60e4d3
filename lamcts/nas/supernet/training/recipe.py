"""The settings of one training."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import nn

from lamcts.checks import check_count, check_flag, check_number


@dataclass(frozen=True)
class Recipe:
    """SGD with Nesterov momentum. Zero or None turns an option off.

    Attributes:
        rate: The first learning rate. It falls along a cosine to `final_rate`.
        clip: The limit on the norm of the gradient.
        transform: Gets each training image as the data set gives it, and returns a new one.
        shift: Pad by this many pixels, and crop at random.
        flip: Mirror half of the images.
        cutout: Blank a square with this side.
        cutmix: The chance, twice over, that a batch has boxes of its other images pasted in.
        drop_path: The chance of dropping a branch. It rises to this from 0.
        auxiliary: The weight of the loss of a second classifier, two thirds of the way up.
        average: The decay, for each step, of a moving average of the weights, which is the result.
        teacher: A trained network to distil. It gets the same batches as the student.
        distillation: The teacher's share of the loss, with the softmax at `temperature`.
        mixed_precision: Compute in float16 on a GPU, and in bfloat16 on a CPU.
        loaders: Processes that read and transform images.
    """

    epochs: int = 20
    batch: int = 64
    rate: float = 0.1
    final_rate: float = 0
    momentum: float = 0.9
    weight_decay: float = 3e-4
    clip: float = 5
    transform: Callable[[Any], Any] | None = None
    shift: int = 0
    flip: bool = False
    cutout: int = 0
    cutmix: float = 0
    drop_path: float = 0
    auxiliary: float = 0
    average: float = 0
    teacher: nn.Module | None = None
    distillation: float = 0.5
    temperature: float = 4
    mixed_precision: bool = False
    loaders: int = 0

    def __post_init__(self) -> None:
        for name, least in {"epochs": 1, "batch": 2, "shift": 0, "cutout": 0, "loaders": 0}.items():
            check_count(name, getattr(self, name), least)
        for name in ("rate", "final_rate", "weight_decay", "clip", "auxiliary"):
            check_number(name, getattr(self, name), least=0)
        for name in ("momentum", "cutmix", "drop_path", "average", "distillation"):
            check_number(name, value := getattr(self, name), least=0)
            if value > 1:
                raise ValueError(f"{name}={value!r} is too large: pass a fraction from 0 to 1")
        check_number("temperature", self.temperature, least=0.01)
        check_flag("flip", self.flip)
        check_flag("mixed_precision", self.mixed_precision)
        if self.transform is not None and not callable(self.transform):
            raise TypeError(f"transform={self.transform!r:.80} is not callable: pass a function")
        if self.teacher is not None and not isinstance(self.teacher, nn.Module):
            raise TypeError(f"teacher={self.teacher!r:.80} is not a network: pass a torch Module")
