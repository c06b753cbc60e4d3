"""NAS-Bench-101's files."""

from pathlib import Path

import numpy as np

from lamcts.nas.spaces.nasbench101 import NasBench101, spell_arrays
from lamcts.nas.tables.table import Table


def read_arrays(path: Path) -> Table:
    with np.load(path) as file:
        codes = spell_arrays(file["num_vertices"], file["adjacency"], file["ops"])
        test, parameters = file["mean_test_accuracy"], file["trainable_parameters"]
    return Table.of(NasBench101(), codes, np.empty((len(codes), 0)), test, parameters)
