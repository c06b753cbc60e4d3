"""The default search on spaces with discrete or conditional parameters."""

from collections.abc import Callable

import numpy as np

from lamcts.arrays import Array
from lamcts.local.trust_region import TrustRegion
from lamcts.local.wary import WaryProcess
from lamcts.portfolio.section import Section
from lamcts.search import Method, Strategy, Task
from lamcts.tree.lazy import Tree
from lamcts.tree.scout import Scout

_MOST_LEVELS = 30  # a number with more is as good as continuous
_FEW = 0.25
_SCOUTING_PER_DIMENSION = 8
# After that, the section's least share of the turns while it gains, and once it has stopped.
_POLISHING, _SETTLED = 0.5, 0.1


def start_mixed(
    local: Method, tree: Tree | None, continuous: Callable[[Task], Strategy], task: Task
) -> Strategy:
    if not isinstance(local, TrustRegion):  # the user's own search gets every variable
        return continuous(task)
    # Between discrete values the loss is seldom smooth, so our model must allow for noise.
    surrogate = WaryProcess() if local == TrustRegion() else local.surrogate
    return MixedSchedule(Scout(surrogate, tree, task), continuous, task)


class MixedSchedule(Strategy):
    """Takes turns between the scout, which moves any variable, and the continuous search.

    That one works on the best point's section, in which the coarse variables keep their values.
    """

    def __init__(self, scout: Scout, continuous: Callable[[Task], Strategy], task: Task) -> None:
        self._scout, self._continuous, self._task = scout, continuous, task
        space = task.space
        coarse = space.unordered | ((space.levels > 0) & (space.levels <= _MOST_LEVELS))
        self._coarse_share = float(coarse.sum()) / max(task.dim, 1)
        # Among many floats, a few rounded integers do less harm than a new section for each value.
        self._held = coarse if self._coarse_share > _FEW else space.unordered
        self._section: Section | None = None
        self._place = np.zeros(0)

    def propose(self) -> Array:
        task, samples = self._task, self._task.samples
        share, lot = max(1 - 2 * self._coarse_share, 0), task.rng.random()
        ripe = len(samples) >= _SCOUTING_PER_DIMENSION * task.dim
        section = self._best_section() if lot < max(share, _POLISHING * ripe) else None
        if section and (lot < max(share, _SETTLED) or not section.is_settled()):
            return section.propose()
        return self._scout.propose()

    def _best_section(self) -> Section | None:
        task, best = self._task, self._task.samples.best()
        if best is None and self._held.any() and len(task.samples.finished):
            return None  # the held values may be what fails
        base = task.start if best is None else task.samples.points[best]
        free = task.space.active(base) & ~self._held
        place = np.where(free, -1, base)
        if not np.array_equal(place, self._place):
            self._place = place
            self._section = Section(self._continuous, task, base, free) if free.any() else None
        return self._section
