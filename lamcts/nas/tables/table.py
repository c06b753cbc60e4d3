"""A table of trained cells."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lamcts.arrays import Array
from lamcts.nas.spaces.base import Codes
from lamcts.nas.spaces.cells import CellSpace


@dataclass(frozen=True)
class Table:
    """One row for each cell. Accuracies are fractions.

    Attributes:
        numbers: `(n,)`, ascending, so that nothing is left of the order of a file's rows.
        validation: `(n, runs)`, NaN for a missing run. There may be no runs at all.
        test: `(n,)`: the mean over runs.
        parameters: `(n,)`: the size of the trained network, NaN where the file does not give it.
    """

    numbers: Codes
    validation: Array
    test: Array
    parameters: Array

    @classmethod
    def of(
        cls, space: CellSpace, codes: Codes, validation: Array, test: Array, parameters: Array
    ) -> Self:
        """From rows in any order and spelling. Invalid cells are left out.

        If several rows spell one cell, the lowest spelling, which `f` is given, is kept.
        """
        numbers, valid = space.number_all(codes)
        if not valid.any():
            raise ValueError("it holds no valid cell")
        spelled = np.einsum("nd,d->n", codes, space.places)
        rows = np.flatnonzero(valid)
        rows = rows[np.argsort(spelled[rows])]
        clashes = (np.diff(spelled[rows]) == 0) & (np.diff(test[rows]) != 0)
        for row in rows[1:][clashes]:
            raise ValueError(f"it gives two accuracies for the cell {space.build(codes[row])!r}")
        numbers, firsts = np.unique(numbers[rows], return_index=True)
        rows = rows[firsts]
        table = cls(numbers, validation[rows], test[rows], parameters[rows].astype(float))
        accuracies = np.append(table.test, table.validation[~np.isnan(table.validation)])
        for wrong in accuracies[~((accuracies >= 0) & (accuracies <= 1))]:
            raise ValueError(f"it gives {100 * wrong:g}% as an accuracy")
        return table
