"""The first evaluations, and the questions about the function that they answer."""

from collections.abc import Generator

import numpy as np

from lamcts.local.diagnostics import Additivity, Diagnostic, Hump, Ripples
from lamcts.local.probes import AxisProbes
from lamcts.portfolio.turns import Plan, until_finished
from lamcts.search import Strategy, Task

Question = Generator[Strategy, None, bool]
"""A plan that returns an answer."""

WIDE_REACH = 0.3

_SAMPLED_AXES = 5
_ALIKE = 20


def can_open(task: Task) -> bool:
    """Not after a failed start, nor when earlier results say more than probes would."""
    samples = task.samples
    return len(samples) > 0 and not task.is_informed and not np.isinf(samples.losses).any()


class Opening:
    """Probes along the axes. Of many inputs, a few show whether it pays to probe them all."""

    def __init__(self, task: Task) -> None:
        self._task, self._start = task, task.samples.best() or 0
        self.probes = AxisProbes(task, min(max(task.dim // 5, 3), _SAMPLED_AXES))
        self.additivity: Additivity | None = None

    def probe_all(self) -> Plan:
        while not self.probes.finished:
            yield self.probes

    def axes_are_alike(self) -> Question:
        """Whether the first few axes matter about equally."""
        probes = self.probes
        while not probes.finished and np.sum(~np.isnan(probes.effects)) < _SAMPLED_AXES:
            yield probes
        effects = probes.effects
        return not probes.finished and bool(np.nanmax(effects) < _ALIKE * np.nanmin(effects))

    def is_on_hump(self) -> Question:
        if not self.probes.found_concavity:
            return False
        return (yield from self._ask(Hump(self._task, self._start)))

    def has_ripples(self) -> Question:
        if self.probes.found_concavity:
            return True
        return (yield from self._ask(Ripples(self._task, self._start)))

    def is_coupled(self) -> Question:
        """Whether the inputs interact. A start that no probe beats is worth refining regardless."""
        if self._task.samples.best() in (self._start, None) or self._task.dim == 1:
            return False
        self.additivity = self.additivity or Additivity(self._task, self._start)
        return not ((yield from self._ask(self.additivity)) or self.additivity.is_pending)

    def _ask(self, diagnostic: Diagnostic) -> Question:
        """Other workers go on probing until its results are in."""
        if not diagnostic.finished:
            yield from until_finished(diagnostic)
        while diagnostic.is_pending and not self.probes.finished:
            yield self.probes
        return diagnostic.answer
