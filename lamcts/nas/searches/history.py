"""A task's samples as architectures."""

from collections.abc import Hashable

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.nas.spaces.base import Codes, architectures_only
from lamcts.search import Task


class History:
    """Results from outside the space are left out, since an invalid architecture has no traits."""

    def __init__(self, task: Task, method: str) -> None:
        self.space = architectures_only(task.space, method)
        self._samples = task.samples
        self._taken: set[Hashable] = set()
        self._noted = 0

    @property
    def finished(self) -> Rows:
        return np.flatnonzero(self._samples.inside & ~np.isnan(self._samples.losses))

    @property
    def losses(self) -> Array:
        return self._samples.losses

    def codes(self, rows: Rows) -> Codes:
        return self.space.to_codes(self._samples.points[rows])

    def untried(self, codes: Codes, met: set[Hashable] | None = None) -> Codes:
        """One code for each architecture that was neither asked for nor `met`, which is updated."""
        rows = np.arange(self._noted, len(self._samples))
        self._taken.update(self.space.keys(self.codes(rows[self._samples.inside[rows]])))
        self._noted = len(self._samples)
        met = set() if met is None else met
        kept = []
        for row, key in enumerate(self.space.keys(codes)):
            if key not in self._taken and key not in met:
                met.add(key)
                kept.append(row)
        return codes[kept]
