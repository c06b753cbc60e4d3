"""The operations that cells are made of. With a stride of 2, each rounds an odd size up."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def conv(inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)


def conv_norm(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(conv(inputs, outputs, size, stride), nn.BatchNorm2d(outputs))


def conv_norm_relu(inputs: int, outputs: int, size: int) -> nn.Sequential:
    return nn.Sequential(*conv_norm(inputs, outputs, size), nn.ReLU())


def relu_conv_norm(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.ReLU(), *conv_norm(inputs, outputs, size, stride))


def separable(width: int, size: int, stride: int) -> nn.Sequential:
    """Applied twice, as in NASNet."""
    layers: list[nn.Module] = []
    for step in (stride, 1):
        layers += [nn.ReLU(), conv(width, width, size, step, width), *conv_norm(width, width, 1)]
    return nn.Sequential(*layers)


class Halve(nn.Module):
    """Two strided 1x1 convolutions, one pixel apart, so that fewer pixels go unread."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.even = conv(inputs, outputs // 2, 1)
        self.odd = conv(inputs, outputs - outputs // 2, 1)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, images: Tensor) -> Tensor:
        padded = functional.pad(images.relu(), (0, 1, 0, 1))
        halves = [self.even(padded[..., :-1:2, :-1:2]), self.odd(padded[..., 1::2, 1::2])]
        return self.norm(torch.cat(halves, dim=1))


def auxiliary_head(inputs: int, classes: int) -> nn.Sequential:
    """NASNet's, with adaptive pooling so that it takes images of any size."""
    return nn.Sequential(
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(2),
        conv_norm_relu(inputs, 128, 1),
        nn.Conv2d(128, 768, 2, bias=False),
        nn.BatchNorm2d(768),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(768, classes),
    )
