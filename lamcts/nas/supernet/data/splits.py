"""The three parts of the data, and what networks need to know of them."""

import hashlib
import os
import zipfile
from collections.abc import Iterator, Sized
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import ConcatDataset, Dataset, IterableDataset

from lamcts.checks import check_count
from lamcts.nas.supernet.data.files import Parts, from_arrays, read_folder, read_npz
from lamcts.nas.supernet.data.images import as_input
from lamcts.nas.supernet.networks.base import Shape
from lamcts.nas.supernet.seeds import seeded

_HELD_OUT = 5  # one image in this many, for each part that is not given


@dataclass(frozen=True, eq=False)
class Data:
    """Each part is a `Dataset` of (image, class number). No image is in two of them.

    Attributes:
        mean: `(colours, 1, 1)`, of the training images. So is `deviation`.
        digest: Differs if any image, label or part does.
    """

    train: Any
    validation: Any
    test: Any
    classes: tuple[str, ...]
    mean: Tensor
    deviation: Tensor
    digest: str

    def shape(self, channels: int, cells: int) -> Shape:
        """For a network that takes these images and gives these classes."""
        return Shape(channels, cells, len(self.mean), self.classes)

    def merged(self) -> Self:
        """For the final training, which has no more use for validation images."""
        train: Any = ConcatDataset([self.train, self.validation])
        return replace(self, train=train, validation=[], digest=f"{self.digest} merged")


def load_data(
    source: Any = None,
    *,
    validation: Any = None,
    test: Any = None,
    image_size: int = 32,
    seed: int = 0,
) -> Data:
    """Read and check labelled images.

    Args:
        source: A `Dataset` of (image, label), a tuple (images, labels) of arrays, an `.npz` file or
            a folder with a folder for each class. By default, scikit-learn's digits.
        validation: In the same forms. If neither this nor `source` gives it, a fifth of each class
            is held out. The same goes for `test`.
        image_size: Pictures in folders are cropped to a square and scaled to this.
        seed: Decides which images are held out.
    """
    check_count("image_size", image_size, least=4, most=1024)
    parts = _read(_digits() if source is None else source, image_size)
    for name, given in (("validation", validation), ("test", test)):
        if given is not None:
            read = _read(given, image_size)
            if name in parts or len(read) > 1:
                raise ValueError(f"{name} is ambiguous: give parts in the source or by name")
            parts[name] = read["train"]
    with seeded(seed) as rng:
        return _split(parts, rng)


def _digits() -> tuple[Any, Any]:
    from sklearn.datasets import load_digits

    digits = load_digits()
    return digits.images / 16, digits.target


def _read(source: Any, image_size: int) -> Parts:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.exists():
            raise FileNotFoundError(f"{path} does not exist: give an .npz file or a folder")
        try:
            return read_folder(path, image_size) if path.is_dir() else read_npz(path)
        except (ValueError, zipfile.BadZipFile) as error:
            raise ValueError(f"{path}: {error}") from None
    if isinstance(source, tuple) and len(source) == 2:
        return {"train": from_arrays(*source)}
    if isinstance(source, IterableDataset):
        return {"train": [pair for pair in source]}  # it has no rows to shuffle or split by
    if isinstance(source, Dataset | list) and isinstance(source, Sized):
        return {"train": source}
    raise TypeError(
        f"{source!r:.80} is not data: pass a Dataset with a length, (images, labels), or a path"
    )


