"""Finds parts of a front that no model expects."""

import numpy as np

from lamcts.arrays import Array
from lamcts.search import Task


class Sweeps:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._rows: list[int] = []
        self._axes: list[int] = []

    def redrawn(self, parent: Array) -> Array:
        """With one input drawn afresh: mostly one whose earlier draws are on the front."""
        task, samples = self._task, self._task.samples
        on_front = samples.losses[self._rows] == np.nanmin(samples.losses)
        hits, misses = (np.bincount(self._axes, w, task.dim) for w in (on_front, ~on_front))
        self._axes.append(int(task.rng.beta(1 + hits, 1 + 2 * misses).argmax()))
        self._rows.append(len(samples))
        return np.where(np.arange(task.dim) == self._axes[-1], task.rng.random(), parent)
