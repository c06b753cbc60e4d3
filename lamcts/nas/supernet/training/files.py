"""Tensors on disk, as an `.npz` file with a JSON header. Loading one runs no code."""

import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lamcts.nas.supernet.networks.base import Network, Shape
from lamcts.nas.supernet.networks.families import FAMILIES, build_network, kind_of

FORMAT = 1
FilePath = str | os.PathLike[str]


def write(path: FilePath, kind: str, header: dict[str, Any], tensors: Mapping[str, Tensor]) -> None:
    """A kill at any moment leaves either the old file or the new one."""
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    arrays: dict[str, Any] = {name: each.detach().cpu().numpy() for name, each in tensors.items()}
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            np.savez(file, header=json.dumps({"format": FORMAT, "kind": kind} | header), **arrays)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read(path: FilePath, kind: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    try:
        with np.load(Path(path).expanduser()) as file:
            header = json.loads(str(file["header"]))
            tensors = {name: torch.from_numpy(file[name]) for name in file if name != "header"}
        version, found = header["format"], header["kind"]
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise ValueError(f"{path} is not a {kind} that lamcts saved, or it is damaged") from None
    if version != FORMAT:
        raise ValueError(f"{path} has format {version}: open it with a later release of lamcts")
    if found != kind:
        raise ValueError(f"{path} holds a {found}, and not a {kind}")
    return header, tensors


def describe(network: Network) -> dict[str, Any]:
    """All that is needed to build the network again."""
    kind = kind_of(network.architecture)
    architecture = FAMILIES[kind].space().dump(network.architecture)
    return {"space": kind, "architecture": architecture, "shape": asdict(network.shape)}


def save_network(network: Network, path: FilePath) -> None:
    """Write the weights, with the architecture, the shape and the names of the classes."""
    write(path, "network", describe(network), network.state_dict())


def load_network(path: FilePath) -> Network:
    """The network that `save_network` wrote, on the CPU and ready to predict."""
    header, tensors = read(path, "network")
    shape = Shape(**header["shape"] | {"classes": tuple(header["shape"]["classes"])})
    network = build_network(FAMILIES[header["space"]].read(header["architecture"]), shape)
    network.load_state_dict(tensors)
    return network.eval()
