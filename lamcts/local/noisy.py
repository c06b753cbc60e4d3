"""The search under noise: the usual one where differences dwarf the noise, and else the shell."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.repeats import recent_noise, visit_every
from lamcts.local.shell import Shell
from lamcts.local.trust_region import TrustRegion
from lamcts.search import Method, Samples, Strategy, Task

_REPEATS, _GLANCES = 3, 4
_FAINT, _BLURRED = 40, 4  # in deviations of the noise
_SETTLE, _EXPLORE, _LAST = 2, 4, 3  # in evaluations for each dimension
_RECHECK = 5

Turn = Iterator[Callable[[], Array]]


class NoisySearch(Strategy):
    """A shell refines the point believed best. Once it has settled, it takes turns with a search
    that trusts each value, and looks for a better basin.

    `explore` starts that search around a given local method.
    """

    def __init__(self, task: Task, explore: Callable[[Method], Strategy]) -> None:
        self._task = task
        self._explorer = explore(_Coarse(TrustRegion()))
        self._explored: set[int] = set()
        self._unit = task.dim + 5
        self._plan = self._turns()

    def propose(self) -> Array:
        return next(self._plan)()  # a model's failure must not end the generator

    def observe(self, row: int) -> None:
        if row in self._explored:
            self._explorer.observe(row)

    def _turns(self) -> Turn:
        samples = self._task.samples
        while 0 < len(samples) < _REPEATS:
            yield lambda: samples.points[0]
        while len(samples) < _REPEATS + _GLANCES:
            yield Shell(self._task).propose
        relief = np.median(np.abs(samples.losses[_REPEATS:][:_GLANCES] - samples.losses[0]))
        if relief > _FAINT * recent_noise(samples) and not self._task.constrained:
            yield from self._explore(0)
        while True:
            yield from self._refine()
            yield from self._explore(_EXPLORE * self._unit)

    def _refine(self) -> Turn:
        """The explorer would take a constraint that was met by luck for met, so it has no turn."""
        shell = Shell(self._task)
        while (
            shell.settled < _SETTLE * self._unit
            or self._task.constrained
            or self._ends_within(_LAST + _EXPLORE / 2)
        ):
            yield shell.propose

    def _explore(self, evaluations: int) -> Turn:
        """For so many evaluations, and for as long after that as the best result stands out."""
        samples = self._task.samples
        ends = len(samples) + evaluations
        while (len(samples) < ends and not self._ends_within(_LAST)) or not _is_blurred(
            samples, samples.finished
        ):
            best = samples.best()
            if best is not None and len(samples) % (_RECHECK * visit_every(samples)) == 0:
                yield samples.points[best].copy  # the noise may be another there
            else:
                self._explored.add(len(samples))
                yield self._explorer.propose

    def _ends_within(self, units: float) -> bool:
        return 0 <= self._task.budget - len(self._task.samples) < units * self._unit


def _is_blurred(samples: Samples, rows: Rows) -> bool:
    """Whether noise could have decided which of the best few rows is the best."""
    few = min(samples.points.shape[1], 20) // 2 + 4
    lowest = np.sort(samples.losses[rows])[:few]
    return len(lowest) == few and bool(np.ptp(lowest) <= _BLURRED * recent_noise(samples))


@dataclass(frozen=True)
class _Coarse:
    """A local method that stops once its best results differ by no more than noise."""

    local: Method

    def start(self, task: Task) -> Strategy:
        return _CoarseSearch(self.local.start(task), task.samples)


class _CoarseSearch(Strategy):
    def __init__(self, search: Strategy, samples: Samples) -> None:
        self._search, self._samples = search, samples
        self._rows: list[int] = []

    def propose(self) -> Array:
        return self._search.propose()

    def observe(self, row: int) -> None:
        self._search.observe(row)
        self._rows.append(row)
        self.finished = self._search.finished or _is_blurred(self._samples, np.array(self._rows))
