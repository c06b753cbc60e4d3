"""A continuous search on some coordinates, while the others are held."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.portfolio.survey import Survey
from lamcts.search import Region, Samples, Strategy, Task
from lamcts.space import as_space


class Section(Strategy):
    """Searches the `free` coordinates of `base`, as a task of its own.

    That task's samples are its own trials, and all others that agree with `base` elsewhere.
    """

    def __init__(
        self, start: Callable[[Task], Strategy], task: Task, base: Array, free: Mask
    ) -> None:
        self._task, self._base, self._free = task, base.copy(), free
        box = as_space([(0, 1)] * int(free.sum()))
        self._samples = Samples(box.dim)
        self._survey = Survey(self._samples)
        self._waiting: dict[int, int] = {}  # our row for each of the task's pending ones
        self._seen, self._proposed = 0, -1
        narrowed = replace(
            task,
            space=box,
            samples=self._samples,
            region=Region(box),
            start=base[free],
            budget=task.budget - len(task.samples) + int(self._agree(task.samples.points).sum()),
            is_new=lambda part: task.is_new(self._whole(part)),
        )
        self._search = start(narrowed)

    def propose(self) -> Array:
        self._catch_up()
        self._proposed = len(self._task.samples)
        return self._whole(self._search.propose())

    def is_settled(self) -> bool:
        self._catch_up()
        best = self._samples.best()
        return best is not None and self._survey.is_settled(best)

    def _catch_up(self) -> None:
        source = self._task.samples
        for row, agrees in enumerate(self._agree(source.points[self._seen :]), self._seen):
            if agrees or row == self._proposed:
                self._waiting[row] = self._samples.open(source.points[row, self._free])
        self._seen = len(source)
        for row in [row for row in self._waiting if not np.isnan(source.losses[row])]:
            own = self._waiting.pop(row)
            self._samples.points[own] = source.points[row, self._free]
            self._samples.inside[own] = source.inside[row]
            self._samples.close(own, source.losses[row])
            self._search.observe(own)

    def _agree(self, points: Array) -> Mask:
        return ((points == self._base) | self._free).all(axis=1)

    def _whole(self, part: Array) -> Array:
        point = self._base.copy()
        point[self._free] = part
        return point
