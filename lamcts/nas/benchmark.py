"""Tabular benchmarks: a cell space, and accuracies that are looked up instead of trained."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from lamcts.arrays import Array
from lamcts.nas.spaces.cells import CellSpace
from lamcts.nas.spaces.nasbench101 import NasBench101
from lamcts.nas.spaces.nasbench201 import NasBench201
from lamcts.nas.tables import sources
from lamcts.nas.tables.nasbench201 import DATA_SETS, read_csv
from lamcts.nas.tables.table import Table

BENCHMARKS = ("nasbench101", "nasbench201", *(f"nasbench201-{name}" for name in DATA_SETS))


@dataclass(frozen=True)
class Benchmark:
    """Accuracies are fractions, and are to be maximised."""

    name: str
    space: CellSpace
    table: Table

    @property
    def searched_on(self) -> str:
        """What `objective` gives."""
        return "validation accuracy" if self.table.validation.size else "mean test accuracy"

    @property
    def best(self) -> float:
        """The highest value that `objective` gives under any seed."""
        table = self.table
        return float(np.nanmax(table.validation if table.validation.size else table.test))

    def objective(self, seed: int) -> "Lookup":
        """For each cell, one of its validation runs, or its test accuracy if the table has none."""
        runs = self.table.validation
        if not runs.size:
            return Lookup(self, self.table.test)
        priority = np.random.default_rng(seed).random(runs.shape) - np.isnan(runs)
        return Lookup(self, runs[np.arange(len(runs)), priority.argmax(axis=1)])

    def test_accuracy(self, cell: Any) -> float:
        """The mean over runs."""
        return float(self.table.test[self.row(cell)])

    def parameters(self, cell: Any) -> float:
        """The number of trainable parameters, or NaN if the file does not give it."""
        return float(self.table.parameters[self.row(cell)])

    def row(self, cell: Any) -> int:
        if objection := self.space.objection(cell):
            raise ValueError(objection)
        return int(np.searchsorted(self.table.numbers, self.space.key(cell)))


@dataclass(frozen=True)
class Lookup:
    """An `f` that looks a cell's value up in `values`, which has one for each row of the table."""

    benchmark: Benchmark
    values: Array

    @property
    def best(self) -> float:
        return float(self.values.max())

    def __call__(self, cell: Any) -> float:
        return float(self.values[self.benchmark.row(cell)])


def load_benchmark(name: str, data: str | PathLike[str] | None = None) -> Benchmark:
    """One of `BENCHMARKS`, from the file `data`. "nasbench201" alone means its CIFAR-10 results.

    Without `data`, NAS-Bench-101 is downloaded on first use.
    """
    if name not in BENCHMARKS:
        raise ValueError(f"benchmark {name!r} is unknown: choose from {', '.join(BENCHMARKS)}")
    path = None if data is None else Path(data).expanduser()
    kind: type[NasBench101 | NasBench201]
    if name == "nasbench101":
        kind, table = NasBench101, sources.nasbench101(path)
    elif path is None:
        raise ValueError(
            f"{name} is not downloaded: pass a CSV file with --data, or as `data` in Python. "
            "docs/nas.md lists its columns."
        )
    else:
        with sources.reading(path):
            kind, table = NasBench201, read_csv(path, name.partition("-")[2] or DATA_SETS[0])
    return Benchmark(name, kind(None if len(table.numbers) == kind.count else table.numbers), table)
