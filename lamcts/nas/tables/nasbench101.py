"""NAS-Bench-101's files: the official records, NumPy arrays, and AlphaX's JSON."""

import base64
import functools
import json
import logging
import math
from array import array
from pathlib import Path

import numpy as np
from tqdm import tqdm

from lamcts.arrays import Array
from lamcts.nas.spaces.nasbench101 import OPERATIONS, NasBench101, checked, spell_arrays
from lamcts.nas.tables.table import Table

logger = logging.getLogger("lamcts")

_EPOCHS, _MAX_RUNS = 108, 10
_ARRAYS = ("num_vertices", "adjacency", "ops", "mean_test_accuracy", "trainable_parameters")


def read_arrays(path: Path) -> Table:
    with np.load(path) as file:
        for name in sorted(set(_ARRAYS) - set(file)):
            raise ValueError(f"it has no array {name!r}")
        vertices, adjacency, ops, test, parameters = arrays = [file[name] for name in _ARRAYS]
    n = vertices.size
    shapes = [(n,), (n, 7, 7), (n, 5), (n,), (n,)]
    limits = [(2, 7), (0, 1), (-1, 2), (0, 1), (0, math.inf)]
    for name, values, shape, (low, high) in zip(_ARRAYS, arrays, shapes, limits, strict=True):
        if values.shape != shape or not n or not low <= values.min() <= values.max() <= high:
            raise ValueError(f"{name!r} must have shape {shape} and values from {low} to {high}")
    codes = spell_arrays(vertices, adjacency.astype(np.int8), ops.astype(np.int8))
    return Table.of(NasBench101(), codes, np.empty((n, 0)), test, parameters)


def read_records(path: Path) -> Table:
    """Keeps the runs of the longest training in the file."""
    from google.protobuf.message import DecodeError  # slow to import

    from lamcts.nas.tables.metrics import Metrics
    from lamcts.nas.tables.tfrecord import records

    longest, runs = 0, array("d")
    progress = tqdm(
        desc="Converting", total=path.stat().st_size, unit="B", unit_scale=True, disable=None
    )
    with open(path, "rb") as file, progress:
        for number, payload in records(file):
            progress.update(len(payload) + 16)
            try:
                _, epochs, adjacency, ops, message = json.loads(payload)
                if epochs > longest:
                    longest, runs = epochs, array("d")
                if epochs == longest:
                    metrics = Metrics.FromString(base64.b64decode(message))
                    final = metrics.evaluations[-1]
                    accuracies = final.validation_accuracy, final.test_accuracy
                    runs.extend((_spell(adjacency, ops), *accuracies, metrics.trainable_parameters))
            except (ValueError, TypeError, AttributeError, IndexError, DecodeError) as error:
                raise ValueError(f"record {number:,} is not a training run: {error}") from None
    if not runs:
        raise ValueError("it is empty")
    if longest != _EPOCHS:
        logger.warning("%s has accuracies after %s epochs, not %s.", path, longest, _EPOCHS)
    return _by_cell(np.frombuffer(runs).reshape(-1, 4))


def read_alphax(path: Path) -> Table:
    """An object whose keys are cells, themselves in JSON, and whose values are accuracies."""
    entries = json.loads(path.read_bytes())
    if not isinstance(entries, dict):
        raise ValueError(
            "it is a list, as in LaNAS's layout, whose vectors cannot be turned back into cells: "
            "use AlphaX's layout or the official file"
        )
    spelled, test = np.empty(len(entries), dtype=np.int64), np.empty(len(entries))
    for row, (key, accuracy) in enumerate(entries.items()):
        try:
            cell = json.loads(key)
            adjacency = "".join(str(int(bit)) for line in cell["adj_mat"] for bit in line)
            spelled[row], test[row] = _spell(adjacency, ",".join(cell["node_list"])), accuracy
        except (ValueError, TypeError, KeyError) as error:
            raise ValueError(
                f"entry {row + 1:,} is not a cell and its accuracy: {error!r}"
            ) from None
    space, unknown = NasBench101(), np.full(len(test), np.nan)
    return Table.of(space, space.digits(spelled), np.empty((len(test), 0)), test, unknown)


def _by_cell(runs: Array) -> Table:
    """From rows of: spelling, validation accuracy, test accuracy and parameters."""
    spelled, validation, test, parameters = runs[np.lexsort(runs.T[::-1])].T
    cells, firsts, counts = np.unique(spelled, return_index=True, return_counts=True)
    if counts.max() > _MAX_RUNS:
        raise ValueError(f"it has {counts.max()} runs of one cell: the limit is {_MAX_RUNS}")
    columns = np.full((len(cells), counts.max()), np.nan)
    columns[np.arange(counts.max()) < counts[:, None]] = validation
    means = np.add.reduceat(test, firsts) / counts
    space = NasBench101()
    codes = space.digits(cells.astype(np.int64))
    return Table.of(space, codes, columns, means, parameters[firsts])


def _spell(adjacency: str, ops: str) -> int:
    """A cell's code, read as a number. Few wirings and lists of operations occur, each often."""
    vertices = ops.count(",") + 1
    return _spell_wiring(adjacency, vertices) + _spell_ops(ops)


@functools.lru_cache(maxsize=2**14)
def _spell_wiring(adjacency: str, vertices: int) -> int:
    matrix = [
        list(map(int, adjacency[i : i + vertices])) for i in range(0, len(adjacency), vertices)
    ]
    return _number(matrix, ["input", *[OPERATIONS[0]] * (vertices - 2), "output"])


@functools.lru_cache(maxsize=2**10)
def _spell_ops(ops: str) -> int:
    names = ops.split(",")
    return _number([[0] * len(names)] * len(names), names)


def _number(matrix: list[list[int]], ops: list[str]) -> int:
    space, cell = NasBench101(), checked(matrix, ops)
    return int(space.spell(cell) @ space.places)
