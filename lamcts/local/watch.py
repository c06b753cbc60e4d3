"""Notices noise that nobody declared."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from lamcts.arrays import Array
from lamcts.local.repeats import SAME_POINT
from lamcts.search import Samples, Strategy

_MEMORY = 120
_CLOSE, _FURTHER = 3e-3, 15
_FEW = 6
_LEVEL = 0.5
_NEGLIGIBLE = 1e-3
_DIFFERENT = 0.01


class Watched(Strategy):
    """Runs `search` until the values prove to scatter, and from then on what `then` starts.

    A search that closes in on a lucky value finds its neighbours no better for being closer, which
    is not so even on a fractal. One repeat then settles the matter for the rest of the run.
    """

    def __init__(self, search: Strategy, samples: Samples, then: Callable[[], Strategy]) -> None:
        self._search, self._samples, self._then = search, samples, then
        self._best: int | None = None
        self._first = math.nan
        self._steps: deque[tuple[float, float]] = deque(maxlen=_MEMORY)  # each from the best
        self._suspect_gap = 0.0
        self._repeat_due = self._decided = False

    def propose(self) -> Array:
        if self._repeat_due:
            self._repeat_due = False
            return self._samples.points[-1]
        return self._search.propose()

    def observe(self, row: int) -> None:
        self._search.observe(row)
        if self._decided:
            return
        if np.isinf(self._samples.losses[row]):  # perhaps the repeat, which must then be made anew
            self._suspect_gap, self._repeat_due = 0.0, False
        elif self._suspect_gap:
            self._judge_repeat(row)
        else:
            self._note(row)

    def _step(self, row: int, other: int) -> tuple[float, float]:
        """The distance between two rows, and the gap between their losses."""
        points, losses = self._samples.points, self._samples.losses
        return np.abs(points[row] - points[other]).max(initial=0), abs(losses[row] - losses[other])

    def _note(self, row: int) -> None:
        losses, best = self._samples.losses, self._best
        if best is None:
            self._best, self._first = row, losses[row]
            return
        self._steps.append(self._step(row, best))
        self._best = row if losses[row] < losses[best] else best
        if self._steps[-1][0] < _CLOSE:
            gap = _gap_that_stays(*np.transpose(self._steps))
            if gap > _NEGLIGIBLE * max(self._first - losses[best], *(g for _, g in self._steps)):
                self._suspect_gap, self._repeat_due = gap, True

    def _judge_repeat(self, row: int) -> None:
        for other in range(row - 1, min(row + 2, len(self._samples)), 2):
            distance, gap = self._step(row, other)
            if distance < SAME_POINT and np.isfinite(gap):
                self._repeat_due, self._decided = False, True
                if gap > _DIFFERENT * self._suspect_gap:
                    self._search = self._then()
                return


def _gap_that_stays(distances: Array, gaps: Array) -> float:
    """The gap over the latest short steps if it is about that over far longer ones, or else 0."""
    close = np.flatnonzero(distances < _CLOSE)[-_FEW:]
    shortest = _FURTHER * np.median(distances[close])
    further = np.flatnonzero((distances > shortest) & (distances < 10 * shortest))
    if len(close) < _FEW or len(further) < _FEW:
        return 0.0
    gap = np.sort(gaps[close])[1]  # at a cliff, some steps stay on the good side
    return float(gap) if gap > _LEVEL * np.median(gaps[further]) else 0.0
