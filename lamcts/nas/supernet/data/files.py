"""Data sets from arrays, an `.npz` file, or folders of images."""

import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from torch.utils.data import StackDataset

from lamcts.nas.supernet.data.images import channels_first

Parts = dict[str, Any]  # a data set for "train", and perhaps for "validation" and "test"

_PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_ROLES = {
    **dict.fromkeys(("images", "image", "x", "data"), "images"),
    **dict.fromkeys(("labels", "label", "y", "targets", "target"), "labels"),
}
_PICTURES = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}


def from_arrays(images: Any, labels: Any) -> StackDataset:
    images, labels = np.asarray(images), np.asarray(labels)
    if images.ndim not in (3, 4) or images.dtype.kind not in "biuf":
        raise ValueError(
            f"the images are {images.dtype} of shape {images.shape}: "
            "give numbers of shape (n, height, width), with any colours second or last"
        )
    if labels.shape not in ((len(images),), (len(images), 1)):
        raise ValueError(
            f"{len(images)} images have labels of shape {labels.shape}: "
            "give one class number or name for each image"
        )
    columns: list[Any] = [[channels_first(image) for image in images], labels.ravel().tolist()]
    return StackDataset(*columns)


def read_npz(path: Path) -> Parts:
    """Arrays named like `images` and `labels`, or like `x_train`, `y_train`, `x_test`, `y_test`."""
    if not zipfile.is_zipfile(path):
        raise ValueError("it is not an .npz file: save one with numpy.savez, or give a folder")
    found: dict[str, dict[str, Any]] = {}
    with np.load(path) as file:
        names = ", ".join(file.files)
        for name in file.files:
            words = re.split(r"[\W_]+", name.lower())
            part = next((_PARTS[word] for word in words if word in _PARTS), "train")
            rest = "".join(word for word in words if word not in _PARTS)
            if role := _ROLES.get(rest):
                if role in found.setdefault(part, {}):
                    raise ValueError(f"two of {names} could be the {part} {role}: keep one")
                found[part][role] = file[name]
    if "train" not in found or any(len(arrays) < 2 for arrays in found.values()):
        raise ValueError(
            f"it holds {names}: name the arrays images and labels, "
            "or x_train, y_train, x_test and y_test"
        )
    return {part: from_arrays(**arrays) for part, arrays in found.items()}


def read_folder(path: Path, size: int) -> Parts:
    """A folder for each class, perhaps inside `train`, `val` and `test`."""
    folders = _folders(path)
    parts = {_PARTS.get(folder.name.lower(), ""): folder for folder in folders}
    if "train" not in parts or not _folders(parts["train"]):  # a class may be called "train"
        return {"train": _read_classes(path, size)}
    if "" in parts or len(parts) < len(folders):
        names = ", ".join(folder.name for folder in folders)
        raise ValueError(f"it holds {names}: beside train, keep only val and test")
    return {part: _read_classes(folder, size) for part, folder in parts.items()}


def _folders(path: Path) -> list[Path]:
    return sorted(child for child in path.iterdir() if child.is_dir() and _is_shown(child.name))


def _is_shown(name: str) -> bool:
    return not name.startswith((".", "__MACOSX"))


def _read_classes(path: Path, size: int) -> StackDataset:
    images, labels = [], []
    for folder in _folders(path):
        files = [
            file
            for file in sorted(folder.rglob("*"))
            if file.suffix.lower() in _PICTURES
            and all(map(_is_shown, file.relative_to(path).parts))
        ]
        if not files:
            raise ValueError(f"{folder} holds no images: use {', '.join(sorted(_PICTURES))}")
        images += [_read_picture(file, size) for file in files]
        labels += [folder.name] * len(files)
    if not images:
        raise ValueError(f"{path} holds no folders: put the images of each class in their own")
    return from_arrays(images, labels)


def _read_picture(path: Path, size: int) -> Any:
    """The central square, upright and in RGB."""
    try:
        with Image.open(path) as picture:
            if picture.mode.startswith(("I", "F")):  # converting would clip it to white
                raise ValueError(f"{path} has over 8 bits a pixel: give such images as an .npz")
            upright: Any = ImageOps.exif_transpose(picture)
            return np.array(ImageOps.fit(upright.convert("RGB"), (size, size)))
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError(f"{path} cannot be read as an image ({error})") from None
