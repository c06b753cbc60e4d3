"""The search under noise: the usual one where differences dwarf the noise, and else the shell."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from lamcts.arrays import Array, Rows
from lamcts.local.repeats import count_repeats, is_worth_repeating, recent_noise, visit_every
from lamcts.local.shell import Shell
from lamcts.local.trust_region import TrustRegion
from lamcts.search import Method, Samples, Strategy, Task

_REPEATS, _GLANCES = 3, 4
_FAINT, _BLURRED = 40, 4  # in deviations of the noise
_SETTLE, _EXPLORE, _LAST = 2, 8, 3  # in units of about one evaluation for each dimension
_RECHECK = 5

Turn = Iterator[Callable[[], Array]]


class NoisySearch(Strategy):
    """A shell refines the point believed best, in turns with a search that trusts each value.

    `explore` starts that search around a given local method. It looks for a better basin once the
    shell has settled, and goes first if the noise is faint.
    """

    def __init__(self, task: Task, explore: Callable[[Method], Strategy]) -> None:
        self._task = task
        self._explorer = explore(_Coarse(TrustRegion()))
        self._explored: set[int] = set()
        self._plan = self._turns()

    def propose(self) -> Array:
        return next(self._plan)()  # a model's failure must not end the generator

    def observe(self, row: int) -> None:
        if row in self._explored:
            self._explorer.observe(row)

    def _turns(self) -> Turn:
        task, samples = self._task, self._task.samples
        while 0 < len(samples) < _REPEATS and is_worth_repeating(samples, 0):
            yield samples.points[0].copy
        while len(samples) < _REPEATS + _GLANCES:
            yield Shell(task).propose
        if task.constrained:  # the explorer would trust a limit that was met by luck
            yield from itertools.repeat(Shell(task).propose)
        relief = np.median(np.abs(samples.losses[_REPEATS:][:_GLANCES] - samples.losses[0]))
        if relief > _FAINT * recent_noise(samples):
            yield from self._explore(0)
        else:  # with hardly a repeat, an earlier search did not know of the noise
            afresh = count_repeats(samples) < 2 and not self._ends_within(_LAST + 1)
            yield from self._refine(Shell(task, afresh))
            yield from self._explore(_EXPLORE)
        while True:
            yield from self._refine(Shell(task))
            yield from self._explore(_EXPLORE)

    def _refine(self, shell: Shell) -> Turn:
        while shell.settled < _SETTLE * self._unit or self._ends_within(_LAST + 2):
            yield shell.propose

    def _explore(self, units: int) -> Turn:
        """For so many units, and then for as long as the best result stands out from the noise."""
        samples = self._task.samples
        ends = len(samples) + units * self._unit
        while (len(samples) < ends and not self._ends_within(_LAST)) or not _is_blurred(
            samples, samples.finished
        ):
            best, due = samples.best(), len(samples) % (_RECHECK * visit_every(samples)) == 0
            if due and best is not None and is_worth_repeating(samples, best):
                yield samples.points[best].copy  # the noise may be different here
            else:
                self._explored.add(len(samples))
                yield self._explorer.propose

    @property
    def _unit(self) -> float:
        """Of evaluations. Turns lengthen in a long run, since each begins with a look at all."""
        return max(self._task.dim + 5, len(self._task.samples) / 25)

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
