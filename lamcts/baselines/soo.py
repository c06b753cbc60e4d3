"""Simultaneous optimistic optimization (Munos, 2011): split the best cell of every size."""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from lamcts.arrays import Array
from lamcts.search import Strategy, Task

_TRIES = 50
_MAX_CUTS = 25  # of one side, which is then about 1e-12 long


@dataclass(frozen=True)
class Soo:
    def start(self, task: Task) -> Strategy:
        return _Cells(task)


@dataclass(frozen=True)
class _Cell:
    """A box that was cut in three `depth` times, along each axis in turn."""

    centre: Array
    depth: int


class _Cells(Strategy):
    def __init__(self, task: Task) -> None:
        self._task = task
        self._unasked = deque([_Cell(np.full(task.dim, 0.5), 0)])
        self._waiting: dict[int, list[_Cell]] = defaultdict(list)
        self._leaves: dict[int, list[tuple[float, int, _Cell]]] = defaultdict(list)  # by depth
        self._order = count()
        self._splits = 0
        self._sweep: Iterator[bool] = iter(())

    def propose(self) -> Array:
        task = self._task
        for _ in range(_TRIES):
            if not self._unasked and not self._split_next():
                break
            cell = self._unasked.popleft()
            if not task.region.contains(cell.centre[None])[0]:
                self._file(cell, math.inf)
            elif task.is_new(cell.centre):
                self._waiting[len(task.samples)].append(cell)
                return cell.centre
            else:
                self._reuse(cell)
        return task.region.sample(1, task.rng)[0]

    def observe(self, row: int) -> None:
        for cell in self._waiting.pop(row, []):
            self._file(cell, self._task.samples.losses[row])

    def _file(self, cell: _Cell, loss: float) -> None:
        heapq.heappush(self._leaves[cell.depth], (loss, next(self._order), cell))

    def _reuse(self, cell: _Cell) -> None:
        """Give a cell the loss of the nearest sample, since its own centre cannot be asked for."""
        samples = self._task.samples
        if len(samples) == 0:
            return self._file(cell, math.inf)
        offsets = samples.points - self._task.space.snap(cell.centre[None])
        row = int(np.linalg.norm(offsets, axis=1).argmin())
        self._waiting[row].append(cell)
        if not np.isnan(samples.losses[row]):
            self.observe(row)

    def _split_next(self) -> bool:
        """False if every cell that could be split still waits for its loss."""
        if next(self._sweep, False):
            return True
        self._sweep = self._descend()
        return next(self._sweep, False)

    def _descend(self) -> Iterator[bool]:
        """From large cells to small, split the best of each size unless a larger one was better."""
        dim, bar = self._task.dim, math.inf
        deepest = dim * min(math.sqrt(self._splits), _MAX_CUTS)
        depths = [depth for depth in sorted(self._leaves) if self._leaves[depth]]
        for depth in depths:
            if self._leaves[depth][0][0] > bar or depth > deepest:
                continue
            bar, _, cell = heapq.heappop(self._leaves[depth])
            step = np.where(np.arange(dim) == depth % dim, 3.0 ** -(depth // dim + 1), 0)
            self._file(_Cell(cell.centre, depth + 1), bar)
            self._unasked += [_Cell(cell.centre + side * step, depth + 1) for side in (-1, 1)]
            self._splits += 1
            yield True