def _split(parts: Parts, rng: np.random.Generator) -> Data:
    digest = hashlib.sha256()
    labels: dict[str, list[int | str]] = {}
    moments: dict[str, list[Any]] = {}
    size = None
    for name in sorted(parts, key="train".__ne__):
        labels[name], moments[name] = [], []
        for image, label in _checked(parts[name], name, size):
            size = image.shape
            digest.update(image.numpy().tobytes() + repr((name, label, size)).encode())
            labels[name].append(label)
            moments[name].append(torch.stack(torch.var_mean(image, (1, 2), correction=0)).tolist())
    _check_scales(moments)
    classes = _classes(labels)
    numbers = {name: np.array([classes[label] for label in labels[name]]) for name in parts}
    split = {
        name: _Part(parts[name], np.arange(len(numbers[name])), numbers[name]) for name in parts
    }
    missing = [name for name in ("test", "validation") if name not in parts]
    folds = _folds(numbers["train"], len(missing), rng)
    for name, rows in zip([*missing, "train"], folds, strict=True):
        if len(rows) < 2:
            raise ValueError(f"{len(numbers['train'])} images are too few to split: give more")
        split[name] = _Part(parts["train"], rows, numbers["train"])
        digest.update(rows.astype("<i8").tobytes())
    variances, means = torch.tensor(moments["train"])[folds[-1]][..., None, None].unbind(1)
    deviation = (variances.mean(0) + means.var(0, correction=0)).sqrt()
    return Data(
        **split,
        classes=tuple(map(str, classes)),
        mean=means.mean(0),
        deviation=deviation.where(deviation > 0, 1),
        digest=digest.hexdigest(),
    )


def _checked(pairs: Any, name: str, size: torch.Size | None) -> Iterator[tuple[Tensor, int | str]]:
    if len(pairs) == 0:
        raise ValueError(f"there are no {name} images")
    for row in range(len(pairs)):
        pair = pairs[row]
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError(f"{name} item {row} is not a pair: give (image, label)")
        image, label = as_input(pair[0]), np.asarray(pair[1])
        size = size or image.shape
        if image.shape != size:
            raise ValueError(
                f"{name} image {row} has shape {tuple(image.shape)}, "
                f"and the first has {tuple(size)}: give them one size"
            )
        if not image.isfinite().all():
            raise ValueError(f"{name} image {row} has a pixel that is NaN or infinite")
        kind = label.dtype.kind
        if label.size != 1 or not (kind in "US" or (kind in "biuf" and label.item() % 1 == 0)):
            raise ValueError(f"{name} label {row} is {pair[1]!r:.40}: give a class number or name")
        yield image, label.astype(str if kind in "US" else int).item()


def _check_scales(moments: dict[str, list[Any]]) -> None:
    """Bytes in one part and floats up to 255 in another would give accuracies that mean nothing."""
    spreads = {name: np.sqrt(np.array(each)[:, 0].mean()) for name, each in moments.items()}
    for name, spread in spreads.items():
        if not spreads["train"] / 20 <= spread <= spreads["train"] * 20:
            raise ValueError(
                f"the {name} pixels vary by {spread:.3g}, and the training pixels by "
                f"{spreads['train']:.3g}: give all parts the same type and scale"
            )


def _classes(labels: dict[str, list[int | str]]) -> dict[int | str, int]:
    known = sorted(set(labels["train"]), key=lambda label: (isinstance(label, str), label))
    if len(known) < 2:
        raise ValueError(f"every image has the label {known[0]!r}: give two or more classes")
    for name, given in labels.items():
        for label in set(given).difference(known):
            raise ValueError(f"the {name} images have a class {label!r} that training lacks")
    return {label: number for number, label in enumerate(known)}


def _folds(labels: Any, held: int, rng: np.random.Generator) -> list[Any]:
    """The rows of each part that is held out, then the rest. Every class is dealt out evenly."""
    rows = rng.permutation(len(labels))
    rows = rows[np.argsort(labels[rows], kind="stable")]
    turns = np.minimum(np.arange(len(rows)) % _HELD_OUT, held)
    return [np.sort(rows[turns == turn]) for turn in range(held + 1)]


class _Part(Dataset):
    def __init__(self, pairs: Any, rows: Any, labels: Any) -> None:
        self._pairs, self._rows, self._labels = pairs, rows.tolist(), labels[rows].tolist()

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: int) -> tuple[Any, int]:
        return self._pairs[self._rows[row]][0], self._labels[row]
